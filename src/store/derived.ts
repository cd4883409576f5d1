/** Vectors and token counts: caches that are keyed by all that produced them, shared by workspaces, and best-effort. */

import type { Database } from "./database.js";
import { insertNew, selectIn, selectWhere } from "./queries.js";
import type { Schema } from "./schema.js";

export interface DerivedTables {
  /** A vector is stored as its 32-bit floats, little-endian like every platform that the model runs on. */
  vectors: { model: string; fingerprint: string; vector: Uint8Array };
  token_counts: { fingerprint: string; tokens: number };
}

export type VectorStore = ReturnType<typeof createVectorStore>;

export type TokenCountStore = ReturnType<typeof createTokenCountStore>;

export const vectorToBytes = (vector: Float32Array) => Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
export const bytesToVector = (bytes: Uint8Array) => new Float32Array(new Uint8Array(bytes).buffer);

/** Rows go in one order, so that nodes which store the same ones can't deadlock. */
function insertShared<Name extends keyof DerivedTables>(db: Database, table: Name, rows: Schema[Name][]) {
  const sorted = rows.toSorted((a, b) => (a.fingerprint < b.fingerprint ? -1 : 1));
  return db.write((tx) => insertNew(tx, table, sorted), { locked: false });
}

export function createVectorStore(db: Database) {
  return {
    // It waits for a slow database, since embedding again would take longer and may cost money.
    /** The vectors that are stored for these text fingerprints; the rest are absent from the map. */
    async get(model: string, fingerprints: readonly string[]): Promise<Map<string, Float32Array>> {
      const query = selectWhere(db.read, "vectors", { model }).select(["fingerprint", "vector"]);
      const rows = await db.health.bestEffort(
        selectIn(fingerprints, (batch) => query.where("fingerprint", "in", batch)),
      );
      return new Map(rows?.map((row) => [row.fingerprint, bytesToVector(row.vector)]));
    },

    // A node embeds a tool only once, so the SQL surface would never get a vector that an outage had lost.
    put(model: string, vectors: ReadonlyMap<string, Float32Array>): Promise<void> {
      const rows = [...vectors].map(([fingerprint, vector]) => ({ model, fingerprint, vector: vectorToBytes(vector) }));
      return db.health.eventually(() => insertShared(db, "vectors", rows));
    },
  };
}

/** A find may be waiting for these, so neither waits for a slow database. */
export function createTokenCountStore(db: Database) {
  const { health } = db;
  return {
    async get(fingerprints: readonly string[]): Promise<Map<string, number>> {
      const query = db.read.selectFrom("token_counts").selectAll();
      const read = () => selectIn(fingerprints, (batch) => query.where("fingerprint", "in", batch));
      const rows = await health.bestEffort(health.promptly(read));
      return new Map(rows?.map((row) => [row.fingerprint, row.tokens]));
    },

    async put(counts: ReadonlyMap<string, number>): Promise<void> {
      const rows = [...counts].map(([fingerprint, tokens]) => ({ fingerprint, tokens }));
      await health.bestEffort(health.promptly(() => insertShared(db, "token_counts", rows)));
    },
  };
}
