import { LRUCache } from "lru-cache";
import type { Config, ServerConfig } from "../config/config.js";
import { poolInstances } from "../config/endpoints.js";
import { isVisibleToAccounts, visibleAccounts } from "../domain/account-listings.js";
import { type Caller, findProfile } from "../domain/caller.js";
import { servingTenant } from "../domain/routing.js";
import { SAFETY_CLASSES } from "../domain/safety-class.js";
import { type Snapshot, withVariants } from "../domain/snapshot.js";
import { isVisibleToTenant } from "../domain/tool.js";
import {
  compileOperatorRules,
  type Objection,
  type Subject,
  scopeObjection,
  selectorObjections,
  serverSubject,
  subAgentObjection,
} from "./rules.js";

export interface Denial {
  action: "deny";
  /** A caller is never told of a denial by their `rights`: for them the thing does not exist. */
  by: "rights" | "policy" | "status";
  reason: string;
}
export type Decision = { action: "allow" | "confirm" } | Denial;

/** The decision for one caller. Callers with equal rights share a judge, until the catalog or the config changes. */
export interface CallerPolicy {
  decide(subject: Subject): Decision;
  /** On a server's prompts, resources and completions. Nobody can confirm those, so they need an outright `allow`. */
  decidePromptsAndResources(server: ServerConfig): Decision;
  /** Whether a server that has no listing is likely to have a tool for this caller. */
  mayReach(server: ServerConfig): boolean;
  /** No pattern takes part, so deciding afresh is quicker than looking a decision up. */
  isSimple: boolean;
}

/** The one decision behind listing, search and call. */
export interface Policy {
  (caller: Caller, subject: Subject): Decision;
  for(caller: Caller): CallerPolicy;
}

interface PolicyDeps {
  config: Pick<Config, "policy" | "profiles" | "servers">;
  /** A reload starts a new snapshot too. */
  catalog: { snapshot(): Snapshot };
}

const MAX_CACHED_CALLERS = 1_000;
const ALLOW: Decision = { action: "allow" };
const CONFIRM: Decision = { action: "confirm" };
const UNCONFIRMABLE: Denial = {
  action: "deny",
  by: "policy",
  reason: "The config's policy wants this server's reads confirmed, which only a tool call can be.",
};

function isClosedTo(server: ServerConfig, tenant: string): boolean {
  // Registered instances come and go, and a tenant that has none for now is told so when it calls.
  const instances = server.origin === "config" ? poolInstances(server) : [];
  return (
    server.tenants?.includes(tenant) === false ||
    (instances.length > 0 && servingTenant(instances, tenant).length === 0)
  );
}

/** Every tenant that is treated differently from the rest. */
function namedTenants(servers: readonly ServerConfig[], snapshot: Snapshot): Set<string> {
  const hasPools = servers.some(({ endpoint }) => endpoint.kind === "pool");
  return new Set([
    ...servers.flatMap((server) => [
      ...(server.tenants ?? []),
      ...poolInstances(server).flatMap(({ tenant }) => tenant ?? []),
    ]),
    ...(hasPools
      ? withVariants(snapshot).flatMap(({ reach }) => (!reach ? [] : "only" in reach ? reach.only : reach.except))
      : []),
  ]);
}

function objectionsTo(
  { tenant, profile: name, rights, delegation }: Caller,
  config: PolicyDeps["config"],
): Objection[] {
  const profile = name === undefined ? undefined : findProfile(config, name);
  if (name !== undefined && !profile) return [() => `The profile "${name}" is no longer in the config.`];

  const closed = new Set(config.servers.flatMap((server) => (isClosedTo(server, tenant) ? server.name : [])));
  const unlisted: Objection = ({ reach }) =>
    isVisibleToTenant(reach, tenant) ? undefined : "No instance that serves this tenant lists it.";
  const foreign: Objection = ({ server }) => (closed.has(server) ? "Its server is for other tenants." : undefined);
  return [
    ...(closed.size > 0 ? [foreign] : []),
    ...(config.servers.some(({ endpoint }) => endpoint.kind === "pool") ? [unlisted] : []),
    ...(profile || rights ? [scopeObjection([...(profile?.scopes ?? []), ...(rights?.scopes ?? [])])] : []),
    ...(profile ? selectorObjections(profile, `the profile "${name}"`) : []),
    ...(rights ? selectorObjections(rights, "the caller's own rights") : []),
    ...(delegation ? [subAgentObjection(delegation.domain)] : []),
  ];
}

function notListedFor(accounts: readonly string[]): Objection {
  return ({ reach }) =>
    !reach?.accounts || isVisibleToAccounts(reach.accounts, accounts)
      ? undefined
      : "This caller's account is not offered it.";
}

function createCallerPolicy(
  caller: Caller,
  config: PolicyDeps["config"],
  ruleOn: ReturnType<typeof compileOperatorRules>,
  accounts: readonly string[] | undefined,
): CallerPolicy {
  const objections = [...objectionsTo(caller, config), ...(accounts ? [notListedFor(accounts)] : [])];
  // Off HTTP, the client's own permission prompt is the confirmation, and nobody is asked twice. But that prompt never
  // shows what a sub-agent goes on to call.
  const hasPrompt = caller.surface !== "http" && !caller.delegation;
  const isOwner = caller.profile === undefined && !caller.rights;
  const allowedIds = [findProfile(config, caller.profile ?? ""), caller.rights].flatMap(
    (own) => own?.allow?.tools ?? [],
  );

  function decide(subject: Subject): Decision {
    for (const objection of objections) {
      const reason = objection(subject);
      if (reason) return { action: "deny", by: "rights", reason };
    }
    const { safety, status, statusReason } = subject;
    const ruling = ruleOn(subject);
    if (ruling?.action === "deny") {
      return { action: "deny", by: "policy", reason: `The config's policy denies ${ruling.about}.` };
    }
    if (status !== "active" && !(subject.appOnly && caller.hostsApps)) {
      return { action: "deny", by: "status", reason: statusReason ?? `It is ${status}.` };
    }
    const risky = !hasPrompt && (safety === "privileged" || safety === "destructive");
    return (ruling ? ruling.action === "confirm" : risky) ? CONFIRM : ALLOW;
  }

  return {
    decide,
    isSimple: objections.length === 0 && !config.policy.tools && !config.policy.servers,
    decidePromptsAndResources(server) {
      const decision = decide(serverSubject(server));
      return decision.action === "confirm" ? UNCONFIRMABLE : decision;
    },
    mayReach(server) {
      // An entry that is disabled or broken may have lost the tenants and scopes that would hide it.
      if ("reason" in server.endpoint && !isOwner) return false;
      const prefix = `${server.name}__`;
      const names = ["*", ...allowedIds.flatMap((id) => (id.startsWith(prefix) ? id.slice(prefix.length) : []))];
      return names.some((name) =>
        SAFETY_CLASSES.some((safety) => decide(serverSubject(server, safety, name)).action !== "deny"),
      );
    },
  };
}

export function createPolicy({ config, catalog }: PolicyDeps): Policy {
  const compile = (snapshot: Snapshot) => ({
    ruleOn: compileOperatorRules(config.policy),
    tenants: namedTenants(config.servers, snapshot),
    judges: new LRUCache<string, CallerPolicy>({ max: MAX_CACHED_CALLERS }),
  });
  const compiled = new WeakMap<object, ReturnType<typeof compile>>();

  function judgeFor(caller: Caller): CallerPolicy {
    const snapshot = catalog.snapshot();
    const current = compiled.get(snapshot) ?? compile(snapshot);
    compiled.set(snapshot, current);
    const { surface, tenant, profile, rights } = caller;
    const own = rights && [rights.scopes?.toSorted(), rights.allow, rights.deny];
    const accounts =
      snapshot.accounts.size > 0 ? visibleAccounts(caller).filter((one) => snapshot.accounts.has(one)) : undefined;
    // All tenants that no server names are alike.
    const key = JSON.stringify([
      surface === "http",
      current.tenants.has(tenant) && tenant,
      profile,
      own,
      accounts,
      caller.delegation?.domain,
      caller.hostsApps,
    ]);
    let judge = current.judges.get(key);
    if (!judge) {
      judge = createCallerPolicy(caller, config, current.ruleOn, accounts);
      current.judges.set(key, judge);
    }
    return judge;
  }

  return Object.assign((caller: Caller, subject: Subject) => judgeFor(caller).decide(subject), { for: judgeFor });
}
