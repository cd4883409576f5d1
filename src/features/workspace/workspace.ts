/** Finds the workspace of a config that names none, wherever its file has moved and whatever its link now leads to. */
import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Config, ServerConfig } from "../../config/config.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import type { Log } from "../../lib/log.js";
import { endpointKey } from "../../sources/mcp/mcp-source.js";
import { hasCode } from "../../store/busy.js";
import {
  type ConfigPath,
  carryHolds,
  readConfigPaths,
  readServersTried,
  readWorkspaces,
  writeConfigPaths,
} from "../../store/config-paths.js";
import type { Tables } from "../../store/database.js";
import { openStore, type Store } from "../../store/store.js";

/** `folder` is the gateway's working folder, where that is not the process's. */
type Identity = NonNullable<Config["identity"]> & { folder?: string };
type Likeness = "same" | "similar" | "different";

interface Choice {
  workspace: string;
  /** Other workspaces that may be this config's. They are not adopted, but their quarantines are copied. */
  doubts: string[];
}

/** The real path, or nothing if the path is gone. A path that merely can't be read is taken to be there. */
function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    return hasCode(error, /^(ENOENT|ENOTDIR)$/) ? undefined : path;
  }
}

/** Kubernetes writes each version of a volume to a new folder, such as `..2027_01_02_09_00_00.123`. */
function inOneVolume(a: string, b: string): boolean {
  const mounted = (file: string) =>
    basename(dirname(file)).startsWith("..") && [dirname(dirname(file)), basename(file)];
  return mounted(a) !== false && isDeepStrictEqual(mounted(a), mounted(b));
}

function addressKey({ endpoint }: ServerConfig, folder?: string): string | undefined {
  const { kind } = endpoint;
  return kind === "stdio" || kind === "http" || kind === "sse" || kind === "url"
    ? endpointKey(endpoint, folder)
    : undefined;
}

/** Compares the config's servers with a workspace's: those recorded in `config_paths`, or else those it tried to reach. */
async function compare(
  db: Tables,
  config: Config,
  identity: Identity,
  workspace: string,
  rows: ConfigPath[],
): Promise<Likeness> {
  const tried = await readServersTried(db, workspace);
  const servers = config.servers.filter(({ name }) => Object.hasOwn(identity.entries, name));
  const wasTried = (server: ServerConfig) =>
    tried.some(({ source, endpoint }) => source === server.name && endpoint === addressKey(server, identity.folder));
  const versions: Record<string, string>[] = rows.map((row) => JSON.parse(row.servers));
  if (rows.length === 0) versions.push(Object.fromEntries(tried.map(({ source }) => [source, ""])));
  const names = versions.flatMap((entries) => Object.keys(entries));
  const matches = (entries: Record<string, string>) =>
    Object.keys(entries).every((name) => Object.hasOwn(identity.entries, name)) &&
    servers.every(
      (server) =>
        entries[server.name] === identity.entries[server.name] ||
        (Object.hasOwn(entries, server.name) ? wasTried(server) : "reason" in server.endpoint),
    );
  if (versions.some(matches)) return "same";
  const unknown = rows.length === 0 && names.length === 0;
  return unknown || names.some((name) => Object.hasOwn(identity.entries, name)) ? "similar" : "different";
}

async function choose(db: Tables, config: Config, identity: Identity, rows: ConfigPath[]): Promise<Choice> {
  const { path, file } = identity;
  const rowsOf = (workspace: string) => rows.filter((row) => row.workspace === workspace);
  const likeness = (workspace: string) => compare(db, config, identity, workspace, rowsOf(workspace));
  const own = rows.find((row) => row.path === path);
  const kept = (row: ConfigPath) => ({ workspace: row.workspace, doubts: JSON.parse(row.doubts) });
  if (own?.file === file) return kept(own);

  // The file may be known by another path. If a link led to an identical config before, that one's quarantines must bind.
  const stored = await readWorkspaces(db);
  const known = rows.find((row) => row.file === file || realPath(row.file) === file);
  const byName = stored.has(file) && rowsOf(file).length === 0 ? { workspace: file, doubts: [] } : undefined;
  const found = byName ?? (known && kept(known));
  if (found) {
    const twin = own && own.workspace !== found.workspace && (await likeness(own.workspace)) === "same";
    return twin ? { ...found, doubts: [own.workspace] } : found;
  }
  // A link whose old target is gone still names the same config. While that target exists, it may switch between two.
  if (own && (!realPath(own.file) || (await likeness(own.workspace)) === "same")) return kept(own);

  const [fitting, doubts]: [string[], string[]] = [[], []];
  for (const [workspace, madeByOperator] of stored) {
    const uses = rowsOf(workspace);
    const unrecorded = uses.length === 0;
    if (unrecorded && !isAbsolute(workspace)) continue;
    const targets = (unrecorded ? [workspace] : uses.flatMap((row) => [row.path, row.file])).map(realPath);
    const alike = unrecorded && inOneVolume(workspace, file) ? "same" : await likeness(workspace);
    const isFree = targets.every((target) => target === undefined || target === file);
    if (unrecorded && targets[0] === file) return { workspace, doubts: [] };
    if (isFree && alike === "same") fitting.push(workspace);
    // A workspace from before paths were recorded may have been reached through this same link.
    const related =
      workspace === own?.workspace || workspace === file || (unrecorded && path !== file && alike === "same");
    const wasUsed = !unrecorded || madeByOperator || (await readServersTried(db, workspace)).length > 0;
    if ((isFree || related) && alike !== "different" && wasUsed) doubts.push(workspace);
  }
  if (fitting.length === 1 && fitting[0] !== undefined) return { workspace: fitting[0], doubts: [] };
  let workspace = file;
  for (let count = 2; stored.has(workspace); count++) workspace = `${file}#${count}`;
  return { workspace, doubts };
}

/** Chooses the workspace without writing. `record` stores the choice, and is absent if it is stored already. */
export async function planWorkspace(db: Tables, config: Config, identity: Identity) {
  const { path, file, entries, named } = identity;
  const rows = await readConfigPaths(db);
  const { workspace, doubts } = named
    ? { workspace: config.workspace, doubts: [] }
    : await choose(db, config, identity, rows);
  const own = rows.find((row) => row.path === path);
  const isNew = own?.workspace !== workspace;
  // The warning is repeated at each start only for workspaces that have something an operator made.
  const stored = doubts.length > 0 ? await readWorkspaces(db) : undefined;
  const lasting = doubts.filter((name) => stored?.get(name));
  const row = { path, file, workspace, servers: JSON.stringify(entries), doubts: JSON.stringify(lasting) };
  // When a link gets a new target, the old file keeps its workspace. Paths that are gone are freed for other configs.
  const left =
    own && isNew && own.file !== file && !rows.some((other) => other.path === own.file)
      ? [{ ...own, path: own.file }]
      : [];
  const gone = isNew ? rows.filter((other) => other.workspace === workspace && !realPath(other.path)) : [];
  async function record(tx: Tables): Promise<void> {
    await writeConfigPaths(
      tx,
      gone.map((other) => other.path),
      [...left, row],
    );
    const inherited = rows
      .filter((other) => other.workspace === workspace)
      .flatMap((other) => JSON.parse(other.doubts));
    for (const from of doubts) if (!inherited.includes(from)) await carryHolds(tx, from, workspace);
  }
  return { workspace, doubts, record: isDeepStrictEqual({ ...own }, row) ? undefined : record };
}

function doubtWarning({ workspace, doubts }: Choice): string {
  const names = doubts.map((name) => JSON.stringify(name)).join(" or ");
  return (
    `This config may be the one that used workspace ${names}, but that is unclear. The tools that were held there are ` +
    `held here too, and its tokens, logins and log are not in use. To take them up, set "workspace" in the config to ` +
    `that name. To stay apart, set it to ${JSON.stringify(workspace)}.`
  );
}

/** A copy of the config with the workspace that it has had, and with a warning if that is unclear. */
export async function withWorkspace(store: Pick<Store, "tables">, config: Config, folder?: string): Promise<Config> {
  const identity = config.identity && { ...config.identity, folder };
  if (!identity || config.databaseUrl || !isAbsolute(config.workspace)) return config;
  let plan = await planWorkspace(store.tables.read, config, identity);
  if (plan.record) {
    // Planned again under the lock, since another process may have been first.
    const recording = store.tables.write(async (tx) => {
      plan = await planWorkspace(tx, config, identity);
      await plan.record?.(tx);
    });
    await recording.catch((error: unknown) => {
      // Without the write, the holds of a doubted workspace would not bind.
      if (plan.doubts.length > 0)
        throw new GatewayError("store_unavailable", `${messageOf(error)} So the workspace can't be settled.`, {
          hint: `Set "workspace" in the config to one of: ${[...plan.doubts, plan.workspace].map((name) => JSON.stringify(name)).join(", ")}.`,
        });
    });
  }
  const warnings = plan.doubts.length > 0 ? [...config.warnings, doubtWarning(plan)] : config.warnings;
  return { ...config, workspace: plan.workspace, warnings };
}

/** Opens the config's store in the workspace that it has had, and gives the config with that workspace. */
export async function openWorkspace(
  loaded: Config,
  dataDir: string,
  log: Log,
  folder?: string,
): Promise<{ store: Store; config: Config }> {
  const location = loaded.databaseUrl ? { url: loaded.databaseUrl } : dataDir;
  const open = ({ workspace }: Config) => openStore(location, workspace, loaded.queryRetentionDays, log);
  const store = await open(loaded);
  const config = await withWorkspace(store, loaded, folder).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
  for (const warning of config.warnings.slice(loaded.warnings.length)) log.warn(warning);
  if (store.workspace === config.workspace) return { store, config };
  await store.close();
  return { store: await open(config), config };
}
