/** Leases by which one process of a workspace does work that all of them need. */
import { sql } from "kysely";
import type { Database, Tables } from "./database.js";
import { DATABASE_NOW } from "./postgres/statements.js";
import { deleteWhere } from "./queries.js";

export interface ClaimTables {
  claims: { name: string; holder: string; expires_at: number };
}

export type Claims = ReturnType<typeof createClaims>;

const LEASE_MS = 6_000;
/** Longer on PostgreSQL, where a busy node renews late and over a network. */
const NODE_LEASE_MS = 15_000;
const RENEW_MS = 1_500;

export function createClaims(db: Database) {
  const holder = db.processId;
  const keyOf = (name: string) => JSON.stringify([db.workspace, name]);
  /** A renewal must not queue behind the long write that it is for. On SQLite, that write itself keeps other processes out. */
  const write = <T>(statement: (tables: Tables) => Promise<T>) =>
    db.postgres ? statement(db.read) : db.write(statement);

  function take(name: string): Promise<boolean> {
    return write(async (tables) => {
      const [now, leaseMs] = db.postgres ? [DATABASE_NOW, NODE_LEASE_MS] : [Date.now(), LEASE_MS];
      const lease = { holder, expires_at: sql<number>`${now} + ${leaseMs}` };
      const taken = await tables
        .insertInto("claims")
        .values({ name: keyOf(name), ...lease })
        .onConflict((conflict) =>
          conflict
            .column("name")
            .doUpdateSet(lease)
            .where((eb) => eb("claims.holder", "=", holder).or("claims.expires_at", "<", now)),
        )
        .returning("name")
        .execute();
      return taken.length > 0;
    });
  }

  function release(name: string): Promise<unknown> {
    const key = keyOf(name);
    return write((tables) => deleteWhere(tables, "claims", { name: key, holder }).execute());
  }

  return {
    /**
     * Runs the work unless another live process of the workspace holds the claim, and says whether it ran.
     * The claim is renewed while the work runs, and lapses soon if this process dies. Best-effort: a claim only saves
     * duplicate effort, so the work goes ahead when the store can't record one.
     */
    async runExclusively(name: string, work: () => Promise<void>): Promise<boolean> {
      if (!(await take(name).catch(() => true))) return false;
      let renewing: Promise<unknown> | undefined;
      const renewal = setInterval(() => {
        renewing = take(name).catch(() => {});
      }, RENEW_MS).unref();
      try {
        await work();
        return true;
      } finally {
        clearInterval(renewal);
        await renewing;
        await release(name).catch(() => {});
      }
    },
  };
}
