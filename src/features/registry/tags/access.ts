/** Rights name tags, so a change to tags can change who may use a tool. */

import type { Config } from "../../../config/config.js";
import type { Rights } from "../../../domain/rights.js";
import type { ApiToken } from "../../../domain/token.js";
import type { OpensAccess } from "../../../policy/restrictions.js";
import { type Subject, selectorObjections, tagPattern } from "../../../policy/rules.js";
import type { Store } from "../../../store/store.js";

export interface AccessChange {
  holder: "profile" | "token";
  name: string;
  /** The ids of the tools that its rules keep out now, and would let through. */
  opens: string[];
  closes: string[];
}

export interface Retagged {
  before: Subject;
  after: Subject;
}

function changeFor(holder: AccessChange["holder"], name: string, rights: Rights, tools: readonly Retagged[]) {
  if (!rights.allow?.tags && !rights.deny?.tags) return [];
  const objections = selectorObjections(rights, name);
  const passes = (subject: Subject) => objections.every((objection) => !objection(subject));
  const change: AccessChange = { holder, name, opens: [], closes: [] };
  for (const { before, after } of tools) {
    const passed = passes(before);
    if (passed !== passes(after)) change[passed ? "closes" : "opens"].push(before.id);
  }
  return change.opens.length + change.closes.length > 0 ? change : [];
}

/** Each set of rules is judged alone, so a change counts even if a scope or a tenant would still keep the tool hidden. */
export function accessChanges(
  profiles: Config["profiles"],
  tokens: readonly ApiToken[],
  tools: readonly Retagged[],
): AccessChange[] {
  const live = tokens.filter(({ expiresAt }) => expiresAt === undefined || expiresAt > Date.now());
  return [
    ...Object.entries(profiles).flatMap(([name, rights]) => changeFor("profile", name, rights, tools)),
    ...live.flatMap(({ name, terms }) => changeFor("token", name, terms.rights, tools)),
  ];
}

export async function tagsThatOpen(
  config: Pick<Config, "profiles">,
  store: Pick<Store, "apiTokens">,
): Promise<OpensAccess> {
  const tokens = await store.apiTokens.list();
  const all = [...Object.values(config.profiles), ...tokens.map(({ terms }) => terms.rights)];
  const pattern = tagPattern(all.flatMap(({ allow }) => allow?.tags ?? []));
  return (tag) => pattern.test(tag);
}

export function describeAccessChange({ holder, name, opens, closes }: AccessChange): string {
  const some = (verb: string, [first, ...rest]: string[]) =>
    first ? `${verb} ${first}${rest.length > 0 ? ` and ${rest.length} more` : ""}` : [];
  return `the ${holder} ${JSON.stringify(name)} ${[some("gains", opens), some("loses", closes)].flat().join(", and ")}`;
}
