import { sql } from "kysely";
import { messageOf } from "../../../lib/errors.js";
import type { Log } from "../../../lib/log.js";
import type { Database } from "../../database.js";
import { installSurface } from "./install.js";
import { createQueue } from "./queue.js";
import { type SeatedModel, takeSeat } from "./seat.js";

export type SqlSurface = NonNullable<Awaited<ReturnType<typeof openSurface>>>;

/** The gateway needs nothing of the surface, so it starts without one that can't be installed. */
export async function openSurface(db: Database, url: string, log: Log) {
  const installed = await installSurface(url, log).catch((error: unknown) =>
    log.warn(`The SQL functions and views could not be installed: ${messageOf(error)}.`),
  );
  if (installed === false) log.warn("The SQL functions and views are from a later release, whose nodes serve them.");
  if (!installed) return undefined;
  return {
    queue: createQueue(db),
    async takeSeat(model: SeatedModel) {
      // The pool knows of an outage, and refuses at once.
      await sql`select 1`.execute(db.read);
      return takeSeat(url, db.workspace, model);
    },
  };
}
