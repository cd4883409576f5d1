import { sql } from "kysely";
import { GatewayError } from "../../lib/errors.js";
import type { Tables } from "../database.js";
import { migrate, readVersion } from "../migrate.js";
import { lock } from "./lock.js";

async function makeSchema(tx: Tables): Promise<void> {
  await lock(tx, "migrations");
  // Even "if not exists" needs the right to create schemas. A query of the catalog sees what the lock's last holder made.
  const { rows } = await sql`select 1 from pg_namespace where nspname = 'toolcaddy'`.execute(tx);
  if (rows.length === 0) await sql`create schema toolcaddy`.execute(tx);
}

/**
 * Migrations are shared with SQLite, which has no name for this collation. With it, text sorts as it does there, whatever
 * the database's locale, and no upgrade of the system's locales can spoil an index. A column in a view can't be altered,
 * and the SQL surface's tables must keep the collation of those.
 */
async function sortTextByBytes(tx: Tables): Promise<void> {
  const { rows } = await sql<{ statement: string }>`
    select format('alter table %s %s', attrelid::regclass,
      string_agg(format('alter %I type text collate "C"', attname), ', ')) as statement
    from pg_attribute join pg_class on pg_class.oid = attrelid
    where relnamespace = 'toolcaddy'::regnamespace and relkind = 'r' and atttypid = 'text'::regtype
      and relname !~ '^(published|delivered|queued)_'
      and attcollation = (select oid from pg_collation where collname = 'default')
      and not exists (select from pg_depend where refobjid = attrelid and refobjsubid = attnum and deptype = 'n')
    group by attrelid`.execute(tx);
  for (const { statement } of rows) await sql.raw(statement).execute(tx);
}

/** Checks the database, and creates or migrates the tables. One that is up to date is only read. */
export async function setUp(tables: Tables): Promise<void> {
  const { rows } = await sql<{ encoding: string; used: boolean }>`
    select current_setting('server_encoding') as encoding, to_regclass('toolcaddy.migrations') is not null as used
  `.execute(tables);
  const { encoding, used = false } = rows[0] ?? {};
  if (encoding !== "UTF8") {
    throw new GatewayError("store_unavailable", `The database's encoding is ${encoding}, and the store needs UTF8.`, {
      hint: "Make another with: createdb --encoding UTF8 --template template0 NAME",
    });
  }
  await migrate(tables, await readVersion(tables, used), makeSchema, sortTextByBytes);
}
