/** Reads registered tools and servers, and each tool's history of versions. */
import { type ListedTool, type Listing, ONLY_TOOLS, type ToolRecord } from "../../domain/listing.js";
import type { ToolMetadata } from "../../domain/metadata.js";
import type { ToolDefinition } from "../../domain/tool.js";
import { parseJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { Database, Tables } from "../database.js";
import { inBatches, selectIn, selectWhere, updateWhere } from "../queries.js";
import { toListedTool } from "../shared-definitions.js";

/** What a version of a tool consists of. */
export interface ToolContent {
  definition: ToolDefinition;
  metadata: ToolMetadata;
  externalId?: string;
}

export interface StoredTool extends ToolContent {
  server: string;
  fingerprint: string;
  version: number;
  changedAt: number;
  /** Its definition came through the API, and not from its server. */
  registered: boolean;
  /** False once its server has dropped it. */
  listed: boolean;
}

export interface StoredSource {
  origin: "config" | "api";
  entry: JsonObject | undefined;
}

const parseMetadata = (json: string | null) => (json ? (parseJson(json) as ToolMetadata) : {});

/** By id. */
export async function readTools({ read, workspace }: Database, ids: readonly string[]) {
  const found = new Map<string, StoredTool>();
  for (const batch of inBatches(ids)) {
    const rows = await read
      .selectFrom("tools")
      .innerJoin("definitions", "definitions.fingerprint", "tools.fingerprint")
      .selectAll("tools")
      .select("body")
      .where("workspace", "=", workspace)
      .where("id", "in", batch)
      .execute();
    for (const row of rows) {
      found.set(row.id, {
        server: row.source,
        definition: parseJson(row.body) as ToolDefinition,
        metadata: parseMetadata(row.metadata),
        externalId: row.external_id ?? undefined,
        fingerprint: row.fingerprint,
        version: row.version,
        changedAt: row.changed_at,
        registered: row.registered !== null,
        listed: row.removed_at === null,
      });
    }
  }
  return found;
}

/** By name. */
export async function readSources({ workspace }: Database, tables: Tables, names: readonly string[]) {
  const query = selectWhere(tables, "sources", { workspace }).select(["name", "origin", "entry"]);
  const found = new Map<string, StoredSource>();
  for (const { name, origin, entry } of await selectIn(names, (batch) => query.where("name", "in", batch))) {
    found.set(name, { origin, entry: entry ? (parseJson(entry) as JsonObject) : undefined });
  }
  return found;
}

/** By server. */
export type RegisteredListings = Map<string, { listing: Listing; records: Map<string, ToolRecord> }>;

/** In order of name, whatever the database's collation. */
export function registeredListing(tools: readonly ListedTool[]): Listing {
  const sorted = tools.toSorted((a, b) => (a.definition.name < b.definition.name ? -1 : 1));
  return { ...ONLY_TOOLS, tools: sorted, listedAt: Date.now() };
}

/** The registered tools of one batch of servers, as each server's listing. */
export async function readRegisteredListings({ read, workspace }: Database, sources: readonly string[]) {
  const rows = await read
    .selectFrom("tools")
    .innerJoin("definitions", "definitions.fingerprint", "tools.fingerprint")
    .select(["source", "definitions.fingerprint", "body"])
    .where("workspace", "=", workspace)
    .where("source", "in", sources)
    .where("registered", "is not", null)
    .where("removed_at", "is", null)
    .execute();
  const bySource = new Map<string, ListedTool[]>(sources.map((name) => [name, []]));
  for (const row of rows) bySource.get(row.source)?.push(toListedTool(row));
  return new Map([...bySource].map(([name, tools]) => [name, registeredListing(tools)]));
}

/** For names that are being registered afresh: marks the versions that their tools have so far as inherited. */
export async function markInherited({ workspace }: Database, tx: Tables, sources: readonly string[]): Promise<void> {
  for (const batch of inBatches(sources)) {
    const ids = selectWhere(tx, "tools", { workspace }).select("id").where("source", "in", batch);
    await updateWhere(tx, "tool_versions", { workspace }, { inherited: 1 }).where("tool_id", "in", ids).execute();
  }
}

/** A version is `inherited` if it is from before its server's present registration. */
export interface VersionScope {
  /** Leaves those out, except the latest version, which is still on offer. */
  withoutInherited?: boolean;
}

/** Oldest first. */
export async function readVersions({ read, workspace }: Database, toolId: string, { withoutInherited }: VersionScope) {
  const all = selectWhere(read, "tool_versions", { workspace, tool_id: toolId });
  const latest = all.select("version").orderBy("version", "desc").limit(1);
  const versions = withoutInherited ? all.where((eb) => eb("inherited", "is", null).or("version", "=", latest)) : all;
  const rows = await versions
    .innerJoin("definitions", "definitions.fingerprint", "tool_versions.fingerprint")
    .select(["version", "seen_at", "author", "metadata", "inherited", "definitions.fingerprint", "body"])
    .orderBy("version")
    .execute();
  return rows.map(({ version, seen_at, author, metadata, inherited, fingerprint, body }) => ({
    version,
    at: seen_at,
    author: author ?? undefined,
    inherited: inherited === 1,
    fingerprint,
    definition: parseJson(body) as ToolDefinition,
    metadata: parseMetadata(metadata),
  }));
}
