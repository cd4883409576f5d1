/** Adds to the stored roll-ups. Rows travel as one JSON value, since binding each of their columns cost the most. */

import { sql } from "kysely";
import { addAll, type Counts, SORT_KEYS, sortKeysOf, sumOf } from "../../domain/analytics/counts.js";
import type { Database, Tables } from "../database.js";
import { type AnalyticsTables, countsIn, storedCounts } from "./tables.js";

const ROWS_AT_ONCE = 2_000;
const KEY = ["period", "kind", "caller", "subject"] as const;
const NUMBERS = ["events", ...SORT_KEYS];

/** Its text is well formed and has no NUL, or PostgreSQL would refuse the JSON. */
export type Row = Pick<AnalyticsTables["roll_ups"], (typeof KEY)[number] | "server"> & { counts: Counts };

const itemAt = (place: number) => `(given.value ->> ${place})`;
const IS_WANTED = sql.raw(KEY.map((column, place) => `${column} = ${itemAt(place)}`).join(" and "));
const TEXTS = [...KEY, "server", "counts"];
const COLUMNS = sql.raw([...TEXTS, ...NUMBERS].join());
const VALUES = sql.raw(
  [
    ...TEXTS.map((_, at) => itemAt(at)),
    ...NUMBERS.map((_, at) => `cast(${itemAt(TEXTS.length + at)} as bigint)`),
  ].join(),
);
const REPLACED = sql.raw(["counts", ...NUMBERS].map((column) => `${column} = excluded.${column}`).join());

function valuesOf({ period, kind, caller, subject, server, counts }: Row) {
  const keys = sortKeysOf(counts);
  const numbers = [sumOf(counts, "events"), ...SORT_KEYS.map((key) => keys[key])];
  return [period, kind, caller, subject, server, storedCounts(counts), ...numbers];
}

export async function addRows({ workspace, postgres }: Database, tx: Tables, all: readonly Row[]): Promise<void> {
  const each = (items: unknown[]) =>
    sql`${sql.raw(postgres ? "jsonb_array_elements" : "json_each")}(${JSON.stringify(items)}) as given`;

  for (let start = 0; start < all.length; start += ROWS_AT_ONCE) {
    const rows = all.slice(start, start + ROWS_AT_ONCE);
    const keys = rows.map(({ period, kind, caller, subject }, at) => [period, kind, caller, subject, at]);
    // As a subquery it is a look-up by key, whatever the planner believes of a table that has just grown.
    const stored = await sql<{ at: string | number; counts: string }>`
      with found as materialized (
        select ${sql.raw(itemAt(KEY.length))} as at,
          (select counts from roll_ups where workspace = ${workspace} and ${IS_WANTED}) as counts
        from ${each(keys)})
      select * from found where counts is not null`.execute(tx);
    for (const { at, counts } of stored.rows) addAll((rows[Number(at)] as Row).counts, countsIn(counts));

    // Without a "where", SQLite would take "on" for part of a join.
    await sql`insert into roll_ups (workspace, ${COLUMNS})
      select ${workspace}, ${VALUES} from ${each(rows.map(valuesOf))} where true
      on conflict (workspace, ${sql.raw(KEY.join())}) do update set ${REPLACED}`.execute(tx);
  }
}
