/** Brings a store's tables up to date. */
import { sql } from "kysely";
import { GatewayError } from "../lib/errors.js";
import type { Tables } from "./database.js";
import { MIGRATIONS } from "./migrations/migrations.js";

export interface MigrationTables {
  migrations: { version: number; applied_at: number };
}

export const LATEST_VERSION = MIGRATIONS.length;

/** Reads without writing, so that a store from a later release is refused untouched. */
export async function readVersion(db: Tables, hasMigrationsTable: boolean): Promise<number> {
  if (!hasMigrationsTable) return 0;
  const row = await db.selectFrom("migrations").select("version").orderBy("version", "desc").executeTakeFirst();
  const version = row?.version ?? 0;
  if (version > MIGRATIONS.length) {
    throw new GatewayError(
      "store_too_new",
      `The store has format ${version}, and this Toolcaddy reads up to format ${MIGRATIONS.length}.`,
      { hint: 'Upgrade Toolcaddy, or choose another store with --data-dir or "database_url".' },
    );
  }
  return version;
}

/** All in one write transaction, so that processes which start together take turns and a crash leaves no half. */
export async function migrate(
  db: Tables,
  from: number,
  prepare?: (tx: Tables) => Promise<void>,
  afterEach?: (tx: Tables) => Promise<void>,
): Promise<void> {
  if (from === MIGRATIONS.length) return;
  await db.transaction().execute(async (tx) => {
    await prepare?.(tx);
    await sql`create table if not exists migrations (version integer primary key, applied_at bigint not null)`.execute(
      tx,
    );
    const applied = await readVersion(tx, true);
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < applied) continue;
      if (typeof migration === "function") await migration(tx);
      else for (const statement of migration) await sql.raw(statement).execute(tx);
      await afterEach?.(tx);
      await tx
        .insertInto("migrations")
        .values({ version: index + 1, applied_at: Date.now() })
        .execute();
    }
  });
}
