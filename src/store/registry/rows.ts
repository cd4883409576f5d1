/** Reads the registry's rows, many at a time. */
import type { ToolMetadata } from "../../domain/metadata.js";
import type { ToolDefinition } from "../../domain/tool.js";
import { parseJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { type Database, inBatches, type Tables } from "../database.js";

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

export const metadataIn = (json: string | null) => (json ? (parseJson(json) as ToolMetadata) : {});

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
        metadata: metadataIn(row.metadata),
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
  const found = new Map<string, StoredSource>();
  for (const batch of inBatches(names)) {
    const rows = await tables
      .selectFrom("sources")
      .select(["name", "origin", "entry"])
      .where("workspace", "=", workspace)
      .where("name", "in", batch)
      .execute();
    for (const { name, origin, entry } of rows) {
      found.set(name, { origin, entry: entry ? (parseJson(entry) as JsonObject) : undefined });
    }
  }
  return found;
}
