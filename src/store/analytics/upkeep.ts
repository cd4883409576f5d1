import { firstHourKept, periodOf, SPANS, startOf } from "../../domain/analytics/periods.js";
import type { Caller } from "../../domain/caller.js";
import type { UsageEvent } from "../../domain/event.js";
import type { JsonObject } from "../../lib/json/values.js";
import { DAY_MS } from "../../lib/time.js";
import type { Database, Tables } from "../database.js";
import type { Schema } from "../schema.js";
import { rollUp } from "./roll-up.js";

const EVENTS_AT_ONCE = 256;

export function toEvent(row: Schema["events"]): UsageEvent {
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
    detail: JSON.parse(row.detail ?? "{}") as JsonObject,
  };
}

/** Rolls up some of the unfinished calls and of the events that an earlier release stored, oldest first. Says whether more may remain. */
export async function backfill(db: Database): Promise<boolean> {
  const uncounted = (tables: Tables) =>
    tables.selectFrom("events").where("workspace", "=", db.workspace).where("counted", "is", null).orderBy("at");
  if (!(await uncounted(db.read).select("id").limit(1).executeTakeFirst())) return false;
  return db.write(
    async (tx) => {
      await db.postgres?.takeRollUpTurn(tx, db.workspace);
      const oldest = uncounted(tx).select("id").limit(EVENTS_AT_ONCE);
      const rows = await tx
        .updateTable("events")
        .set({ counted: 1 })
        .where("id", "in", oldest)
        .returningAll()
        .execute();
      await rollUp(db, tx, rows.map(toEvent));
      // A busy gateway always has another unfinished call, so only a full batch asks for more.
      return rows.length === EVENTS_AT_ONCE;
    },
    { inTurn: false },
  );
}

/** By whole months, since a report may take days away from a month. */
export async function pruneRollUps(tx: Tables, workspace: string, retentionDays: number): Promise<void> {
  const firstMonth = startOf("month", Math.max(0, Date.now() - retentionDays * DAY_MS));
  for (const span of SPANS) {
    const first = span === "hour" ? Math.max(firstMonth, firstHourKept()) : firstMonth;
    await tx
      .deleteFrom("roll_ups")
      .where("workspace", "=", workspace)
      .where("period", ">=", periodOf(span, 0))
      .where("period", "<", periodOf(span, first))
      .execute();
  }
}
