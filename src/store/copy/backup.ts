/** `store backup` and `store restore`, for a SQLite file. */
import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { isBusy } from "../busy.js";
import { connect, DamagedStore, formatOf } from "../sqlite/connect.js";
import { copyFile, requireStore, withTemporaryFolder } from "./snapshot.js";

/** Makes a checked copy of `source` beside `target`, and renames it once `makeWay` is done, so that no half is ever there. */
function install(source: string, mode: "ro" | "rw", target: string, makeWay?: () => Promise<void>): Promise<void> {
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  return withTemporaryFolder(dirname(target), async (folder) => {
    const copy = join(folder, "copy.db");
    await copyFile(source, copy, mode);
    const db = connect(copy);
    try {
      if ((await formatOf(db)) === 0) throw new DamagedStore(source, "it has none of Toolcaddy's tables");
      const { rows } = await sql<{ integrity_check: string }>`pragma store.integrity_check(1)`.execute(db);
      if (rows[0]?.integrity_check !== "ok") throw new DamagedStore(source, rows[0]?.integrity_check);
    } finally {
      await db.destroy();
    }
    chmodSync(copy, 0o600);
    const descriptor = openSync(copy, "r+");
    fsyncSync(descriptor);
    closeSync(descriptor);
    await makeWay?.();
    renameSync(copy, target);
  });
}

function failure(what: string, folder: string, cause: unknown): GatewayError {
  if (cause instanceof GatewayError) return cause;
  return new GatewayError("store_unavailable", `The ${what} failed: ${messageOf(cause)}.`, {
    hint: `Check that what is copied is a file that can be read, and that ${folder} is writable and has room.`,
    cause,
  });
}

/** Copies every workspace as it is at one moment, while gateways run. */
export async function backUp(store: string, backup: string): Promise<void> {
  requireStore(store);
  if (existsSync(backup)) {
    throw new GatewayError("conflict", `${backup} exists, and is left as it is.`, { hint: "Name a new file." });
  }
  try {
    await install(store, "rw", backup);
  } catch (error) {
    throw failure("backup", dirname(backup), error);
  }
}

/** A process has a shared lock on the file for as long as it has it open. SQLite meets that lock before any damage. */
async function requireUnused(store: string): Promise<void> {
  try {
    const db = connect(store, { exclusive: true });
    await sql`select 1 from store.sqlite_master`.execute(db).finally(() => db.destroy());
  } catch (error) {
    if (error instanceof DamagedStore) return;
    if (!isBusy(error)) throw error;
    throw new GatewayError("conflict", `The store at ${store} is in use, so nothing was restored.`, {
      hint: "Stop every gateway that uses this data folder, those that clients have launched too, and run it again.",
    });
  }
}

/** Puts a backup in the store's place. Gives the path at which the store that it replaced is kept, if there was one. */
export async function restore(store: string, backup: string): Promise<string | undefined> {
  if (!existsSync(backup)) {
    throw new GatewayError("not_found", `There is no file at ${backup}.`, {
      hint: 'Name one that "store backup" made.',
    });
  }
  let kept: string | undefined;
  async function makeWay(): Promise<void> {
    if (existsSync(store)) {
      kept = `${store}.replaced-${new Date().toISOString().replace(/[-:.]/g, "")}`;
      await requireUnused(store);
      copyFileSync(store, kept);
      if (existsSync(`${store}-wal`)) renameSync(`${store}-wal`, `${kept}-wal`);
    }
    // SQLite would lay what is left in these over the restored file.
    for (const suffix of ["-wal", "-shm", "-journal"]) rmSync(store + suffix, { force: true });
  }
  try {
    await install(backup, "ro", store, makeWay);
    return kept;
  } catch (error) {
    if (!(error instanceof DamagedStore)) throw failure("restore", dirname(store), error);
    const fault = messageOf(error.cause);
    throw new GatewayError(
      "request_invalid",
      `${backup} is damaged or is no backup (${fault}), so nothing was restored.`,
      {
        hint: 'Name another file that "store backup" made.',
      },
    );
  }
}
