/** The event log: finds, calls and changes, and the queries with which search learns from it. */
import { type CompiledQuery, sql } from "kysely";
import type { Caller } from "../domain/caller.js";
import { auditedTenant, type FindText, UNFINISHED, type UsageEvent } from "../domain/event.js";
import { quarantineNotifications } from "../domain/notification.js";
import { stringifyJson } from "../lib/json/exact.js";
import { lockRollUps, rollUp, toEvent } from "./analytics/roll-up.js";
import { saveCallerNames } from "./caller-names.js";
import type { Database, Tables } from "./database.js";
import { enqueue } from "./outbox.js";
import { forEachBatch, inBatches, selectWhere } from "./queries.js";
import type { Schema } from "./schema.js";
import { storable } from "./text.js";

export interface EventTables {
  events: {
    id: string;
    workspace: string;
    at: number;
    kind: string;
    principal: string | null;
    tenant: string | null;
    profile: string | null;
    surface: string | null;
    source: string | null;
    tool_id: string | null;
    outcome: string;
    duration_ms: number | null;
    query_id: string | null;
    /** These two are the same as in `detail`, for their indexes. */
    script_id: string | null;
    trace_id: string | null;
    /** JSON, whose keys depend on the kind. */
    detail: string | null;
    /** JSON: a find's text, apart from the rest so that it can be erased sooner. */
    asked: string | null;
    /** 1 once it is in the roll-ups. */
    counted: number | null;
    /** JSON. */
    measures: string | null;
    /** For a tool's first call after a search: its rank there, or 0 if the search did not list it. */
    pick_rank: number | null;
  };
}

const MAX_FINDS = 50;
const MAX_CALLS = 5_000;
/** Worded as in its index. Without that, a month of searches would be read to find the calls among them. */
const IS_SUCCESSFUL_CALL = sql<boolean>`kind = 'call' and outcome = 'ok'`;

export interface PastFind extends FindText {
  id: string;
  at: number;
}

export interface PastCall {
  /** Tells one caller from another. */
  caller: string;
  toolId: string;
  at: number;
}

export type EventStore = ReturnType<typeof createEventStore>;

function toRow({ workspace, retentionDays }: Database, event: UsageEvent): Schema["events"] {
  return {
    id: event.id,
    workspace,
    at: event.at,
    kind: event.kind,
    principal: event.caller?.principal ?? null,
    tenant: auditedTenant(event) ?? null,
    profile: event.caller?.profile ?? null,
    surface: event.caller?.surface ?? null,
    source: event.source ?? null,
    tool_id: event.toolId ?? null,
    outcome: event.outcome,
    duration_ms: event.durationMs ?? null,
    query_id: event.queryId ?? null,
    script_id: typeof event.detail?.script_id === "string" ? event.detail.script_id : null,
    trace_id: typeof event.detail?.trace_id === "string" ? event.detail.trace_id : null,
    detail: event.detail ? stringifyJson(event.detail) : null,
    asked: event.asked && retentionDays > 0 ? JSON.stringify(event.asked) : null,
    // Most unfinished entries are replaced within moments, so they are counted only when figures are wanted.
    counted: event.outcome === UNFINISHED ? null : 1,
    measures: event.measures ? JSON.stringify(event.measures) : null,
    pick_rank: null,
  };
}

/** Deletes the unfinished entries that these events replace, and gives those that are already in the roll-ups. */
async function deleteUnfinished(db: Database, tx: Tables, events: readonly UsageEvent[]): Promise<UsageEvent[]> {
  const ids = events.filter((event) => event.recordedAhead).map(({ id }) => id);
  // `countUnfinishedCalls` takes this lock before it locks rows, and the other order could deadlock.
  if (ids.length > 0) await lockRollUps(db, tx);
  const counted: UsageEvent[] = [];
  for (const batch of inBatches(ids)) {
    const query = tx.deleteFrom("events").where("id", "in", batch).where("outcome", "=", UNFINISHED);
    for (const row of await query.returningAll().execute()) if (row.counted) counted.push(toEvent(row));
  }
  return counted;
}

// A batch is sent again if the answer to its commit was lost.
const insertRows = (tables: Tables, rows: Schema["events"][]) =>
  tables
    .insertInto("events")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing());

export async function insertEvents(db: Database, tx: Tables, events: readonly UsageEvent[]): Promise<void> {
  const replaced = await deleteUnfinished(db, tx, events);
  const added = new Set<string>();
  await forEachBatch(events, async (batch) => {
    const rows = batch.map((event) => toRow(db, event));
    for (const { id } of await insertRows(tx, rows).returning("id").execute()) added.add(id);
  });
  const fresh = events.filter(({ id, outcome }) => added.delete(id) && outcome !== UNFINISHED);
  await rollUp(db, tx, fresh, replaced);
  await saveCallerNames(db, tx, fresh);
  for (const notification of quarantineNotifications(fresh)) await enqueue(db, tx, notification);
}

/** The workspace's events that match, newest first. */
export const latestEvents = (db: Database, match: Partial<Schema["events"]>, since = 0) =>
  selectWhere(db.read, "events", { ...match, workspace: db.workspace })
    .where("at", ">=", since)
    .orderBy("at", "desc")
    .orderBy("id", "desc");

export function createEventStore(db: Database) {
  let insertOne: CompiledQuery | undefined;

  /** A call waits for this, so the statement is built only once. An unfinished entry replaces none, and is not counted. */
  async function insertUnfinished(tx: Tables, event: UsageEvent): Promise<void> {
    const row = toRow(db, event);
    insertOne ??= insertRows(tx, [row]).compile();
    await tx.executeQuery({ ...insertOne, parameters: Object.values(row).map(storable) });
  }

  return {
    append(events: readonly UsageEvent[]): Promise<void> {
      const [first] = events;
      const isAhead = events.length === 1 && first?.outcome === UNFINISHED && !first.recordedAhead;
      return db.write((tx) => (isAhead ? insertUnfinished(tx, first) : insertEvents(db, tx, events)), {
        locked: false,
      });
    },

    /** Tool ids by their successful calls since a time, most first, once `flushed` resolves. Empty if the store is degraded. */
    async mostUsed(tenant: string, since: number, flushed?: Promise<void>): Promise<string[]> {
      const query = selectWhere(db.read, "events", { workspace: db.workspace, tenant })
        .where(IS_SUCCESSFUL_CALL)
        .select("tool_id")
        .where("at", ">=", since)
        .groupBy("tool_id")
        .orderBy((eb) => eb.fn.countAll(), "desc")
        .orderBy("tool_id");
      const read = () => Promise.resolve(flushed).then(() => query.execute());
      const rows = await db.health.bestEffort(db.health.promptly(read));
      return rows?.flatMap((row) => row.tool_id ?? []) ?? [];
    },

    /** The caller's latest finds that still have their text, newest first. One named by id may be from any surface. */
    async finds({ tenant, principal, surface }: Caller, since: number, id?: string): Promise<PastFind[]> {
      const rows = await latestEvents(db, { tenant, principal, ...(id === undefined ? { surface } : { id }) }, since)
        .select(["id", "at", "asked"])
        .where("asked", "is not", null)
        .limit(MAX_FINDS)
        .execute();
      return rows.flatMap(({ id, at, asked }) => (asked ? { id, at, ...(JSON.parse(asked) as FindText) } : []));
    },

    /** The latest successful calls, oldest first. */
    async calls(tenant: string, since: number): Promise<PastCall[]> {
      const rows = await latestEvents(db, { tenant }, since)
        .where(IS_SUCCESSFUL_CALL)
        .select(["principal", "surface", "tool_id", "at"])
        .limit(MAX_CALLS)
        .execute();
      return rows
        .reverse()
        .flatMap(({ principal, surface, tool_id: toolId, at }) =>
          toolId ? { caller: `${surface} ${principal}`, toolId, at } : [],
        );
    },
  };
}
