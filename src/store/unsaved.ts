/** What a degraded store could not take, and this process must go by all the same. */
import { allDefinitions, type Listing } from "../domain/listing.js";
import type { Tool } from "../domain/tool.js";
import { findVerdict, lastTrusted, type ToolHold, type ToolVerdict, type Trust } from "../domain/trust.js";
import { isOutage, outageError, type StoreHealth } from "./health.js";

interface UnsavedEntry {
  /** The latest verdict, and the last trusted one if that is another. */
  verdicts: ToolVerdict[];
  hold?: ToolHold;
}

/** One source's verdicts and holds that the store refused. They count as stored until a later write takes them along. */
export class UnsavedTrust {
  readonly #tools = new Map<string, UnsavedEntry>();

  /** By tool id. Give them to `markSaved` once they are stored. */
  entries(): [string, UnsavedEntry][] {
    return [...this.#tools];
  }

  markSaved(entries: readonly [string, UnsavedEntry][]): void {
    for (const [id, entry] of entries) if (this.#tools.get(id) === entry) this.#tools.delete(id);
  }

  keepVerdicts(verdicts: readonly ToolVerdict[]): void {
    for (const latest of verdicts) {
      const before = this.#tools.get(latest.toolId);
      const others = before?.verdicts.filter(({ verdict }) => verdict.fingerprint !== latest.verdict.fingerprint) ?? [];
      const trusted = lastTrusted(others.map(({ verdict }) => verdict));
      const kept = others.filter(({ verdict }) => verdict === trusted);
      this.#tools.set(latest.toolId, { ...before, verdicts: [...kept, latest] });
    }
  }

  keepHold(toolId: string, hold: ToolHold): void {
    this.#tools.set(toolId, { verdicts: [], ...this.#tools.get(toolId), hold });
  }

  /** Adds them to what was read from the store. */
  applyTo(stored: Map<string, Trust>): void {
    for (const [id, unsaved] of this.#tools) {
      const trust = stored.get(id);
      const verdicts = new Map(trust?.verdicts.map((verdict) => [verdict.fingerprint, verdict]));
      for (const { verdict } of unsaved.verdicts) {
        // Another process may be able to write, and an operator may have released the tool there.
        const isReleased = findVerdict(trust, verdict.fingerprint)?.releasedBy !== undefined;
        if (!isReleased) verdicts.set(verdict.fingerprint, verdict);
      }
      stored.set(id, { verdicts: [...verdicts.values()], hold: unsaved.hold ?? trust?.hold });
    }
  }
}

/**
 * What one server has listed during an outage. A scan needs the stored verdicts, so the catalog keeps the old listing,
 * and calls go on only to the tools that are the same in both.
 */
export class PendingListing {
  readonly #health: StoreHealth;
  readonly #waiters = new Set<() => void>();
  #fingerprints: Set<string> | undefined;
  #stalled = false;

  constructor(health: StoreHealth) {
    this.#health = health;
  }

  get isPending(): boolean {
    return this.#fingerprints !== undefined;
  }

  /** Watches the scanning and storing of a listing, and settles as that does. */
  async track<T>(listing: Listing, storing: Promise<T>): Promise<T> {
    const stall = (error: unknown) => {
      if (!isOutage(error)) return;
      this.#fingerprints = new Set(allDefinitions(listing).map(({ fingerprint }) => fingerprint));
      this.#stalled = true;
      for (const goAhead of this.#waiters) goAhead();
    };
    try {
      await Promise.allSettled([storing, this.#health.promptly(() => storing).catch(stall)]);
      const outcome = await storing;
      this.#fingerprints = undefined;
      return outcome;
    } finally {
      this.#stalled = false;
    }
  }

  /** A call's wait for a refresh, which ends early if only the database holds the refresh up. */
  unlessStalled(refresh: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const goAhead = () => resolve(undefined);
      if (this.#stalled) goAhead();
      this.#waiters.add(goAhead);
      refresh.then(resolve, reject).finally(() => this.#waiters.delete(goAhead));
    });
  }

  assertUnchanged({ id, fingerprint }: Tool): void {
    if (!this.#fingerprints || this.#fingerprints.has(fingerprint)) return;
    throw outageError(`${id} has changed at its server, and can't be screened while the database is out of reach.`);
  }
}
