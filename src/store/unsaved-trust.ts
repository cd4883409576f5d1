import { findVerdict, lastTrusted, type ToolHold, type ToolVerdict, type Trust } from "../domain/trust.js";
import type { Database } from "./database.js";

interface Unsaved {
  /** The latest, and the last trusted if that is another. */
  judged: ToolVerdict[];
  hold?: ToolHold;
}

/** What the store refused to take of one source's trust. It counts as if stored, until a later write takes it along. */
export class UnsavedTrust {
  private static readonly all = new WeakMap<Database, Map<string, UnsavedTrust>>();
  private readonly tools = new Map<string, Unsaved>();

  static of(db: Database, source: string): UnsavedTrust {
    const sources = UnsavedTrust.all.get(db) ?? new Map<string, UnsavedTrust>();
    const unsaved = sources.get(source) ?? new UnsavedTrust();
    UnsavedTrust.all.set(db, sources.set(source, unsaved));
    return unsaved;
  }

  /** By tool id. Give them to `saved` once they are. */
  entries(): [string, Unsaved][] {
    return [...this.tools];
  }

  saved(entries: readonly [string, Unsaved][]): void {
    for (const [id, entry] of entries) if (this.tools.get(id) === entry) this.tools.delete(id);
  }

  keep(judged: readonly ToolVerdict[]): void {
    for (const latest of judged) {
      const before = this.tools.get(latest.toolId);
      const others = before?.judged.filter(({ verdict }) => verdict.fingerprint !== latest.verdict.fingerprint) ?? [];
      const trusted = lastTrusted(others.map(({ verdict }) => verdict));
      const kept = others.filter(({ verdict }) => verdict === trusted);
      this.tools.set(latest.toolId, { ...before, judged: [...kept, latest] });
    }
  }

  keepHold(toolId: string, hold: ToolHold): void {
    this.tools.set(toolId, { judged: [], ...this.tools.get(toolId), hold });
  }

  layOver(known: Map<string, Trust>): Map<string, Trust> {
    for (const [id, { judged, hold }] of this.tools) {
      const stored = known.get(id);
      const verdicts = new Map(stored?.verdicts.map((verdict) => [verdict.fingerprint, verdict]));
      for (const { verdict } of judged) {
        // Another process may be able to write, and an operator may have used it.
        if (findVerdict(stored, verdict.fingerprint)?.releasedBy === undefined)
          verdicts.set(verdict.fingerprint, verdict);
      }
      known.set(id, { verdicts: [...verdicts.values()], hold: hold ?? stored?.hold });
    }
    return known;
  }
}
