/** Copies a SQLite file that can't be opened for writing into memory, so that finds and calls can go on. */
import { pathToFileURL } from "node:url";
import { type Kysely, sql } from "kysely";
import { migrate, readVersion } from "../migrate.js";
import type { Schema } from "../schema.js";
import { connect, isBadStore } from "./connect.js";

/** Two ways to open the file without writing: one reads the write-ahead log too, and one is for a folder that has none. */
const WAYS_TO_READ = ["mode=ro&readonly_shm=1", "immutable=1"];
const EVENTS_COPIED = 10_000;

async function copyTables(db: Kysely<Schema>): Promise<void> {
  const { rows } = await sql<{ name: string }>`select name from stored.sqlite_master where type = 'table'`.execute(db);
  const names = rows.map(({ name }) => name);
  if ((await readVersion(db.withSchema("stored"), names.includes("migrations"))) === 0) return;
  for (const name of names.filter((table) => table !== "migrations" && !table.startsWith("sqlite_"))) {
    const which = name === "events" ? sql`order by id desc limit ${sql.lit(EVENTS_COPIED)}` : sql``;
    // By name, since a store that could not be migrated lacks the later columns.
    const columns = await sql<{ name: string }>`select name from pragma_table_info(${name}, 'stored')`.execute(db);
    const list = sql.join(columns.rows.map((column) => sql.id(column.name)));
    await sql`insert into store.${sql.id(name)} (${list}) select ${list} from stored.${sql.id(name)} ${which}`.execute(
      db,
    );
  }
}

async function copyFrom(db: Kysely<Schema>, address: string): Promise<void> {
  await sql`attach ${address} as stored`.execute(db);
  try {
    await db.transaction().execute(copyTables);
  } finally {
    await sql`detach stored`.execute(db);
  }
}

/**
 * A store in memory, with what the file holds if that can be read. The file is not kept open: connections in one process
 * share their index of the log, so one that only reads would keep a later one from writing.
 */
export async function copyIntoMemory(file: string): Promise<Kysely<Schema>> {
  const db = connect(":memory:");
  await migrate(db, 0);
  for (const way of WAYS_TO_READ) {
    try {
      await copyFrom(db, `${pathToFileURL(file).href}?${way}`);
      break;
    } catch (error) {
      if (isBadStore(error)) throw error;
    }
  }
  return db;
}
