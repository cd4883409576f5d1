/** Finds rules that match nothing, since a misspelt one would silently leave a tool unguarded. */

import type { Config, ServerConfig, ServerList } from "../config/config.js";
import type { Listing } from "../domain/listing.js";
import type { Rights } from "../domain/rights.js";
import type { Snapshot } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import { listChanges } from "../lib/incremental.js";
import { declaredKeys } from "../lib/json-schema/forms.js";
import type { Log } from "../lib/log.js";
import { wildcardPattern } from "../lib/text.js";
import { brokenScripts } from "./missing-tools.js";
import { denialTest, isNamedBy, type Subject, serverSubject } from "./rules.js";

export interface UnmatchedRuleDeps {
  config: Pick<Config, "policy" | "profiles" | "argumentRules">;
  servers: ServerList;
  catalog: {
    snapshot(): Snapshot;
    listing(server: string): Listing | undefined;
    onChange(listener: () => void): unknown;
  };
  log: Log;
}

type Inventory = Omit<UnmatchedRuleDeps, "log">;
const LISTS = ["servers", "tools", "tags", "sensitivity"] as const;

function byId(item: string) {
  const pattern = wildcardPattern([item]);
  return (subject: Subject) => isNamedBy(pattern, subject);
}

/** By a test's name: a tool that passed it, or the tools that all failed it. */
type Findings = Map<string, { match?: Tool; failed?: readonly Tool[] }>;

/** Says whether any tool passes a test, and notes the answer in `found`. It asks only about what `earlier` leaves open. */
function toolFinder({ tools, byName }: Snapshot, earlier?: Findings, found?: Findings) {
  return (name: string, test: (tool: Tool) => boolean): boolean => {
    const { match: old, failed } = earlier?.get(name) ?? {};
    const isStill = old && byName.get(old.id) === old;
    const match = isStill ? old : (failed ? listChanges(failed, tools).added : tools).find(test);
    found?.set(name, match ? { match } : { failed: tools });
    return match !== undefined;
  };
}

type HasTool = ReturnType<typeof toolFinder>;
type Check = ReturnType<typeof createCheck>;

/** Gives a sentence for a rule that covers nothing. One that may be about a server not yet listed is left alone. */
function createCheck({ servers, catalog }: Inventory, hasTool: HasTool) {
  let unlisted: ServerConfig[] | undefined;
  function awaitsListing(item: string): boolean {
    // Where each account has a listing of its own, the shared one is empty unless it has `list_auth`.
    unlisted ??= servers.all().filter(({ name, endpoint }) => {
      const listing = catalog.listing(name);
      const hasAccounts = "auth" in endpoint && (endpoint.auth?.sharing ?? "shared") !== "shared";
      return !listing || (hasAccounts && listing.tools.length === 0);
    });
    return unlisted.some(
      ({ name, endpoint }) => item.startsWith(`${name}__`) || !(item.includes("__") || "reason" in endpoint),
    );
  }

  return (where: string, key: (typeof LISTS)[number], item: string, test = denialTest(key, item)) => {
    const rule = `"${item}" in ${where}.${key}`;
    const isUsed =
      (key !== "servers" && (hasTool(rule, test) || awaitsListing(item))) ||
      servers.all().some((server) => test(serverSubject(server)));
    return isUsed ? [] : `${rule} matches nothing, so that rule has no effect. Check its spelling.`;
  };
}

/** For the rights of a profile or a token. `prefix` goes before the name of each list. */
export function unmatchedRights(deps: Inventory, prefix: string, rights: Rights): string[] {
  return checkRights(createCheck(deps, toolFinder(deps.catalog.snapshot())), prefix, rights);
}

function checkRights(check: Check, prefix: string, rights: Rights): string[] {
  return (["allow", "deny"] as const).flatMap((list) =>
    LISTS.flatMap((key) =>
      (rights[list]?.[key] ?? []).flatMap((item) =>
        check(prefix + list, key, item, list === "allow" && key === "tools" ? byId(item) : undefined),
      ),
    ),
  );
}

/** A misspelt argument behind `has` is never there, so its rule would never apply. */
function undeclaredArguments({ config }: Inventory, hasTool: HasTool): string[] {
  return config.argumentRules.flatMap(({ name, tools, condition }) => {
    const pattern = wildcardPattern(tools);
    const isCovered = (tool: Tool) => isNamedBy(pattern, tool);
    const isDeclared = (key: string) =>
      hasTool(
        JSON.stringify([tools, key]),
        (tool) => isCovered(tool) && (declaredKeys(tool.inputSchema)?.has(key) ?? true),
      );
    const keys = new Set(condition.reads.flatMap(([variable, key]) => (variable === "args" ? key : [])));
    return [...keys]
      .filter((key) => hasTool(JSON.stringify([tools]), isCovered) && !isDeclared(key))
      .map((key) => `policy.rules.${name} reads args.${key}, which none of its tools declares. Check its spelling.`);
  });
}

const lastFound = new WeakMap<Inventory["catalog"], Findings>();

export function unmatchedRules(deps: Inventory): string[] {
  const found: Findings = new Map();
  const hasTool = toolFinder(deps.catalog.snapshot(), lastFound.get(deps.catalog), found);
  lastFound.set(deps.catalog, found);
  const { policy, profiles } = deps.config;
  const check = createCheck(deps, hasTool);
  return [
    ...Object.keys(policy.servers ?? {}).flatMap((item) => check("policy", "servers", item)),
    ...Object.keys(policy.tools ?? {}).flatMap((item) => check("policy", "tools", item, byId(item))),
    ...(policy.rules ?? []).flatMap(({ name, tools }) =>
      tools.flatMap((item) => check(`policy.rules.${name}`, "tools", item, byId(item))),
    ),
    ...undeclaredArguments(deps, hasTool),
    ...Object.entries(profiles).flatMap(([name, profile]) => checkRights(check, `profiles.${name}.`, profile)),
  ];
}

/** Logs each as it first appears, and likewise each saved script that names a tool that is missing. */
export function warnOfUnmatchedRules(deps: UnmatchedRuleDeps): void {
  let told: string[] = [];
  const tell = () => {
    const warnings = [...unmatchedRules(deps), ...brokenScripts(deps)];
    for (const warning of warnings) if (!told.includes(warning)) deps.log.warn(warning);
    told = warnings;
  };
  tell();
  deps.catalog.onChange(tell);
}
