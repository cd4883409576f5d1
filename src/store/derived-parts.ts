/** Work that a start would otherwise do again, such as pieces of the search index. Any of it may be lost at no harm. */
import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { deserialize, serialize } from "node:v8";
import { buildId } from "../lib/version.js";
import type { Database } from "./database.js";
import { selectWhere, upsertRows } from "./queries.js";

export interface DerivedPartTables {
  /** `seal` is a hash of the body and of all that produced it, so a stale part and a damaged one both fail to match. */
  derived_parts: { workspace: string; slot: string; seal: string; body: Uint8Array; at: number };
}

export interface PartKey {
  /** A part replaces the last one in its slot, so that outdated parts don't pile up. */
  slot: string;
  /** All that the part is made from, besides the code. */
  inputs: string;
}

export type DerivedPartStore = ReturnType<typeof createDerivedPartStore>;

/** Fewer tools or descriptions than this are worked through sooner than the store is read. */
export const MIN_WORTH_STORING = 100;

/** A part may be a megabyte, and a statement should hold neither the event loop nor the write lock for long. */
const PARTS_AT_ONCE = 8;

const sealOf = ({ slot, inputs }: PartKey, body: Uint8Array) =>
  createHash("sha256")
    .update(JSON.stringify([buildId(), process.versions.v8, process.versions.icu, slot, inputs]))
    .update(body)
    .digest("hex");

function batchesOf<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / PARTS_AT_ONCE) }, (_, at) =>
    items.slice(at * PARTS_AT_ONCE, (at + 1) * PARTS_AT_ONCE),
  );
}

/** Neither method fails, or waits for a slow database. */
export function createDerivedPartStore(db: Database) {
  const { workspace, health } = db;

  async function readBatch<Part>(keys: readonly PartKey[]): Promise<(Part | undefined)[]> {
    const slots = keys.map(({ slot }) => slot);
    const query = selectWhere(db.read, "derived_parts", { workspace }).select(["slot", "seal", "body"]);
    const rows = await health.promptly(() => query.where("slot", "in", slots).execute());
    return keys.map((key) => {
      const row = rows.find(({ slot }) => slot === key.slot);
      if (!row) return undefined;
      // libsql gives an `ArrayBuffer`.
      const body = row.body instanceof Uint8Array ? row.body : new Uint8Array(row.body);
      return row.seal === sealOf(key, body) ? (deserialize(body) as Part) : undefined;
    });
  }

  async function writeBatch(parts: readonly [PartKey, unknown][]): Promise<void> {
    const rows = parts.map(([key, part]) => {
      const body = serialize(part);
      return { workspace, slot: key.slot, seal: sealOf(key, body), body, at: Date.now() };
    });
    const write = () =>
      db.write((tx) => upsertRows(tx, "derived_parts", rows, ["workspace", "slot"], ["seal", "body", "at"]), {
        locked: false,
      });
    await health.promptly(write);
  }

  return {
    /** Gives each key in order, with its part if the store has one that these inputs and this build produced. */
    async *read<Key extends PartKey, Part>(keys: readonly Key[]): AsyncGenerator<[Key, Part | undefined]> {
      const batches = batchesOf(keys);
      const start = (batch: Key[] | undefined) => (batch ? readBatch<Part>(batch).catch(() => []) : []);
      let next = start(batches[0]);
      for (const [index, batch] of batches.entries()) {
        const parts = await next;
        // The database fetches the next batch while this one is used.
        next = start(batches[index + 1]);
        for (const [at, key] of batch.entries()) yield [key, parts[at]];
        await setImmediate();
      }
    },

    async readOne<Part>(key: PartKey): Promise<Part | undefined> {
      const [part] = await readBatch<Part>([key]).catch(() => []);
      return part;
    },

    /** `partOf` is asked a batch at a time, and may give nothing. */
    async write<Key extends PartKey>(keys: readonly Key[], partOf: (key: Key) => unknown): Promise<void> {
      // Rows go in one order, so that nodes which store the same ones can't deadlock.
      const sorted = keys.toSorted((a, b) => (a.slot < b.slot ? -1 : 1));
      try {
        for (const batch of batchesOf(sorted)) {
          const parts = batch.map((key): [Key, unknown] => [key, partOf(key)]).filter(([, part]) => part !== undefined);
          if (parts.length > 0) await writeBatch(parts);
          await setImmediate();
        }
      } catch {
        // The next start makes the parts again.
      }
    },
  };
}
