import { settlesWithin } from "../lib/async.js";
import type { Database } from "./database.js";

/** A small write can fit in the room that a failed one has left in the log. */
const PROBE_BYTES = 64 * 1024;
/** Another process that holds the lock for longer is busy, which is no fault of the disk. */
const PATIENCE_MS = 1_000;

/** Why the store can't be written, if it can't. It tries, since a process that only reports has written nothing. */
export async function probeWrites(db: Database): Promise<string | undefined> {
  const claim = { holder: "x".repeat(PROBE_BYTES), expires_at: 0 };
  const probe = async () => {
    await db.write((tx) =>
      tx
        .insertInto("claims")
        .values({ name: "probe", ...claim })
        .onConflict((conflict) => conflict.column("name").doUpdateSet(claim))
        .execute(),
    );
    await db.write((tx) => tx.deleteFrom("claims").where("name", "=", "probe").execute());
  };
  await settlesWithin(probe(), PATIENCE_MS);
  return db.outage.problem ?? db.writeProblem;
}
