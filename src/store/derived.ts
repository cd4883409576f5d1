import { type Database, inBatches } from "./database.js";
import { isUnreachable } from "./outage.js";

/** The parts of the store that hold derived data, which is keyed by all that produced it and shared by workspaces. */

export interface VectorStore {
  /** The vectors that are stored for these text fingerprints; the rest are absent from the map. */
  get(model: string, fingerprints: readonly string[]): Promise<Map<string, Float32Array>>;
  put(model: string, vectors: ReadonlyMap<string, Float32Array>): Promise<void>;
}

export interface TokenCountStore {
  get(fingerprints: readonly string[]): Promise<Map<string, number>>;
  put(counts: ReadonlyMap<string, number>): Promise<void>;
}

/** A vector is stored as its 32-bit floats, little-endian like every platform that the model runs on. */
export function createVectorStore(db: Database): VectorStore {
  const insert: VectorStore["put"] = (model, vectors) =>
    db.write(
      async (tx) => {
        // In one order, so that nodes which embed the same tools can't deadlock.
        for (const batch of inBatches([...vectors].sort(([a], [b]) => (a < b ? -1 : 1)))) {
          const rows = batch.map(([fingerprint, { buffer, byteOffset, byteLength }]) => ({
            model,
            fingerprint,
            vector: Buffer.from(buffer, byteOffset, byteLength),
          }));
          await tx
            .insertInto("vectors")
            .values(rows)
            .onConflict((conflict) => conflict.doNothing())
            .execute();
        }
      },
      { inTurn: false },
    );

  /** A node embeds a tool once. What an outage refuses is stored afterwards, or the SQL surface would never have it. */
  const put: VectorStore["put"] = (model, vectors) =>
    insert(model, vectors).catch((error: unknown) => {
      if (isUnreachable(error)) db.outage.whenOver(() => void put(model, vectors).catch(() => {}));
      throw error;
    });

  return {
    async get(model, fingerprints) {
      const vectors = new Map<string, Float32Array>();
      for (const batch of inBatches(fingerprints)) {
        const rows = await db.read
          .selectFrom("vectors")
          .select(["fingerprint", "vector"])
          .where("model", "=", model)
          .where("fingerprint", "in", batch)
          .execute();
        for (const row of rows) vectors.set(row.fingerprint, new Float32Array(new Uint8Array(row.vector).buffer));
      }
      return vectors;
    },

    put,
  };
}

export function createTokenCountStore(db: Database): TokenCountStore {
  return {
    async get(fingerprints) {
      const counts = new Map<string, number>();
      for (const batch of inBatches(fingerprints)) {
        const rows = await db.read.selectFrom("token_counts").selectAll().where("fingerprint", "in", batch).execute();
        for (const row of rows) counts.set(row.fingerprint, row.tokens);
      }
      return counts;
    },

    put: (counts) =>
      db.write(
        async (tx) => {
          // In one order, so that nodes which count the same tools can't deadlock.
          for (const batch of inBatches([...counts].sort(([a], [b]) => (a < b ? -1 : 1)))) {
            await tx
              .insertInto("token_counts")
              .values(batch.map(([fingerprint, tokens]) => ({ fingerprint, tokens })))
              .onConflict((conflict) => conflict.doNothing())
              .execute();
          }
        },
        { inTurn: false },
      ),
  };
}
