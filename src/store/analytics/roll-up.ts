/** Adds events to the roll-ups, in the transaction that stores them. */

import { addCount, addCounts, COUNTED_KINDS, type Counts, countEvent } from "../../domain/analytics/counts.js";
import { firstHourKept, periodKey, periodStart, SPANS } from "../../domain/analytics/periods.js";
import type { Caller } from "../../domain/caller.js";
import { type Measures, UNFINISHED, type UsageEvent } from "../../domain/event.js";
import { groupBy } from "../../lib/collections.js";
import type { JsonObject } from "../../lib/json/values.js";
import { DAY_MS } from "../../lib/time.js";
import type { Database, Tables } from "../database.js";
import { deleteWhere, inBatches, selectWhere } from "../queries.js";
import type { Schema } from "../schema.js";
import { asKey } from "../text.js";
import { recordPicks, searchesBefore } from "./picks.js";
import { addRows, callerKey, type Row } from "./tables.js";

type CallersEvent = UsageEvent & { caller: Caller };
/** The calls that were picks, each with its rank if its search listed it. */
type Picks = ReadonlyMap<UsageEvent, number | undefined>;

/** The counts of one caller's events with one tool in one hour. */
export interface Group {
  hour: number;
  caller: Caller;
  server: string | undefined;
  toolId: string | undefined;
  counts: Counts;
}

function getOrCreate<Key, Value>(map: Map<Key, Value>, key: Key, create: (key: Key) => Value): Value {
  return map.get(key) ?? (map.set(key, create(key)).get(key) as Value);
}

/** Most of a batch is alike, so each event is counted once, and only its group is spread over the rows. */
export function groupEvents(events: readonly CallersEvent[], picks: Picks): Group[] {
  const groups = new Map<string, Group>();
  for (const event of events) {
    const { caller } = event;
    // Its caller was told that there is no such tool, and their figures must not say otherwise.
    const { source: server, toolId } = event.detail?.denied ? ({} as Partial<UsageEvent>) : event;
    const hour = periodStart("hour", event.at);
    const key = `${hour} ${toolId} ${caller.tenant.length} ${caller.tenant}${caller.principal}\0${server}`;
    const group = groups.get(key) ?? { hour, caller, server, toolId, counts: new Map() };
    groups.set(key, group);
    countEvent(group.counts, event);
    if (picks.has(event)) addCount(group.counts, picks.get(event) ? `rank:${picks.get(event)}` : "unlisted");
  }
  return [...groups.values()];
}

/** The periods that an hour is in. */
function periodsOf(hour: number): string[] {
  return SPANS.filter((one) => one !== "hour" || hour >= firstHourKept()).map((one) => periodKey(one, hour));
}

export const asSubject = (text = "") => asKey(Buffer.from(text).toString());

function toRows(groups: readonly Group[]): Row[] {
  const byCaller = new Map<string, Map<string, Map<string, Row>>>();
  const hours = new Map<number, string[]>();
  for (const group of groups) {
    const server = asSubject(group.server);
    const subjects: [Row["kind"], string][] = [["all", ""]];
    if (server) subjects.push(["server", server]);
    if (group.toolId) subjects.push(["tool", asSubject(group.toolId)]);
    const counts = [...group.counts];
    for (const caller of ["", callerKey(group.caller)]) {
      const bySubject = getOrCreate(byCaller, caller, () => new Map<string, Map<string, Row>>());
      for (const [kind, subject] of subjects) {
        const periods = getOrCreate(bySubject, `${kind} ${subject}`, () => new Map<string, Row>());
        for (const period of getOrCreate(hours, group.hour, periodsOf)) {
          const create = () => ({ period, kind, caller, subject, server: subject && server, counts: new Map() });
          addCounts(getOrCreate(periods, period, create).counts, counts);
        }
      }
    }
  }
  return [...byCaller.values()].flatMap((bySubject) =>
    [...bySubject.values()].flatMap((periods) => [...periods.values()]),
  );
}

export const isCounted = (event: UsageEvent): event is CallersEvent => !!event.caller && COUNTED_KINDS.has(event.kind);

async function storeRanks(tx: Tables, picks: Picks): Promise<void> {
  for (const [rank, calls] of groupBy([...picks], ([, rank = 0]) => rank)) {
    for (const ids of inBatches(calls.map(([{ id }]) => id)))
      await tx.updateTable("events").set({ pick_rank: rank }).where("id", "in", ids).execute();
  }
}

/** Adds events that are stored and have never been counted, and subtracts the counted entries that they replace. */
export async function rollUp(
  db: Database,
  tx: Tables,
  stored: readonly UsageEvent[],
  replaced: readonly UsageEvent[] = [],
): Promise<void> {
  const events = stored.filter(isCounted);
  if (events.length === 0) return;
  // A pick can't be taken back, so a call makes one only when it ends.
  const ended = events.filter(({ outcome }) => outcome !== UNFINISHED);
  const trails = await searchesBefore(db, tx, ended);
  await lockRollUps(db, tx);
  const picks = await recordPicks(db, tx, trails);
  await storeRanks(tx, picks);
  const subtracted = groupEvents(replaced.filter(isCounted), picks).map((group) => ({
    ...group,
    counts: addCounts(new Map(), group.counts, -1),
  }));
  await addRows(db, tx, toRows([...groupEvents(events, picks), ...subtracted]));
}

/** The roll-ups have a lock apart from the workspace's, so that no sync holds up the events. */
export const lockRollUps = (db: Database, tx: Tables) => db.postgres?.lock(tx, `roll-ups ${db.workspace}`);

type CountedColumn =
  | "id"
  | "at"
  | "kind"
  | "outcome"
  | "principal"
  | "tenant"
  | "surface"
  | "source"
  | "tool_id"
  | "duration_ms"
  | "query_id"
  | "detail"
  | "measures";

export function toEvent(row: Pick<Schema["events"], CountedColumn>): UsageEvent {
  const { id, at, outcome, principal, tenant, surface } = row;
  return {
    id,
    at,
    outcome,
    kind: row.kind as UsageEvent["kind"],
    caller: principal === null ? undefined : ({ principal, tenant: tenant ?? "default", surface } as Caller),
    source: row.source ?? undefined,
    toolId: row.tool_id ?? undefined,
    durationMs: row.duration_ms ?? undefined,
    queryId: row.query_id ?? undefined,
    detail: row.detail ? (JSON.parse(row.detail) as JsonObject) : {},
    measures: row.measures ? (JSON.parse(row.measures) as Measures) : undefined,
  };
}

/** Counts the calls that are still unfinished, so that a killed gateway's calls show in the figures. Best-effort. */
export async function countUnfinishedCalls(db: Database): Promise<void> {
  const uncounted = (tables: Tables) =>
    selectWhere(tables, "events", { workspace: db.workspace }).select("id").where("counted", "is", null);
  const count = async (tx: Tables) => {
    await lockRollUps(db, tx);
    const marked = tx.updateTable("events").set({ counted: 1 }).where("id", "in", uncounted(tx));
    await rollUp(db, tx, (await marked.returningAll().execute()).map(toEvent));
  };
  const first = uncounted(db.read).limit(1).executeTakeFirst();
  await db.health.bestEffort(first.then((row) => row && db.write(count, { locked: false })));
}

/** By whole months, since a report may take days away from a month. */
export async function pruneRollUps(tx: Tables, workspace: string, retentionDays: number): Promise<void> {
  const firstMonth = periodStart("month", Math.max(0, Date.now() - retentionDays * DAY_MS));
  for (const span of SPANS) {
    const first = span === "hour" ? Math.max(firstMonth, firstHourKept()) : firstMonth;
    await deleteWhere(tx, "roll_ups", { workspace })
      .where("period", ">=", periodKey(span, 0))
      .where("period", "<", periodKey(span, first))
      .execute();
  }
}
