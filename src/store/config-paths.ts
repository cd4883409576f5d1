/** Which config uses which workspace. A workspace is never renamed, since sealed values are bound to its name. */
import { type Kysely, sql } from "kysely";
import type { ToolHold } from "../domain/trust.js";

export interface ConfigPath {
  /** As it was given, links and all. */
  path: string;
  /** The real path that it led to. */
  file: string;
  workspace: string;
  /** JSON: the fingerprint of each server's entry, by name. */
  servers: string;
  /** JSON: the workspaces that may have been this config's, and were not adopted. */
  doubts: string;
}

export interface ConfigPathTables {
  config_paths: ConfigPath;
}

/** Any connection or transaction of a SQLite store. */
type Tables = Pick<Kysely<ConfigPathTables>, "getExecutor">;

/** The keys of a tool's metadata with which an admin may have restricted it. */
const RESTRICTING = ["active", "safety", "scopes", "sensitivity", "sunset_on", "rate_limit", "quota"];

export const readConfigPaths = async (db: Tables) =>
  (await sql<ConfigPath>`select * from config_paths order by path`.execute(db)).rows;

/** Every workspace that has been used, and whether it holds anything that an operator made. */
export async function readWorkspaces(db: Tables): Promise<Map<string, boolean>> {
  const { rows } = await sql<{ name: string; made: number }>`select name, max(made) as made from (
    select name, 0 as made from workspaces union select workspace, 0 from config_paths
    union select workspace, 1 from api_tokens union select workspace, 1 from holds union select workspace, 1 from logins
    union select workspace, 1 from sources where origin = 'api') group by name order by name`.execute(db);
  return new Map(rows.map(({ name, made }) => [name, made === 1]));
}

/** The configured servers that a workspace has tried to reach, with the key of each address. */
export async function readServersTried(db: Tables, workspace: string) {
  const { rows } = await sql<{ source: string; endpoint: string }>`select source, endpoint from instances
    where workspace = ${workspace}
    and source in (select name from sources where workspace = ${workspace} and origin = 'config')`.execute(db);
  return rows;
}

export async function writeConfigPaths(tx: Tables, removed: readonly string[], added: readonly ConfigPath[]) {
  for (const path of removed) await sql`delete from config_paths where path = ${path}`.execute(tx);
  for (const { path, file, workspace, servers, doubts } of added) {
    await sql`insert or replace into config_paths values (${sql.join([path, file, workspace, servers, doubts])})`.execute(
      tx,
    );
  }
}

/** Holds in one workspace each tool that another holds or restricts. Nothing that permits is carried over. */
export async function carryHolds(tx: Tables, from: string, to: string): Promise<void> {
  await sql`insert or ignore into holds (workspace, tool_id, hold)
    select ${to}, tool_id, hold from holds where workspace = ${from}`.execute(tx);
  await sql`insert or ignore into verdicts (workspace, source, tool_id, fingerprint, scanner, objections, seen_at)
    select ${to}, source, tool_id, fingerprint, scanner, objections, seen_at from verdicts
    where workspace = ${from} and objections is not null and released_by is null and trusted_at is null`.execute(tx);
  const hold: ToolHold = { cause: "operator", at: Date.now(), note: `An admin restricted it in workspace ${from}.` };
  await sql`insert or ignore into holds (workspace, tool_id, hold)
    select ${to}, id, ${JSON.stringify(hold)} from tools where workspace = ${from}
    and exists (select 1 from json_each(metadata) where key in (${sql.join(RESTRICTING)}))`.execute(tx);
}
