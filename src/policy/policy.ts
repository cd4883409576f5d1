/** The one decision on whether a caller may see and call a tool. Listing, search and calls all go by it. */

import { LRUCache } from "lru-cache";
import type { Config, ServerConfig, ServerList } from "../config/config.js";
import { poolInstances } from "../config/source-kinds.js";
import { visibleAccounts } from "../domain/account-listings.js";
import { type Caller, clientSetupOf, findProfile } from "../domain/caller.js";
import { profilesOf } from "../domain/memberships.js";
import { SAFETY_CLASSES } from "../domain/safety-class.js";
import { neededNames, type SavedScript } from "../domain/saved-script.js";
import { definitionsNamed, type ServerPart, type Snapshot } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import { incrementalFilter, incrementalFlatMap } from "../lib/incremental.js";
import {
  type ClientRuling,
  clientRuling,
  endpointRuling,
  followClientRules,
  launchingClient,
  type RuleFollowerDeps,
} from "./client-rules/client-rules.js";
import {
  type CallerCheck,
  callerChecks,
  compileOperatorRules,
  type Ruling,
  type Subject,
  serverSubject,
} from "./rules.js";

export interface Denial {
  action: "deny";
  /** A caller is never told of a denial by their `rights`: for them the thing does not exist. */
  by: "rights" | "policy" | "status";
  reason: string;
  /** The key of the config's rule, or `client`. Absent where `by` says it all. */
  rule?: string;
}

export interface Permission {
  action: "allow" | "confirm";
  /** What decided: a rule's key or name, `client`, `server` or `default`. */
  rule: string;
  reason: string;
}

export type Decision = Permission | Denial;

/** The policy for one caller. Callers with equal rights share one, until the catalog, the config or their client's rules change. */
export interface CallerPolicy {
  decide(subject: Subject): Decision;
  /** On a server's prompts, resources and completions. Nobody can confirm those, so they need an outright `allow`. */
  decidePromptsAndResources(server: ServerConfig): Decision;
  /** Whether a server that has no listing is likely to have a tool for this caller. */
  mayReach(server: ServerConfig): boolean;
  /** Shared with the policies of other snapshots that decide alike on every `ServerPart` that both snapshots have. */
  lineage: object;
}

export interface Policy {
  (caller: Caller, subject: Subject): Decision;
  for(caller: Caller): CallerPolicy;
}

interface PolicyDeps extends RuleFollowerDeps {
  config: Pick<Config, "policy" | "profiles">;
  servers: ServerList;
  /** Compiled rules last as long as a snapshot, and a change of config or servers makes a new one. */
  catalog: { snapshot(): Snapshot };
}

const MAX_CACHED_CALLERS = 1_000;
const ALLOW: Permission = { action: "allow", rule: "default", reason: "No rule of the policy stops it." };
const ALLOW_IN_SCRIPT: Permission = { ...ALLOW, reason: "The saved script that calls it was confirmed." };
const CONFIRM: Permission = {
  action: "confirm",
  rule: "default",
  reason: "With no rule, a privileged or destructive call is confirmed unless a local client has asked its user.",
};
const CONFIRM_FOR_CLIENT: Permission = {
  action: "confirm",
  rule: "client",
  reason: "The client's rules ask about it.",
};
const UNCONFIRMABLE: Denial = {
  action: "deny",
  by: "policy",
  reason: "The config's policy wants this server's reads confirmed, which only a tool call can be.",
};

/** In order: the caller's rights, the operator's policy, the client's rules, the tool's status, and who must confirm. */
function decide(
  caller: Caller,
  subject: Subject,
  checks: readonly CallerCheck[],
  rule: Ruling | undefined,
  byClient?: (subject: Subject) => ClientRuling,
): Decision {
  for (const check of checks) {
    const reason = check(subject);
    if (reason) return { action: "deny", by: "rights", reason };
  }
  if (rule?.action === "deny") return { action: "deny", by: "policy", rule: rule.rule, reason: rule.reason };
  const client = byClient?.(subject);
  if (client?.action === "deny") return { ...client, by: "policy", rule: "client" };
  const { safety, status, statusReason } = subject;
  if (status !== "active" && !(subject.appOnly && caller.hostsApps)) {
    return { action: "deny", by: "status", reason: statusReason ?? `It is ${status}.` };
  }
  if (client) return CONFIRM_FOR_CLIENT;
  // Whoever approved a saved script was shown its class, and is not asked again for each of its calls.
  if (caller.script?.saved === "confirmed" && (!rule || rule.general) && !subject.raisedFrom) return ALLOW_IN_SCRIPT;
  if (rule) return { action: rule.action, rule: rule.rule, reason: rule.reason };
  // A local client has a permission prompt of its own, so its user is not asked twice. That prompt never shows what a
  // sub-agent goes on to call, or the arguments that a model's script computes.
  const inModelsScript = caller.script && !caller.script.saved && caller.surface === "stdio";
  const clientAsks = caller.surface !== "http" && !caller.delegation && !inModelsScript;
  return !clientAsks && (safety === "privileged" || safety === "destructive") ? CONFIRM : ALLOW;
}

/** A saved script would fail for a caller who is denied a tool that it needs, so it is denied as that tool is. */
function denialOfNeeded(
  script: SavedScript,
  snapshot: Snapshot,
  decideOn: (subject: Subject) => Decision,
): Denial | undefined {
  const denials = [...neededNames(script, snapshot)].flatMap((name): Denial | [] => {
    const decisions = definitionsNamed(snapshot, name).map(decideOn);
    const denial = decisions.every((one) => one.action === "deny") ? decisions[0] : undefined;
    return denial ? { ...denial, reason: `It calls ${name}, which can't be called. ${denial.reason}` } : [];
  });
  return denials.find(({ by }) => by === "rights") ?? denials[0];
}

export function createPolicy({ config, servers, catalog, host, log }: PolicyDeps): Policy {
  const clientRules = followClientRules({ host, log });
  const launcher = launchingClient({ host, log });
  const selectRestricted = incrementalFilter(
    ({ tenants, endpoint }: ServerConfig) => tenants || endpoint.kind === "pool",
  );
  const tenantsOfParts = incrementalFlatMap(({ tools }: ServerPart) => [...new Set(tools.flatMap(tenantsOfTool))]);
  function compile({ parts, variants }: Snapshot) {
    const restricted = selectRestricted(servers.all());
    const ofVariants = [...variants.values()].flat().flatMap(tenantsOfTool);
    const ofTools = restricted.length > 0 ? [...tenantsOfParts(parts), ...ofVariants] : [];
    return {
      ruleFor: compileOperatorRules(config.policy),
      /** The servers that may be closed to some tenant. */
      restricted,
      /** Every tenant that is treated differently from the rest. */
      tenants: new Set([...restricted.flatMap(tenantsOfServer), ...ofTools]),
      callers: new LRUCache<string, { policy: CallerPolicy; reading: unknown }>({ max: MAX_CACHED_CALLERS }),
    };
  }
  const compiled = new WeakMap<Snapshot, ReturnType<typeof compile>>();
  const lineages = new LRUCache<string, unknown[]>({ max: MAX_CACHED_CALLERS });

  /** The same object for as long as the same rules apply to callers with this key. */
  function lineageOf(key: string, reading: unknown): object {
    const rules = [config.policy, config.profiles, reading];
    if (!lineages.get(key)?.every((one, at) => one === rules[at])) lineages.set(key, rules);
    return lineages.get(key) as object;
  }

  function policyFor(caller: Caller): CallerPolicy {
    const snapshot = catalog.snapshot();
    const current = compiled.get(snapshot) ?? compile(snapshot);
    compiled.set(snapshot, current);
    const { surface, tenant, profile, rights } = caller;
    const accounts =
      snapshot.accounts.size > 0 ? visibleAccounts(caller).filter((one) => snapshot.accounts.has(one)) : undefined;
    // The key holds all that a decision reads of a caller. Tenants that no server names are all alike.
    const key = JSON.stringify([
      surface === "http" || surface === "stdio" ? surface : undefined,
      current.tenants.has(tenant) && tenant,
      profile,
      caller.memberships?.map((one) => [one.profile, one.grants, one.tenant === tenant]),
      rights && [rights.scopes?.toSorted(), rights.allow, rights.deny],
      accounts,
      caller.delegation?.domain,
      caller.script && (caller.script.saved ?? true),
      caller.hostsApps,
    ]);
    const setup = clientSetupOf(config, caller);
    const client = setup ?? (surface === "stdio" ? launcher : undefined);
    const reading = client && clientRules(client);
    const known = current.callers.get(key);
    if (known && known.reading === reading) return known.policy;
    const checks = callerChecks(caller, config, current.restricted, accounts);
    const byClient =
      reading &&
      (setup
        ? clientRuling(setup, reading, Object.values(config.profiles), servers)
        : endpointRuling(reading, servers));
    const inSaved: Caller = { ...caller, script: { id: "", saved: "unconfirmed" } };
    const inScript = caller.delegation ? callerChecks(inSaved, config, current.restricted, accounts) : checks;
    const policy = {
      ...createCallerPolicy(caller, config, snapshot, { checks, inScript }, current.ruleFor, byClient),
      lineage: lineageOf(key, reading),
    };
    current.callers.set(key, { policy, reading });
    return policy;
  }

  return Object.assign((caller: Caller, subject: Subject) => policyFor(caller).decide(subject), { for: policyFor });
}

function createCallerPolicy(
  caller: Caller,
  config: PolicyDeps["config"],
  snapshot: Snapshot,
  { checks, inScript }: Record<"checks" | "inScript", readonly CallerCheck[]>,
  ruleFor: (subject: Subject) => Ruling | undefined,
  byClient?: (subject: Subject) => ClientRuling,
): Omit<CallerPolicy, "lineage"> {
  const decideOn = (subject: Subject) => decide(caller, subject, checks, ruleFor(subject), byClient);
  const decideInScript = (subject: Subject) => decide(caller, subject, inScript, ruleFor(subject), byClient);
  const isOwner = caller.profile === undefined && !caller.rights;
  const allowedIds = [...profilesOf(caller).map((name) => findProfile(config, name)), caller.rights].flatMap(
    (own) => own?.allow?.tools ?? [],
  );
  return {
    decide(subject) {
      const decision = decideOn(subject);
      if (!subject.script || decision.action === "deny") return decision;
      return denialOfNeeded(subject.script, snapshot, decideInScript) ?? decision;
    },
    decidePromptsAndResources(server) {
      const decision = decideOn(serverSubject(server));
      return decision.action === "confirm" ? UNCONFIRMABLE : decision;
    },
    mayReach(server) {
      // An entry that is disabled or broken may have lost the tenants and scopes that would hide it.
      if ("reason" in server.endpoint && !isOwner) return false;
      const prefix = `${server.name}__`;
      const names = ["*", ...allowedIds.flatMap((id) => (id.startsWith(prefix) ? id.slice(prefix.length) : []))];
      return names.some((name) =>
        SAFETY_CLASSES.some((safety) => decideOn(serverSubject(server, safety, name)).action !== "deny"),
      );
    },
  };
}

const tenantsOfServer = (server: ServerConfig) => [
  ...(server.tenants ?? []),
  ...poolInstances(server).flatMap(({ tenant }) => tenant ?? []),
];

const tenantsOfTool = ({ reach }: Tool) => (!reach ? [] : "only" in reach ? reach.only : reach.except);
