/** Opens a SQLite file or a PostgreSQL database. */
import { join } from "node:path";
import { shownDatabaseUrl } from "../config/database.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import { LockWatch } from "./busy.js";
import type { Connection } from "./database.js";
import { isBadStore, openSqlite, RESTORE_HINT } from "./sqlite/connect.js";
import { copyIntoMemory } from "./sqlite/memory-copy.js";

async function openOrCopy(file: string): Promise<Connection> {
  const lock = new LockWatch(file);
  const reopen = () => openSqlite(file, lock);
  try {
    return { tables: await reopen(), lock };
  } catch (error) {
    if (isBadStore(error)) throw error;
    const cause = new Error(`${file} can't be opened for writing (${messageOf(error)})`, { cause: error });
    return { tables: await copyIntoMemory(file), lock, memoryCopy: { cause, reopen } };
  }
}

/** A data folder, or a PostgreSQL database. */
export type StoreLocation = string | { url: string };

const fileIn = (dataDir: string) => join(dataDir, "toolcaddy.db");

/** A path, or a URL without its password. */
export const describeLocation = (place: StoreLocation) =>
  typeof place === "string" ? fileIn(place) : shownDatabaseUrl(place.url);

export async function openConnection(place: StoreLocation): Promise<Connection> {
  if (typeof place === "string") return openFolder(place);
  const { openPostgres } = await import("./postgres/connect.js");
  return openPostgres(place.url);
}

/** In a folder that is full or read-only, the store is read from a copy in memory. */
function openFolder(dataDir: string): Promise<Connection> {
  const file = fileIn(dataDir);
  return openOrCopy(file).catch((error: unknown) => {
    if (error instanceof GatewayError) throw error;
    throw new GatewayError("store_unavailable", `The store at ${file} can't be opened: ${messageOf(error)}.`, {
      hint: RESTORE_HINT,
      cause: error,
    });
  });
}
