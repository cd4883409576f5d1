/** The config's `policy`, compiled. */

import type { Config, ServerConfig } from "../config/config.js";
import type { ByClass, PolicyAction, PolicyConfig } from "../config/sections.js";
import { findProfile } from "../domain/caller.js";
import type { CallerRights, Selector } from "../domain/rights.js";
import { ABOVE_WRITE, SAFETY_CLASSES, type SafetyClass } from "../domain/safety-class.js";
import type { Tool } from "../domain/tool.js";
import { wildcardPattern } from "../lib/text.js";

/** What a decision is about: a tool, or a stand-in for one. */
export type Subject = Pick<
  Tool,
  | "id"
  | "server"
  | "name"
  | "domain"
  | "tags"
  | "safety"
  | "scopes"
  | "sensitivity"
  | "status"
  | "statusReason"
  | "appOnly"
  | "reach"
>;

/**
 * Stands for what has only its server's labels: prompts and resources, or a tool not yet listed. Its name is a star
 * by default, so `github__*` covers it and `github__get_*` doesn't.
 */
export function serverSubject(owner: ServerConfig, safety: SafetyClass = "read", name = "*"): Subject {
  const { name: server, domain, tags, requiredScopes: scopes, sensitivity } = owner;
  return { id: `${server}__${name}`, server, name, domain, tags, scopes, sensitivity, safety, status: "active" };
}

/** An id that was cut or altered ends in a hash, so a rule may also spell out the two names that it stands for. */
export function isNamedBy(pattern: RegExp, { id, server, name }: Subject): boolean {
  return pattern.test(id) || (id.at(-9) === "-" && pattern.test(`${server}__${name}`));
}

export interface Ruling {
  action: PolicyAction;
  /** What the rule is about, as a phrase. */
  about: string;
  /** It is the rule for `write`, applied to a higher class. It can only tighten what a wider rule says. */
  implied?: boolean;
}

const STRICTNESS = { allow: 0, confirm: 1, deny: 2 };

function specificity(key: string): number {
  return key.includes("*") ? key.replaceAll("*", "").length : Number.MAX_SAFE_INTEGER;
}

/** A name in full comes first, then the pattern with the most fixed text, then the stricter rule. */
function inOrder(rules: [key: string, ruling: Ruling][]): (Ruling & { pattern: RegExp })[] {
  return rules
    .sort(
      ([a, one], [b, other]) => specificity(b) - specificity(a) || STRICTNESS[other.action] - STRICTNESS[one.action],
    )
    .map(([key, ruling]) => ({ pattern: wildcardPattern([key]), ...ruling }));
}

function rulingFor(safety: SafetyClass, rule: PolicyAction | ByClass, whose: string): Ruling | undefined {
  const { [safety]: action, write = "allow" }: ByClass = typeof rule === "string" ? { [safety]: rule } : rule;
  if (action) return { action, about: `${whose}${safety} tools` };
  if (write === "allow" || !ABOVE_WRITE.includes(safety)) return undefined;
  return { action: write, about: `${whose}write tools, and so ${safety} ones`, implied: true };
}

const stricter = (one: Ruling | undefined, other: Ruling | undefined) =>
  !one || (other && STRICTNESS[other.action] > STRICTNESS[one.action]) ? other : one;

/** Gives the most specific rule that applies: the tool's, else its server's, else its class's. */
export function compileOperatorRules(policy: PolicyConfig): (subject: Subject) => Ruling | undefined {
  const tools = inOrder(
    Object.entries(policy.tools ?? {}).map(([key, action]) => [key, { action, about: "this tool" }]),
  );
  const rulesFor = (safety: SafetyClass) => {
    const named = Object.entries(policy.servers ?? {}).flatMap(([key, rule]): [string, Ruling][] => {
      const ruling = rulingFor(safety, rule, "this server's ");
      return ruling ? [[key, ruling]] : [];
    });
    return { servers: inOrder(named), otherwise: rulingFor(safety, policy, "") };
  };
  const byClass = Object.fromEntries(SAFETY_CLASSES.map((safety) => [safety, rulesFor(safety)]));

  return (subject) => {
    for (const rule of tools) if (isNamedBy(rule.pattern, subject)) return rule;
    const { servers, otherwise } = byClass[subject.safety] as ReturnType<typeof rulesFor>;
    let strictest: Ruling | undefined;
    for (const rule of servers) {
      if (!rule.pattern.test(subject.server)) continue;
      strictest = stricter(strictest, rule);
      if (!rule.implied) return strictest;
    }
    return stricter(strictest, otherwise);
  };
}

/** A caller's scopes, and allow and deny rules, compiled. */

type Test = (subject: Subject) => boolean;
/** Gives the reason to refuse, if there is one. */
export type Objection = (subject: Subject) => string | undefined;

const anyCase = (patterns: readonly string[]) => new RegExp(wildcardPattern(patterns).source, "is");
/** A rule on a tag also covers the tags below it. */
export const tagPattern = (tags: readonly string[]) => anyCase(tags.flatMap((tag) => [tag, `${tag}/*`]));

/** `loosely` is for denials: a tool is also known by its bare name, which its server chooses, and `write` covers the classes above it. */
function testsOf(selector: Selector, loosely: boolean): Partial<Record<keyof Selector, Test>> {
  const coversHigher = loosely && selector.classes?.includes("write");
  const classes = selector.classes && [...selector.classes, ...(coversHigher ? ABOVE_WRITE : [])];
  const servers = selector.servers && wildcardPattern(selector.servers);
  const tools = selector.tools && wildcardPattern(selector.tools);
  const tags = selector.tags && tagPattern(selector.tags);
  const labels = selector.sensitivity && anyCase(selector.sensitivity);
  return {
    servers: servers && (({ server }) => servers.test(server)),
    tools: tools && ((subject) => isNamedBy(tools, subject) || (loosely && tools.test(subject.name))),
    tags: tags && ((subject) => subject.tags.some((tag) => tags.test(tag))),
    classes: classes && (({ safety }) => classes.includes(safety)),
    sensitivity: labels && (({ sensitivity }) => sensitivity !== undefined && labels.test(sensitivity)),
  };
}

/** Whether a deny rule with this one item would take effect on a subject. */
export function denialTest(key: Exclude<keyof Selector, "classes">, item: string): Test {
  return testsOf({ [key]: [item] }, true)[key] as Test;
}

/** Any denial is enough. Of the allow lists, `servers`, `tools` and `tags` add up, and the other two narrow them. */
export function selectorObjections({ allow = {}, deny = {} }: CallerRights, whose: string): Objection[] {
  const objections: Objection[] = [];
  const objectIf = (test: Test, reason: string) => objections.push((subject) => (test(subject) ? reason : undefined));
  for (const [key, test] of Object.entries(testsOf(deny, true))) {
    if (test) objectIf(test, `It is covered by deny.${key} in ${whose}.`);
  }
  const granted = allow.scopes && wildcardPattern(allow.scopes);
  if (granted) objectIf(({ scopes }) => !scopes.some((scope) => granted.test(scope)), "It has not been granted.");
  const { servers, tools, tags, ...narrowing } = testsOf(allow, false);
  const naming = [servers, tools, tags].filter((test) => test !== undefined);
  if (naming.length > 0) {
    objectIf((subject) => !naming.some((test) => test(subject)), `It is not on the allow lists in ${whose}.`);
  }
  for (const [key, test] of Object.entries(narrowing)) {
    if (test) objectIf((subject) => !test(subject), `It is outside allow.${key} in ${whose}.`);
  }
  return objections;
}

export function scopeObjection(held: readonly string[]): Objection {
  const pattern = wildcardPattern(held);
  const isMissing = (scope: string) => !pattern.test(scope);
  return ({ scopes }) => {
    const missing = scopes.find(isMissing);
    return missing && `It needs the scope "${missing}".`;
  };
}

export const DELEGATE_PREFIX = "delegate_to_specialized_";

/** A server may be another gateway, or this one, and a chain of sub-agents would have no bound. */
export function subAgentObjection(own: string): Objection {
  return ({ domain, name }) => {
    if (domain !== own) return `It is outside the sub-agent's domain, "${own}".`;
    return name.includes(DELEGATE_PREFIX) ? "A sub-agent can't delegate." : undefined;
  };
}

/** False only where a profile rules a server out by name, so that nothing it might list could matter. */
export function mayNeedServer(config: Pick<Config, "profiles">, profile: string | undefined, server: string): boolean {
  const { allow = {}, deny = {} } = (profile !== undefined && findProfile(config, profile)) || {};
  if (deny.servers && wildcardPattern(deny.servers).test(server)) return false;
  return !allow.servers || Boolean(allow.tools || allow.tags) || wildcardPattern(allow.servers).test(server);
}
