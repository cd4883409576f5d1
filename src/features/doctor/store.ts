/** Checks that the store opens, is intact and can be written. */
import type { Config } from "../../config/config.js";
import { shellQuote } from "../../lib/text.js";
import { RESTORE_HINT } from "../../store/sqlite/connect.js";
import { openStore, type Store } from "../../store/store.js";
import { type Check, checksAbout } from "./check.js";

export const storeFailure = (error: unknown) => checksAbout("store", "database").failure(error, RESTORE_HINT);

function checkPgvector({ pgvector, canAddPgvector }: { pgvector: string | null; canAddPgvector: boolean }): Check {
  const { ok, warning, skipped } = checksAbout("store", "pgvector");
  if (pgvector) return ok(`Version ${pgvector} is in use.`);
  const message = "It is not installed, which only ranking from SQL needs.";
  return canAddPgvector ? warning(message, "As a superuser, run: create extension vector") : skipped(message);
}

async function inspect(store: Store, dataDir: string): Promise<Check[]> {
  const { ok, fault } = checksAbout("store", "database");
  const { engine, format, damage, postgres } = await store.condition();
  if (damage) return [fault(`${store.location} is damaged: ${damage}`, RESTORE_HINT)];
  const unwritable = await store.probe();
  const fix = postgres
    ? "Check that the database is the primary, that its user may write, and that its disk has room."
    : `Make room on its disk, or let this user write there: chmod -R u+w ${shellQuote(dataDir)}`;
  const state = postgres ? "writable" : "intact and writable";
  return [
    unwritable ? fault(unwritable, fix) : ok(`${store.location} is ${state} (${engine}, format ${format}).`),
    ...(postgres ? [checkPgvector(postgres)] : []),
  ];
}

/** Opens the store apart from any gateway, and prunes nothing, so that it also works with a config that has faults. */
export async function checkStore(config: Pick<Config, "databaseUrl" | "workspace">, dataDir: string): Promise<Check[]> {
  let store: Store | undefined;
  try {
    store = await openStore(config.databaseUrl ? { url: config.databaseUrl } : dataDir, config.workspace);
    return await inspect(store, dataDir);
  } catch (error) {
    return [storeFailure(error)];
  } finally {
    await store?.close();
  }
}
