/** Counts a stretch that is shorter than any roll-up from its events, as the roll-ups counted them. */

import { sql } from "kysely";
import type { Counts } from "../../domain/analytics/counts.js";
import { periodEnd, startsWithin } from "../../domain/analytics/periods.js";
import type { UsageEvent } from "../../domain/event.js";
import { createPacer } from "../../lib/async.js";
import { getOrAdd } from "../../lib/collections.js";
import type { Database } from "../database.js";
import { selectWhere } from "../queries.js";
import type { Schema } from "../schema.js";
import { asSubject, groupEvents, isCounted, toEvent } from "./roll-up.js";
import type { SearchRange } from "./searches.js";
import { callerKey } from "./tables.js";

/** To read more than this would take too long. */
const MAX_EVENTS = 50_000;

/** Named as in the roll-ups. `server` and `tool` are empty for events that have none. */
export interface Recounted {
  hour: number;
  caller: string;
  server: string;
  tool: string;
  counts: Counts;
}

const PACKED = ["kind", "outcome", "principal", "tenant", "source", "tool_id", "measures", "pick_rank"] as const;
type Packed<Columns extends readonly (keyof Row)[]> = { [At in keyof Columns]: Row[Columns[At]] };
type Row = Schema["events"];

/**
 * Reads only what is counted, and most of that as one JSON value, since the driver's cost is by the column. The duration
 * stays apart, as SQLite's JSON would round it.
 */
async function readCounted(db: Database, range: SearchRange) {
  const pack = sql.raw(`${db.postgres ? "json_build_array" : "json_array"}(${PACKED.join()})`);
  const rows = await eventsWithin(db, range)
    .select([sql<string>`cast(${pack} as text)`.as("packed"), "duration_ms"])
    .select(sql<string | null>`case when detail like '%"denied"%' then detail end`.as("detail"))
    .execute();
  const picks = new Map<UsageEvent, number | undefined>();
  const events = rows.map(({ packed, duration_ms, detail }) => {
    const [kind, outcome, principal, tenant, source, tool_id, measures, rank] = JSON.parse(packed) as Packed<
      typeof PACKED
    >;
    const event = toEvent({
      id: "",
      at: range.from,
      surface: null,
      query_id: null,
      kind,
      outcome,
      principal,
      tenant,
      source,
      tool_id,
      measures,
      duration_ms,
      detail,
    });
    if (rank !== null) picks.set(event, rank || undefined);
    return event;
  });
  return groupEvents(events.filter(isCounted), picks);
}

const eventsWithin = (db: Database, { who, from, to }: SearchRange) =>
  selectWhere(db.read, "events", { workspace: db.workspace, ...who })
    .where("at", ">=", from)
    .where("at", "<", to);

/** Undefined if there are too many events. It reads an hour at a time, and lets other work in between. */
export async function recount(db: Database, range: SearchRange): Promise<Recounted[] | undefined> {
  if (await eventsWithin(db, range).select("at").limit(1).offset(MAX_EVENTS).executeTakeFirst()) return undefined;
  const subjects = new Map<string, string>();
  const subject = (text = "") => getOrAdd(subjects, text, asSubject);
  const pace = createPacer();
  const recounted: Recounted[] = [];
  for (const start of startsWithin("hour", range.from, range.to)) {
    const [from, to] = [Math.max(start, range.from), Math.min(periodEnd("hour", start), range.to)];
    for (const { hour, caller, server, toolId, counts } of await readCounted(db, { ...range, from, to })) {
      recounted.push({ hour, caller: callerKey(caller), server: subject(server), tool: subject(toolId), counts });
    }
    await pace();
  }
  return recounted;
}
