/** The scanner's verdicts on definitions, and the holds on tools. The store keeps them, and never makes one. */

import type { UsageEvent } from "../domain/event.js";
import {
  lastTrusted,
  type Objections,
  type Review,
  reviewEvents,
  type ToolHold,
  type ToolVerdict,
  type Trust,
} from "../domain/trust.js";
import { GatewayError } from "../lib/errors.js";
import type { Database, Tables } from "./database.js";
import { insertEvents } from "./events.js";
import { isOutage } from "./health.js";
import { deleteWhere, forEachBatch, inBatches, selectMany, upsert } from "./queries.js";
import { appendRevision } from "./revisions.js";
import { insertDefinitions, readDefinitions, readFingerprints } from "./tools.js";
import { UnsavedTrust } from "./unsaved.js";

/** For each tool, since some servers put the time in a description. A forgotten definition is scanned again if it returns. */
const VERDICTS_KEPT = 16;

export interface TrustTables {
  verdicts: {
    workspace: string;
    source: string;
    tool_id: string;
    fingerprint: string;
    scanner: number;
    /** JSON in the shape of `Objections`. */
    objections: string | null;
    seen_at: number;
    trusted_at: number | null;
    released_by: string | null;
  };
  /** `hold` is JSON in the shape of `ToolHold`. */
  holds: { workspace: string; tool_id: string; hold: string };
}

export type TrustStore = ReturnType<typeof createTrustStore>;

export function createTrustStore(db: Database) {
  const unsavedBySource = new Map<string, UnsavedTrust>();

  function unsaved(source: string): UnsavedTrust {
    const own = unsavedBySource.get(source) ?? new UnsavedTrust();
    unsavedBySource.set(source, own);
    return own;
  }

  /** Records the events, and tells other processes. */
  async function announce(tx: Tables, source: string, events: readonly UsageEvent[]): Promise<void> {
    await insertEvents(db, tx, events);
    await appendRevision(db, tx, { topic: "trust", subject: source });
  }

  /** One transaction, which first stores what earlier ones could not. */
  async function write<T>(source: string, work: (tx: Tables) => Promise<T>): Promise<T> {
    let owed: ReturnType<UnsavedTrust["entries"]> = [];
    const outcome = await db.write(async (tx) => {
      owed = unsavedBySource.get(source)?.entries() ?? [];
      const judged = owed.flatMap(([, entry]) => entry.verdicts);
      const definitions = judged.map(({ definition, verdict }) => ({ definition, fingerprint: verdict.fingerprint }));
      await insertDefinitions(tx, definitions);
      await upsertVerdicts(db, tx, [{ source, judged }]);
      for (const [id, { hold }] of owed) if (hold) await upsertHold(db, tx, id, hold);
      if (owed.length > 0) await announce(tx, source, []);
      return work(tx);
    });
    unsavedBySource.get(source)?.markSaved(owed);
    return outcome;
  }

  const hold = (source: string, toolId: string, toolHold: ToolHold, event: UsageEvent) =>
    write(source, async (tx) => {
      await upsertHold(db, tx, toolId, toolHold);
      await announce(tx, source, [event]);
    });

  return {
    /** By source, then by tool id, removed tools included. */
    async read(sources: readonly string[]): Promise<Map<string, Map<string, Trust>>> {
      const all = await readTrust(db, sources);
      for (const [source, stored] of all) unsavedBySource.get(source)?.applyTo(stored);
      return all;
    },

    /** By fingerprint. */
    async definitions(source: string, fingerprints: readonly string[]) {
      const found = await readDefinitions(db.read, fingerprints);
      for (const [, { verdicts }] of unsavedBySource.get(source)?.entries() ?? []) {
        for (const { definition, verdict } of verdicts) found.set(verdict.fingerprint, definition);
      }
      return found;
    },

    /**
     * Stores a review's verdicts and runs `alongside`, in one transaction. If that fails, the verdicts are kept in memory.
     * It resolves to undefined on a store that can still be read, and rejects in an outage.
     */
    async saveReview<T>(review: Review, alongside?: (tx: Tables) => Promise<T>): Promise<T | undefined> {
      const { source, judged } = review;
      try {
        return await write(source, async (tx) => {
          const events = reviewEvents(review, await readFingerprints(db, tx, source));
          await insertReviews(db, tx, [review]);
          if (events.length > 0) await announce(tx, source, events);
          return alongside?.(tx);
        });
      } catch (error) {
        unsaved(source).keepVerdicts(judged);
        if (isOutage(error) || !(error instanceof GatewayError && error.code === "store_unavailable")) throw error;
        return undefined;
      }
    },

    hold,

    /** Never rejects: a hold that the store refuses is kept in memory and stored later. Says whether `event` was stored. */
    holdAtOnce: (source: string, toolId: string, toolHold: ToolHold, event: UsageEvent): Promise<boolean> =>
      hold(source, toolId, toolHold, event).then(
        () => true,
        () => {
          unsaved(source).keepHold(toolId, toolHold);
          void db.health.eventually(() => write(source, async () => {}));
          return false;
        },
      ),

    /** Given the holds that were `reviewed`, by tool id, it rejects with `conflict` if a tool has another by now. */
    release: (
      source: string,
      released: readonly ToolVerdict[],
      lifted: readonly string[],
      events: readonly UsageEvent[],
      reviewed?: ReadonlyMap<string, ToolHold | undefined>,
    ) =>
      write(source, async (tx) => {
        await upsertVerdicts(db, tx, [{ source, judged: released }]);
        for (const batch of inBatches(lifted)) {
          const deletion = deleteWhere(tx, "holds", { workspace: db.workspace }).where("tool_id", "in", batch);
          for (const { tool_id: id, hold: deleted } of await deletion.returningAll().execute()) {
            if (!reviewed || deleted === JSON.stringify(reviewed.get(id))) continue;
            throw new GatewayError("conflict", `${id} has been held since it was reviewed, so nothing was released.`, {
              hint: `Review it with "toolcaddy quarantine ${id}".`,
            });
          }
        }
        await announce(tx, source, events);
      }),
  };
}

async function readTrust(db: Database, sources: readonly string[]) {
  const all = new Map(sources.map((source) => [source, new Map<string, Trust>()]));
  const query = db.read
    .selectFrom("verdicts")
    .leftJoin("holds", (join) =>
      join.onRef("holds.workspace", "=", "verdicts.workspace").onRef("holds.tool_id", "=", "verdicts.tool_id"),
    )
    .select(["source", "verdicts.tool_id", "fingerprint", "scanner", "objections"])
    .select(["seen_at", "trusted_at", "released_by", "hold"])
    .where("verdicts.workspace", "=", db.workspace);
  const rows = await Promise.all(
    [...inBatches(sources)].map((batch) => selectMany(db, query.where("source", "in", batch))),
  );
  for (const row of rows.flat()) {
    const known = all.get(row.source);
    const verdict = {
      fingerprint: row.fingerprint,
      scanner: row.scanner,
      objections: row.objections ? (JSON.parse(row.objections) as Objections) : undefined,
      seenAt: row.seen_at,
      trustedAt: row.trusted_at ?? undefined,
      releasedBy: row.released_by ?? undefined,
    };
    const trust = known?.get(row.tool_id);
    if (trust) trust.verdicts.push(verdict);
    else
      known?.set(row.tool_id, { verdicts: [verdict], hold: row.hold ? (JSON.parse(row.hold) as ToolHold) : undefined });
  }
  return all;
}

/** Stores the reviews' verdicts, and deletes each tool's oldest. Releases and the last trusted definition stay. */
export async function insertReviews(db: Database, tx: Tables, reviews: readonly Review[]): Promise<void> {
  await upsertVerdicts(db, tx, reviews);
  for (const { source, judged, known } of reviews) {
    for (const { toolId, verdict: added } of judged) {
      const verdicts = known.get(toolId)?.verdicts ?? [];
      if (verdicts.length < VERDICTS_KEPT) continue;
      const kept = [added.fingerprint, lastTrusted(verdicts)?.fingerprint];
      const old = verdicts
        .toSorted((a, b) => (b.trustedAt ?? b.seenAt) - (a.trustedAt ?? a.seenAt))
        .slice(VERDICTS_KEPT - 1)
        .flatMap(({ fingerprint }) => (kept.includes(fingerprint) ? [] : fingerprint));
      for (const batch of inBatches(old)) {
        await deleteWhere(tx, "verdicts", { workspace: db.workspace, source, tool_id: toolId })
          .where("fingerprint", "in", batch)
          .where("released_by", "is", null)
          .execute();
      }
    }
  }
}

/** Never undoes a release, which another process may have made since the scan. */
async function upsertVerdicts(db: Database, tx: Tables, reviews: readonly Pick<Review, "source" | "judged">[]) {
  const rows = reviews.flatMap(({ source, judged }) =>
    judged.map(({ toolId, verdict }) => ({
      workspace: db.workspace,
      source,
      tool_id: toolId,
      fingerprint: verdict.fingerprint,
      scanner: verdict.scanner,
      objections: verdict.objections ? JSON.stringify(verdict.objections) : null,
      seen_at: verdict.seenAt,
      trusted_at: verdict.trustedAt ?? null,
      released_by: verdict.releasedBy ?? null,
    })),
  );
  await forEachBatch(rows, (batch) =>
    tx
      .insertInto("verdicts")
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns(["workspace", "source", "tool_id", "fingerprint"]).doUpdateSet((eb) => ({
          scanner: eb.ref("excluded.scanner"),
          objections: eb.ref("excluded.objections"),
          trusted_at: eb.fn.coalesce("excluded.trusted_at", "verdicts.trusted_at"),
          released_by: eb.fn.coalesce("excluded.released_by", "verdicts.released_by"),
        })),
      )
      .execute(),
  );
}

function upsertHold({ workspace }: Database, tx: Tables, toolId: string, hold: ToolHold): Promise<void> {
  return upsert(tx, "holds", { workspace, tool_id: toolId }, { hold: JSON.stringify(hold) });
}
