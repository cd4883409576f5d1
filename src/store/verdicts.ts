/** The rows behind `trust.ts`. */

import { lastTrusted, type Objections, type ToolHold, type ToolVerdict, type Trust } from "../domain/trust.js";
import { type Database, inBatches, type Tables } from "./database.js";

/** Some servers put the time in a description. A definition that is forgotten is judged again if it comes back. */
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

function readVerdicts(db: Database, sources: readonly string[]) {
  return db.read
    .selectFrom("verdicts")
    .leftJoin("holds", (join) =>
      join.onRef("holds.workspace", "=", "verdicts.workspace").onRef("holds.tool_id", "=", "verdicts.tool_id"),
    )
    .selectAll("verdicts")
    .select("hold")
    .where("verdicts.workspace", "=", db.workspace)
    .where("source", "in", sources)
    .execute();
}

/** By tool id, removed tools included. */
export async function readTrust(db: Database, source: string): Promise<Map<string, Trust>> {
  return (await readTrustOfAll(db, [source])).get(source) ?? new Map();
}

/** By source, then by tool id. */
export async function readTrustOfAll(db: Database, sources: readonly string[]) {
  const all = new Map(sources.map((source) => [source, new Map<string, Trust>()]));
  const rows = await Promise.all([...inBatches(sources)].map((batch) => readVerdicts(db, batch)));
  for (const row of rows.flat()) {
    const known = all.get(row.source) ?? new Map<string, Trust>();
    const trust = known.get(row.tool_id) ?? {
      verdicts: [],
      hold: row.hold ? (JSON.parse(row.hold) as ToolHold) : undefined,
    };
    trust.verdicts.push({
      fingerprint: row.fingerprint,
      scanner: row.scanner,
      objections: row.objections ? (JSON.parse(row.objections) as Objections) : undefined,
      seenAt: row.seen_at,
      trustedAt: row.trusted_at ?? undefined,
      releasedBy: row.released_by ?? undefined,
    });
    known.set(row.tool_id, trust);
  }
  return all;
}

export const upsertVerdicts = (db: Database, tx: Tables, source: string, judged: readonly ToolVerdict[]) =>
  upsertAllVerdicts(db, tx, [{ source, judged }]);

/** Never undoes a release, which another process may have made since the verdict was. */
export async function upsertAllVerdicts(
  { workspace }: Database,
  tx: Tables,
  reviews: readonly { source: string; judged: readonly ToolVerdict[] }[],
) {
  const rows = reviews.flatMap(({ source, judged }) =>
    judged.map(({ toolId, verdict }) => ({
      workspace,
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
  for (const batch of inBatches(rows)) {
    await tx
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
      .execute();
  }
}

/** Makes room for a new verdict. Releases and the last trusted definition stay. */
export async function forgetOldVerdicts(
  { workspace }: Database,
  tx: Tables,
  source: string,
  { toolId, verdict: added }: ToolVerdict,
  { verdicts }: Trust,
): Promise<void> {
  if (verdicts.length < VERDICTS_KEPT) return;
  const kept = [added.fingerprint, lastTrusted(verdicts)?.fingerprint];
  const old = verdicts
    .toSorted((a, b) => (b.trustedAt ?? b.seenAt) - (a.trustedAt ?? a.seenAt))
    .slice(VERDICTS_KEPT - 1)
    .flatMap(({ fingerprint, releasedBy }) =>
      releasedBy !== undefined || kept.includes(fingerprint) ? [] : fingerprint,
    );
  for (const batch of inBatches(old)) {
    await tx
      .deleteFrom("verdicts")
      .where((eb) => eb.and({ workspace, source, tool_id: toolId }))
      .where("fingerprint", "in", batch)
      .where("released_by", "is", null)
      .execute();
  }
}

export async function upsertHold({ workspace }: Database, tx: Tables, toolId: string, hold: ToolHold): Promise<void> {
  const row = { hold: JSON.stringify(hold) };
  await tx
    .insertInto("holds")
    .values({ workspace, tool_id: toolId, ...row })
    .onConflict((conflict) => conflict.columns(["workspace", "tool_id"]).doUpdateSet(row))
    .execute();
}

/** Gives the JSON of each hold that it deleted, by tool id. */
export async function deleteHolds({ workspace }: Database, tx: Tables, toolIds: readonly string[]) {
  const deleted = new Map<string, string>();
  for (const batch of inBatches(toolIds)) {
    const holds = tx.deleteFrom("holds").where("workspace", "=", workspace).where("tool_id", "in", batch);
    for (const { tool_id, hold } of await holds.returningAll().execute()) deleted.set(tool_id, hold);
  }
  return deleted;
}
