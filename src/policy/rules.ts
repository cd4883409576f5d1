/** Compiles the two kinds of rule behind a decision: the config's `policy`, and a caller's own rights. */

import type { Config, ServerConfig } from "../config/config.js";
import type { ByClass, PolicyAction, PolicyConfig } from "../config/sections.js";
import { poolInstances } from "../config/source-kinds.js";
import { isVisibleToAccounts } from "../domain/account-listings.js";
import { DEFAULT_TENANT } from "../domain/accounts.js";
import { type Caller, findProfile } from "../domain/caller.js";
import { secondName, toolId } from "../domain/ids.js";
import { servingTenant } from "../domain/invocation.js";
import { membershipsOf } from "../domain/memberships.js";
import type { CallerRights, Selector } from "../domain/rights.js";
import { ABOVE_WRITE, SAFETY_CLASSES, type SafetyClass } from "../domain/safety-class.js";
import { serverSpellings } from "../domain/server-names.js";
import { isVisibleToTenant, type Tool } from "../domain/tool.js";
import { wildcardPattern } from "../lib/text.js";

/** What a decision is about: a tool, or a server taken as one. */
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
> &
  Partial<Pick<Tool, "definition" | "script" | "raisedFrom">>;

/**
 * The subject for what has only its server's labels: prompts and resources, or a tool not yet listed. Its name is a star
 * by default, so `github__*` covers it and `github__get_*` doesn't.
 */
export function serverSubject(owner: ServerConfig, safety: SafetyClass = "read", name = "*"): Subject {
  const { name: server, domain, tags, requiredScopes: scopes, sensitivity } = owner;
  return { id: `${server}__${name}`, server, name, domain, tags, scopes, sensitivity, safety, status: "active" };
}

/** An id that was cut or altered ends in a hash, so a rule may also spell out the two names that it stands for. */
export function isNamedBy(pattern: RegExp, { id, server, name, definition }: Subject): boolean {
  const second = secondName(definition);
  if (second !== undefined && (pattern.test(toolId(server, second)) || pattern.test(`${server}__${second}`)))
    return true;
  return pattern.test(id) || (id.at(-9) === "-" && pattern.test(`${server}__${name}`));
}

export interface Ruling {
  action: PolicyAction;
  /** Its key in the config, such as `policy.write`. */
  rule: string;
  /** A sentence that says what it does. */
  reason: string;
  /** Set on the rule for `write` when it is applied to a higher class, where it can only tighten what a wider rule says. */
  implied?: boolean;
  /** Set on a rule for a whole class, which names no tool or server. */
  general?: boolean;
}

const STRICTNESS = { allow: 0, confirm: 1, deny: 2 };

function specificity(key: string): number {
  return key.includes("*") ? key.replaceAll("*", "").length : Number.MAX_SAFE_INTEGER;
}

/** A name in full comes first, then the pattern with the most fixed text, then the stricter rule. */
function bySpecificity(rules: [key: string, ruling: Ruling][]): (Ruling & { pattern: RegExp })[] {
  return rules
    .sort(
      ([a, one], [b, other]) => specificity(b) - specificity(a) || STRICTNESS[other.action] - STRICTNESS[one.action],
    )
    .map(([key, ruling]) => ({ pattern: wildcardPattern([key]), ...ruling }));
}

const VERBS = { allow: "allows", confirm: "asks for confirmation of", deny: "denies" };

const ruling = (action: PolicyAction, rule: string, about: string): Ruling => ({
  action,
  rule,
  reason: `The config's policy ${VERBS[action]} ${about}.`,
});

function rulingFor(safety: SafetyClass, rule: PolicyAction | ByClass, key: string, whose: string): Ruling | undefined {
  const { [safety]: action, write = "allow" }: ByClass = typeof rule === "string" ? { [safety]: rule } : rule;
  if (action) return ruling(action, typeof rule === "string" ? key : `${key}.${safety}`, `${whose}${safety} tools`);
  if (write === "allow" || !ABOVE_WRITE.includes(safety)) return undefined;
  return { ...ruling(write, `${key}.write`, `${whose}write tools, and so ${safety} ones`), implied: true };
}

const stricter = (one: Ruling | undefined, other: Ruling | undefined) =>
  !one || (other && STRICTNESS[other.action] > STRICTNESS[one.action]) ? other : one;

/** Gives the most specific rule that applies: the tool's, else its server's, else its class's. */
export function compileOperatorRules(policy: PolicyConfig): (subject: Subject) => Ruling | undefined {
  const tools = bySpecificity(
    Object.entries(policy.tools ?? {}).map(([key, action]) => [
      key,
      ruling(action, `policy.tools.${key}`, "this tool"),
    ]),
  );
  const rulesFor = (safety: SafetyClass) => {
    const named = Object.entries(policy.servers ?? {}).flatMap(([key, rule]): [string, Ruling][] => {
      const own = rulingFor(safety, rule, `policy.servers.${key}`, "this server's ");
      return own ? serverSpellings([key]).map((spelling) => [spelling, own]) : [];
    });
    const general = rulingFor(safety, policy, "policy", "");
    return { servers: bySpecificity(named), otherwise: general && { ...general, general: true } };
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

type Test = (subject: Subject) => boolean;
/** Gives the reason to refuse, if there is one. */
export type CallerCheck = (subject: Subject) => string | undefined;

const refuseIf =
  (test: Test, reason: string): CallerCheck =>
  (subject) =>
    test(subject) ? reason : undefined;

const anyCase = (patterns: readonly string[]) => new RegExp(wildcardPattern(patterns).source, "is");

const serverPattern = (patterns: readonly string[]) => wildcardPattern(serverSpellings(patterns));
/** A rule on a tag also covers the tags below it. */
export const tagPattern = (tags: readonly string[]) => anyCase(tags.flatMap((tag) => [tag, `${tag}/*`]));

/** A denial is read more widely: it also matches a tool's bare name, and `write` covers the classes above it. */
function selectorTests(selector: Selector, forDenial: boolean): Partial<Record<keyof Selector, Test>> {
  const coversHigher = forDenial && selector.classes?.includes("write");
  const classes = selector.classes && [...selector.classes, ...(coversHigher ? ABOVE_WRITE : [])];
  const servers = selector.servers && serverPattern(selector.servers);
  const tools = selector.tools && wildcardPattern(selector.tools);
  const tags = selector.tags && tagPattern(selector.tags);
  const labels = selector.sensitivity && anyCase(selector.sensitivity);
  return {
    servers: servers && (({ server }) => servers.test(server)),
    tools:
      tools &&
      ((subject) =>
        isNamedBy(tools, subject) ||
        (forDenial && [subject.name, secondName(subject.definition) ?? subject.name].some((name) => tools.test(name)))),
    tags: tags && ((subject) => subject.tags.some((tag) => tags.test(tag))),
    classes: classes && (({ safety }) => classes.includes(safety)),
    sensitivity: labels && (({ sensitivity }) => sensitivity !== undefined && labels.test(sensitivity)),
  };
}

/** Whether a deny rule with this one item would take effect on a subject. */
export function denialTest(key: Exclude<keyof Selector, "classes">, item: string): Test {
  return selectorTests({ [key]: [item] }, true)[key] as Test;
}

/** Any denial is enough. Of the allow lists, `servers`, `tools` and `tags` add up, and the other two narrow them. */
export function selectorObjections({ allow = {}, deny = {} }: CallerRights, whose: string): CallerCheck[] {
  const checks: CallerCheck[] = [];
  const add = (test: Test, reason: string) => checks.push(refuseIf(test, reason));
  for (const [key, test] of Object.entries(selectorTests(deny, true))) {
    if (test) add(test, `It is covered by deny.${key} in ${whose}.`);
  }
  const granted = allow.scopes && wildcardPattern(allow.scopes);
  if (granted) add(({ scopes }) => !scopes.some((scope) => granted.test(scope)), "It has not been granted.");
  const { servers, tools, tags, ...narrowing } = selectorTests(allow, false);
  const naming = [servers, tools, tags].filter((test) => test !== undefined);
  if (naming.length > 0) {
    add((subject) => !naming.some((test) => test(subject)), `It is not on the allow lists in ${whose}.`);
  }
  for (const [key, test] of Object.entries(narrowing)) {
    if (test) add((subject) => !test(subject), `It is outside allow.${key} in ${whose}.`);
  }
  return checks;
}

function scopeCheck(granted: readonly string[]): CallerCheck {
  const pattern = wildcardPattern(granted);
  const isMissing = (scope: string) => !pattern.test(scope);
  return ({ scopes }) => {
    const missing = scopes.find(isMissing);
    return missing && `It needs the scope "${missing}".`;
  };
}

export const DELEGATE_PREFIX = "delegate_to_specialized_";

/** A server may be another gateway, or this one, and a chain of sub-agents would have no bound. */
function subAgentCheck(own: string | undefined): CallerCheck {
  return ({ domain, name }) => {
    if (own !== undefined && domain !== own) return `It is outside the sub-agent's domain, "${own}".`;
    return name.includes(DELEGATE_PREFIX) ? "A sub-agent can't delegate." : undefined;
  };
}

function isClosedTo(server: ServerConfig, tenant: string): boolean {
  if (server.tenants?.includes(tenant) === false) return true;
  // Registered instances come and go, and a tenant that has none for now is told so when it calls.
  const instances = server.origin === "config" ? poolInstances(server) : [];
  return instances.length > 0 && servingTenant(instances, tenant).length === 0;
}

/** A profile that names no tenant would not reach these, so holding a tenant's profile too must not extend it to them. */
const isTenantsOwn = (server: ServerConfig, tenant: string) =>
  isClosedTo(server, DEFAULT_TENANT) || poolInstances(server).some((instance) => instance.tenant === tenant);

/** A denial in any profile is enough. Otherwise one profile must give the tool by itself, with its own scopes. */
function profileChecks(
  caller: Caller,
  config: Pick<Config, "profiles">,
  servers: readonly ServerConfig[],
): CallerCheck[] {
  const denials: CallerCheck[] = [];
  const ways: CallerCheck[][] = [];
  for (const { profile: name, tenant, grants } of membershipsOf(caller)) {
    const profile = findProfile(config, name);
    if (!profile) return [() => `The profile "${name}" is no longer in the config.`];
    const whose = `the profile "${name}"`;
    denials.push(...selectorObjections({ deny: profile.deny }, whose));
    if (!grants) continue;
    const scopes = scopeCheck([...(profile.scopes ?? []), ...(caller.rights?.scopes ?? [])]);
    const way = [scopes, ...selectorObjections({ allow: profile.allow }, whose)];
    if (tenant !== caller.tenant) {
      const own = new Set(servers.flatMap((server) => (isTenantsOwn(server, caller.tenant) ? server.name : [])));
      way.push(refuseIf(({ server }) => own.has(server), `Its server is a tenant's, and ${whose} is not.`));
    }
    ways.push(way);
  }
  if (ways.length <= 1) return [...denials, ...ways.flat()];
  const inNone: CallerCheck = (subject) => {
    const reasons = ways.map((way) => way.map((check) => check(subject)).find(Boolean));
    return reasons.every(Boolean) ? [...new Set(reasons)].join(" ") : undefined;
  };
  return [...denials, inNone];
}

/** Only the checks that can refuse this caller anything, since each runs on every tool. Of `servers`, only pools and those with `tenants` count. */
export function callerChecks(
  caller: Caller,
  config: Pick<Config, "profiles">,
  servers: readonly ServerConfig[],
  accounts: readonly string[] | undefined,
): CallerCheck[] {
  const { tenant, profile, rights, delegation, script } = caller;
  const checks: CallerCheck[] = [];
  const closed = new Set(servers.flatMap((server) => (isClosedTo(server, tenant) ? server.name : [])));
  if (closed.size > 0) checks.push(refuseIf(({ server }) => closed.has(server), "Its server is for other tenants."));
  if (servers.some(({ endpoint }) => endpoint.kind === "pool")) {
    const isUnlisted: Test = ({ reach }) => !isVisibleToTenant(reach, tenant);
    checks.push(refuseIf(isUnlisted, "No instance that serves this tenant lists it."));
  }
  if (profile !== undefined) checks.push(...profileChecks(caller, config, servers));
  else if (rights) checks.push(scopeCheck(rights.scopes ?? []));
  if (rights) checks.push(...selectorObjections(rights, "the caller's own rights"));
  // The operator chose the tools that a saved script calls, and they are usually of other domains.
  if (delegation) checks.push(subAgentCheck(script?.saved ? undefined : delegation.domain));
  if (accounts) {
    const isUnoffered: Test = ({ reach }) => !!reach?.accounts && !isVisibleToAccounts(reach.accounts, accounts);
    checks.push(refuseIf(isUnoffered, "This caller's account is not offered it."));
  }
  return checks;
}

/** False only where a profile rules a server out by name, so that nothing it might list could matter. */
export function mayNeedServer(config: Pick<Config, "profiles">, profile: string | undefined, server: string): boolean {
  const { allow = {}, deny = {} } = (profile !== undefined && findProfile(config, profile)) || {};
  if (deny.servers && serverPattern(deny.servers).test(server)) return false;
  return !allow.servers || Boolean(allow.tools || allow.tags) || serverPattern(allow.servers).test(server);
}
