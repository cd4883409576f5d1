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

export interface ServerLogStore {
  append(source: string, lines: readonly Omit<LogLine, "position">[]): Promise<void>;
  /** The latest lines, oldest first. */
  read(source: string, range: { limit: number; after?: number }): Promise<LogLine[]>;
}

export function createServerLogStore(db: Database): ServerLogStore {
  const { workspace } = db;
  const latest = (tables: Tables, source: string) =>
    selectWhere(tables, "server_logs", { workspace, source }).orderBy("position", "desc");

  return {
    append: (source, lines) =>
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

    async read(source, { limit, after = 0 }) {
      const rows = await latest(db.read, source)
        .select(["position", "at", "line as text"])
        .where("position", ">", after)
        .limit(limit)
        .execute();
      return rows.reverse();
    },
  };
}
