import { type Kysely, sql } from "kysely";
import { GatewayError } from "../lib/errors.js";
import { createInitialSchema } from "./migrations/001-initial.js";
import { createServerLogs } from "./migrations/002-server-logs.js";
import { createApiTokenTables } from "./migrations/003-api-tokens.js";
import { createAllowanceTables } from "./migrations/004-allowances.js";
import { createTrustTables } from "./migrations/005-trust.js";
import { createCredentialTables } from "./migrations/006-credentials.js";
import { addEventProfile } from "./migrations/007-event-profile.js";
import { addRegisteredSources } from "./migrations/008-registered-sources.js";
import { addRegisteredTools } from "./migrations/009-registered-tools.js";
import { createRegisteredInstances } from "./migrations/010-registered-instances.js";
import { addInheritedVersions } from "./migrations/011-inherited-versions.js";
import { createHandovers } from "./migrations/012-handovers.js";
import { createAnalyticsTables } from "./migrations/013-analytics.js";
import { createReports } from "./migrations/014-reports.js";
import { addApprovalOrder } from "./migrations/015-approval-order.js";
import { createRestrictions } from "./migrations/016-restrictions.js";
import { createConfigPaths } from "./migrations/017-config-paths.js";
import type { Schema } from "./schema.js";

/** A store's version is the number of these that it has had. Once released, one is never edited. */
const MIGRATIONS = [
  createInitialSchema,
  createServerLogs,
  createApiTokenTables,
  createAllowanceTables,
  createTrustTables,
  createCredentialTables,
  addEventProfile,
  addRegisteredSources,
  addRegisteredTools,
  createRegisteredInstances,
  addInheritedVersions,
  createHandovers,
  createAnalyticsTables,
  createReports,
  addApprovalOrder,
  createRestrictions,
  createConfigPaths,
];
export const LATEST_VERSION = MIGRATIONS.length;

/** Reads without writing, so that a store from a later release is refused untouched. */
export async function readVersion(db: Kysely<Schema>, hasMigrationsTable: boolean): Promise<number> {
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
  db: Kysely<Schema>,
  from: number,
  prepare?: (tx: Kysely<Schema>) => Promise<void>,
  afterEach?: (tx: Kysely<Schema>) => Promise<void>,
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
      await migration(tx);
      await afterEach?.(tx);
      await tx
        .insertInto("migrations")
        .values({ version: index + 1, applied_at: Date.now() })
        .execute();
    }
  });
}
