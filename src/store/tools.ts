/** Each source's tools with their history, and the definitions that all workspaces share by fingerprint. */

import { isDeepStrictEqual } from "node:util";
import { newEventId, type UsageEvent } from "../domain/event.js";
import { toolId } from "../domain/ids.js";
import type { ListedTool, Listing, ListingDiff, ToolRecord } from "../domain/listing.js";
import type { ToolMetadata } from "../domain/metadata.js";
import type { ToolDefinition } from "../domain/tool.js";
import { thenPause } from "../lib/async.js";
import { GatewayError } from "../lib/errors.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Database, Tables } from "./database.js";
import { insertEvents } from "./events.js";
import { forEachBatch, inBatches, insertNew, selectIn, selectMany, selectWhere, upsertRows } from "./queries.js";
import type { Schema } from "./schema.js";

export interface ToolTables {
  definitions: { fingerprint: string; body: string };
  tools: {
    workspace: string;
    id: string;
    source: string;
    name: string;
    /** The definition last seen in any listing, and its place in `tool_versions`. */
    fingerprint: string;
    version: number;
    /** JSON in the shape of `ToolMetadata`. The config's overrides go on top. */
    metadata: string | null;
    changed_at: number;
    removed_at: number | null;
    /** 1 if its definition came through the API. Such rows are their server's listing. */
    registered: number | null;
    external_id: string | null;
  };
  tool_versions: {
    workspace: string;
    tool_id: string;
    version: number;
    fingerprint: string;
    seen_at: number;
    metadata: string | null;
    /** Null for a change that the source made. */
    author: string | null;
    /** 1 if it is from before its server's name was registered afresh. */
    inherited: number | null;
  };
}

/** By source, then by tool id. */
export async function readToolRecords(db: Database, sources: readonly string[]) {
  const found = new Map(sources.map((source) => [source, new Map<string, ToolRecord>()]));
  for (const batch of inBatches(sources)) {
    const query = db.read
      .selectFrom("tools")
      .leftJoin("questions", (join) =>
        join
          .onRef("questions.workspace", "=", "tools.workspace")
          .onRef("questions.fingerprint", "=", "tools.fingerprint"),
      )
      .select(["source", "id", "changed_at", "version", "external_id", "metadata", "questions", "tools.fingerprint"])
      .where("tools.workspace", "=", db.workspace)
      .where("source", "in", batch);
    const rows = await selectMany(db, query);
    for (const { source, id, changed_at, version, external_id, metadata, questions, fingerprint } of rows) {
      found.get(source)?.set(id, {
        changedAt: changed_at,
        version,
        externalId: external_id ?? undefined,
        metadata: metadata ? (parseJson(metadata) as ToolMetadata) : undefined,
        questions: questions ? { [fingerprint]: JSON.parse(questions) as string[] } : undefined,
        trust: undefined,
      });
    }
  }
  return found;
}

/** The definition that each of a source's tools last had, by id. */
export async function readFingerprints(db: Database, tx: Tables, source: string): Promise<Map<string, string>> {
  const query = selectWhere(tx, "tools", { workspace: db.workspace, source }).select(["id", "fingerprint"]);
  const rows = await thenPause(() => query.execute());
  return new Map(rows.map(({ id, fingerprint }) => [id, fingerprint]));
}

/** Also adds each row to its tool's history, unless that has the version. */
export async function upsertTools(tx: Tables, rows: Schema["tools"][], at: number, author?: string): Promise<void> {
  const replaced = [
    "fingerprint",
    "version",
    "changed_at",
    "removed_at",
    "metadata",
    "registered",
    "external_id",
  ] as const;
  await upsertRows(tx, "tools", rows, ["workspace", "id"], replaced);
  const seen = { seen_at: at, author: author ?? null };
  const versions = rows.map(({ workspace, id, version, fingerprint, metadata }) => ({
    workspace,
    tool_id: id,
    version,
    fingerprint,
    metadata,
    ...seen,
  }));
  await insertNew(tx, "tool_versions", versions);
}

/** By tool id: the metadata that a listed tool takes over from a registered one, and the restrictions that it came from. */
export type InheritedMetadata = Map<string, { terms: JsonObject; metadata: ToolMetadata }>;

/** By tool id, what admins have restricted of the tools that were registered under a source's name. */
export async function readInheritedRestrictions({ workspace }: Database, tables: Tables, source: string) {
  const rows = await tables
    .selectFrom("tools")
    .innerJoin("restrictions as r", (join) =>
      join.onRef("r.workspace", "=", "tools.workspace").onRef("r.id", "=", "tools.id"),
    )
    .select(["r.id", "terms"])
    .where((eb) => eb.and({ "tools.workspace": workspace, "tools.source": source, "r.source": source, kind: "tool" }))
    .where("registered", "is not", null)
    .execute();
  return new Map(rows.map(({ id, terms }) => [id, parseJson(terms) as JsonObject]));
}

/** Brings a source's tools, their history and the event log in line with a listing. A removed tool keeps its row. */
export async function updateTools(
  db: Database,
  tx: Tables,
  source: string,
  listing: Listing,
  inherited: InheritedMetadata,
): Promise<ListingDiff> {
  const at = listing.listedAt;
  const known = await thenPause(() =>
    selectWhere(tx, "tools", { workspace: db.workspace, source }).selectAll().execute(),
  );
  const unseen = new Map(known.map((row) => [row.id, row]));
  const diff: ListingDiff = { added: [], changed: [], removed: [] };
  const rows: Schema["tools"][] = [];
  const events: UsageEvent[] = [];

  function note(outcome: keyof ListingDiff, row: Schema["tools"]): void {
    diff[outcome].push(row.id);
    rows.push(row);
    const detail = { version: row.version };
    events.push({ id: newEventId(), at, kind: "change", source, toolId: row.id, outcome, detail });
  }

  const wereRegistered = known.some((row) => row.registered !== null);
  const restrictions = wereRegistered ? await readInheritedRestrictions(db, tx, source) : undefined;
  function inherit(id: string): string | null {
    const { terms, metadata = {} } = inherited.get(id) ?? {};
    if (!isDeepStrictEqual(terms, restrictions?.get(id))) {
      throw new GatewayError("conflict", `An admin restricted ${id} during the sync.`, { hint: "Sync again." });
    }
    return Object.keys(metadata).length > 0 ? stringifyJson(metadata) : null;
  }

  for (const { definition, fingerprint } of listing.tools) {
    const id = toolId(source, definition.name);
    const before = unseen.get(id);
    unseen.delete(id);
    if (before?.fingerprint === fingerprint && before.registered === null) {
      if (before.removed_at !== null) note("added", { ...before, removed_at: null });
      continue;
    }
    note(before?.removed_at === null ? "changed" : "added", {
      workspace: db.workspace,
      id,
      source,
      name: definition.name,
      fingerprint,
      version: (before?.version ?? 0) + 1,
      metadata: before?.registered ? inherit(id) : (before?.metadata ?? null),
      registered: null,
      external_id: null,
      changed_at: at,
      removed_at: null,
    });
  }
  for (const row of unseen.values()) {
    // A registered tool was never this listing's. It returns when the config stops shadowing its server.
    if (row.removed_at === null && row.registered === null) note("removed", { ...row, removed_at: at });
  }

  await upsertTools(tx, rows, at);
  await insertEvents(db, tx, events);
  return diff;
}

export async function insertDefinitions(tx: Tables, tools: readonly ListedTool[]): Promise<void> {
  const toRow = ({ fingerprint, definition }: ListedTool) => ({ fingerprint, body: stringifyJson(definition) });
  await forEachBatch(tools, (batch) => insertNew(tx, "definitions", batch.map(toRow)));
}

/** By fingerprint. */
export async function readDefinitions(tables: Tables, fingerprints: readonly string[]) {
  const query = tables.selectFrom("definitions").selectAll();
  const rows = await selectIn(fingerprints, (batch) => query.where("fingerprint", "in", batch));
  return new Map(rows.map(({ fingerprint, body }) => [fingerprint, parseJson(body) as ToolDefinition]));
}
