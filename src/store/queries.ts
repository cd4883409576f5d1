/** The shapes of query that recur throughout the store. */
import {
  type ColumnNode,
  type DeleteQueryBuilder,
  type DeleteResult,
  type Kysely,
  type ReferenceNode,
  type SelectQueryBuilder,
  sql,
  type UpdateQueryBuilder,
  type UpdateResult,
} from "kysely";
import { createPacer } from "../lib/async.js";
import type { Database, Tables } from "./database.js";
import type { Schema } from "./schema.js";

type Table = keyof Schema;
type Columns<Name extends Table> = Partial<Schema[Name]>;
type Row = Record<string, unknown>;

/** Rows to a statement, which keeps bound parameters far below either database's limit. */
const BATCH_SIZE = 128;

/** Kysely can't check a query whose table is a type parameter, so these functions' signatures do the checking. */
const untyped = (tables: Tables) => tables as unknown as Kysely<Record<string, Row>>;

/** Batch sizes are powers of two, because each size is a statement to prepare, and a long one holds much native memory. */
export function* inBatches<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0, size = BATCH_SIZE; start < items.length; start += size) {
    while (start + size > items.length) size /= 2;
    yield items.slice(start, start + size);
  }
}

/** SQLite's driver is synchronous, so a long run of statements would otherwise stall every call. */
export async function forEachBatch<T>(items: readonly T[], run: (batch: T[]) => Promise<unknown>): Promise<void> {
  const pace = createPacer();
  for (const batch of inBatches(items)) {
    await pace();
    await run(batch);
  }
}

/** Repeats the first of a few keys until they fill a batch, since seven would otherwise take three statements. */
function asOneBatch<Key>(keys: readonly Key[]): readonly Key[] {
  if (keys.length === 0 || keys.length > BATCH_SIZE) return keys;
  return keys.concat(Array(2 ** Math.ceil(Math.log2(keys.length)) - keys.length).fill(keys[0]));
}

/** Runs a query for each batch of keys, and joins the rows. */
export async function selectIn<Key, Row>(
  keys: readonly Key[],
  query: (batch: Key[]) => { execute(): Promise<Row[]> },
): Promise<Row[]> {
  const pages: Row[][] = [];
  await forEachBatch(asOneBatch(keys), async (batch) => pages.push(await query(batch).execute()));
  return pages.flat();
}

/**
 * For a query of thousands of rows, in any order, whose columns are selected by name and hold no bytes. libsql takes a
 * microsecond to hand over each value, so SQLite joins them all into one JSON text, which is twice as fast.
 */
export async function selectMany<Db, From extends keyof Db, Found>(
  db: Pick<Database, "read" | "postgres">,
  query: SelectQueryBuilder<Db, From, Found>,
): Promise<Found[]> {
  if (db.postgres) return query.execute() as Promise<Found[]>;
  const columns = (query.toOperationNode().selections ?? []).map(
    ({ selection }) => ((selection as ReferenceNode).column as ColumnNode).column.name,
  );
  const joined = sql<{
    all: string;
  }>`select json_group_array(json_array(${sql.join(columns.map(sql.ref))})) as "all" from ${query}`;
  const { rows } = await joined.execute(db.read);
  return (JSON.parse(rows[0]?.all ?? "[]") as unknown[][]).map((values) => {
    const row: Row = {};
    for (let at = 0; at < columns.length; at++) row[columns[at] as string] = values[at];
    return row as Found;
  });
}

/** A column whose value is undefined sets no condition. */
export function selectWhere<Name extends Table>(tables: Tables, table: Name, match: Columns<Name>) {
  const query = untyped(tables).selectFrom(table as string);
  return query.where((eb) => eb.and(match as Row)) as unknown as SelectQueryBuilder<Schema, Name, Record<never, never>>;
}

/** Kysely skips a condition whose value is undefined, which in a write would reach every row. */
function complete(match: object): Row {
  if (Object.values(match).includes(undefined)) throw new TypeError("A condition of a write has no value.");
  return match as Row;
}

export function updateWhere<Name extends Table>(tx: Tables, table: Name, match: Columns<Name>, values: Columns<Name>) {
  const query = untyped(tx)
    .updateTable(table as string)
    .set(values as Row);
  return query.where((eb) => eb.and(complete(match))) as unknown as UpdateQueryBuilder<
    Schema,
    Name,
    Name,
    UpdateResult
  >;
}

export function deleteWhere<Name extends Table>(tx: Tables, table: Name, match: Columns<Name>) {
  const query = untyped(tx).deleteFrom(table as string);
  return query.where((eb) => eb.and(complete(match))) as unknown as DeleteQueryBuilder<Schema, Name, DeleteResult>;
}

/** Inserts rows in batches. Where a row with the same `key` exists, only the `replaced` columns are set. */
export async function upsertRows<Name extends Table>(
  tx: Tables,
  table: Name,
  rows: readonly Columns<Name>[],
  key: readonly (keyof Schema[Name] & string)[] = [],
  replaced: readonly (keyof Schema[Name] & string)[] = [],
): Promise<void> {
  const updates = Object.fromEntries(replaced.map((column) => [column, sql.ref(`excluded.${column}`)]));
  await forEachBatch(rows as readonly Row[], (batch) =>
    untyped(tx)
      .insertInto(table as string)
      .values(batch)
      .onConflict((conflict) => (key.length > 0 ? conflict.columns(key).doUpdateSet(updates) : conflict.doNothing()))
      .execute(),
  );
}

/** Inserts the rows that conflict with none that exists. */
export const insertNew = <Name extends Table>(tx: Tables, table: Name, rows: readonly Columns<Name>[]) =>
  upsertRows(tx, table, rows);

/** Inserts one row, or sets `values` in the row that has this unique key. */
export function upsert<Name extends Table>(
  tx: Tables,
  table: Name,
  key: Columns<Name>,
  values: Columns<Name>,
  onlyIfNew: Columns<Name> = {},
): Promise<void> {
  const names = (columns: Columns<Name>) => Object.keys(columns) as (keyof Schema[Name] & string)[];
  return upsertRows(tx, table, [{ ...key, ...values, ...onlyIfNew }], names(key), names(values));
}
