/** The latest lines that each server has printed. */
import type { Database, Tables } from "./database.js";
import { deleteWhere, inBatches, selectWhere } from "./queries.js";

export interface ServerLogTables {
  server_logs: { workspace: string; source: string; position: number; at: number; line: string };
}

export interface LogLine {
  position: number;
  at: number;
  text: string;
}

/** The most lines that are kept of each server. */
export const LINES_KEPT = 1_000;

export type ServerLogStore = ReturnType<typeof createServerLogStore>;

export function createServerLogStore(db: Database) {
  const { workspace } = db;
  const latest = (tables: Tables, source: string) =>
    selectWhere(tables, "server_logs", { workspace, source }).orderBy("position", "desc");

  return {
    append: (source: string, lines: readonly Omit<LogLine, "position">[]): Promise<void> =>
      db.write(
        async (tx) => {
          // Only this server's other writers compete for positions, so the lock is narrower than the workspace's.
          await db.postgres?.lock(tx, `workspace ${workspace} log of ${source}`);
          const last = (await latest(tx, source).select("position").limit(1).executeTakeFirst())?.position ?? 0;
          const rows = lines.map(({ at, text }, index) => ({
            workspace,
            source,
            position: last + index + 1,
            at,
            line: text,
          }));
          await deleteWhere(tx, "server_logs", { workspace, source })
            .where("position", "<=", last + rows.length - LINES_KEPT)
            .execute();
          for (const batch of inBatches(rows)) await tx.insertInto("server_logs").values(batch).execute();
        },
        { locked: false },
      ),

    /** The latest lines, oldest first. */
    async read(source: string, { limit, after = 0 }: { limit: number; after?: number }): Promise<LogLine[]> {
      const rows = await latest(db.read, source)
        .select(["position", "at", "line as text"])
        .where("position", ">", after)
        .limit(limit)
        .execute();
      return rows.reverse();
    },
  };
}
