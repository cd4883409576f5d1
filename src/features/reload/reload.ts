import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../catalog/catalog.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { Config, ServerConfig } from "../../config/config.js";
import { isSamePool } from "../../config/instances.js";
import { messageOf } from "../../lib/errors.js";
import type { Log } from "../../lib/log.js";
import type { Store } from "../../store/store.js";
import type { Roster } from "../registry/roster.js";
import { resolveWorkspace } from "../workspace/workspace.js";

interface ReloadDeps {
  config: Config;
  catalog: Pick<Catalog, "listing" | "rebuild" | "rebuildAll" | "touch">;
  sync: Pick<SyncScheduler, "reconcile">;
  roster: Pick<Roster, "get" | "load">;
  store: Pick<Store, "tables">;
  log: Log;
}

type Setting = Exclude<keyof Config, "file" | "identity" | "servers" | "warnings">;

/** For a setting that is read only at the start, its key in the file. The others are read at each use. */
const RESTART_KEYS: Record<Setting, string | undefined> = {
  workspace: "workspace",
  databaseUrl: "database_url",
  toolExposureMode: "tool_exposure_mode",
  reportProblem: "report_problem",
  http: "http",
  oidc: "oidc",
  embeddings: "embeddings",
  agents: "agents",
  learning: "learning",
  queryRetentionDays: "query_retention_days",
  maxOutageSeconds: undefined,
  drain: undefined,
  coreTools: undefined,
  domains: undefined,
  maxToolsPerRequest: undefined,
  maxToolTokens: undefined,
  maxResultTokens: undefined,
  rateLimit: undefined,
  quota: undefined,
  approvals: undefined,
  policy: undefined,
  profiles: undefined,
  inferRead: undefined,
  screening: undefined,
  audit: undefined,
  analytics: undefined,
  secrets: undefined,
  registry: undefined,
  chat: undefined,
  delegate: undefined,
  region: undefined,
};

/** Changes the contents and keeps the object, which other parts hold. */
function refill<T extends object>(target: T, source: T): void {
  for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
  Object.assign(target, source);
}

function applySettings(config: Config, next: Config): { changed: Setting[]; waiting: string[] } {
  const differing = (Object.keys(RESTART_KEYS) as Setting[]).filter(
    (key) => !isDeepStrictEqual(config[key], next[key]),
  );
  const live = differing.filter((key) => !RESTART_KEYS[key]);
  for (const key of live) {
    if (key === "policy" || key === "domains") refill<object>(config[key], next[key]);
    else Object.assign(config, { [key]: next[key] });
  }
  return { changed: live, waiting: differing.flatMap((key) => RESTART_KEYS[key] ?? []) };
}

function isAlike({ catalog }: ReloadDeps, a: ServerConfig, b: ServerConfig): boolean {
  const names = catalog.listing(a.name)?.tools.map(({ definition }) => definition.name) ?? [];
  const [first, second] = [a, b].map((server) => ({ ...server, admitsTool: names.map(server.admitsTool) }));
  return isDeepStrictEqual(first, second);
}

/** Gives a phrase for each server that changed. */
function applyServers(deps: ReloadDeps, wanted: readonly ServerConfig[]): string[] {
  const { servers } = deps.config;
  const before = servers.splice(0);
  const unclaimed = new Map(before.flatMap((server) => (server.origin === "config" ? [[server.name, server]] : [])));
  const changes: string[] = [];
  for (const next of wanted) {
    const { name, endpoint } = next;
    const old = unclaimed.get(name);
    unclaimed.delete(name);
    if (old && isDeepStrictEqual(old.endpoint, endpoint)) {
      const alike = isAlike(deps, old, next);
      servers.push(Object.assign(old, next, { endpoint: old.endpoint }));
      if (alike) continue;
      deps.catalog.rebuild(old);
      changes.push(`"${name}" updated`);
      continue;
    }
    if (old && isSamePool(old.endpoint, endpoint)) {
      servers.push(Object.assign(old, next));
      deps.catalog.rebuild(old);
      changes.push(`the instances of "${name}" updated`);
      continue;
    }
    servers.push(next);
    if (endpoint.kind === "broken") deps.log.warn(`Server "${name}" is broken: ${endpoint.reason}`);
    const wasInUse = old && !("reason" in old.endpoint);
    changes.push(`"${name}" ${"reason" in endpoint ? endpoint.kind : wasInUse ? "replaced" : "added"}`);
  }
  const configured = new Set(wanted.map(({ name }) => name));
  for (const server of before) if (server.origin !== "config" && !configured.has(server.name)) servers.push(server);
  return [...changes, ...[...unclaimed.keys()].map((name) => `"${name}" removed`)];
}

/** Brings a running gateway in line with a new config, in one synchronous step, so that no call sees half of it. */
export function createReload(deps: ReloadDeps): (next: Config) => Promise<void> {
  const { config, catalog, sync, roster, log } = deps;
  return async (next) => {
    // A config's new rules must bind even if the store fails.
    await resolveWorkspace(deps.store, next).catch((error: unknown) => log.warn(messageOf(error)));
    config.file = next.file;
    const configured = config.servers.flatMap(({ name, origin }) => (origin === "config" ? name : []));
    const { changed, waiting } = applySettings(config, next);
    const changes = [...applyServers(deps, next.servers), ...(changed.length > 0 ? ["settings changed"] : [])];
    sync.reconcile();
    if (changed.includes("inferRead") || changed.includes("screening")) catalog.rebuildAll();
    catalog.touch();
    // A name that the config gives up may have been shadowing a registered server.
    const freed = configured.filter((name) => !roster.get(name));
    if (freed.length > 0)
      roster.load(freed).catch((error) => log.warn(`Could not read the store: ${messageOf(error)}`));

    // Some clients rewrite their file all day, for reasons of their own.
    if (changes.length > 0) log.info(`Reloaded the config: ${changes.join(", ")}.`);
    const warnings = [
      ...next.warnings,
      ...waiting.map((key) => `The change to "${key}" takes effect when Toolcaddy is restarted.`),
    ];
    for (const warning of warnings) if (!config.warnings.includes(warning)) log.warn(warning);
    config.warnings = warnings;
  };
}
