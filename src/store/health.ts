/**
 * The store's degraded mode: what this process knows of an unreachable or unwritable store, and what a query does then.
 *
 * A store method is essential unless it says otherwise, and is refused with `store_unavailable`. The others wrap their
 * query in `promptly`, `bestEffort` or `eventually`, so that no caller has to know why the store failed.
 */
import { GatewayError, messageOf, rootCause } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import { isBusy } from "./busy.js";

class OutageError extends GatewayError {}

/** Whether work was refused or cut off because PostgreSQL can't be reached, or has no time for it. */
export const isOutage = (error: unknown): boolean => error instanceof OutageError;

export function outageError(message: string, hint = "Try again shortly.", details = {}): GatewayError {
  return new OutageError("store_unavailable", message, { hint, details: { retry_after_seconds: 2, ...details } });
}

export const unreachable = (reason: string) => outageError(`The database can't be reached (${reason}).`);

export function unwritable(cause: unknown, onPostgres: boolean): GatewayError {
  const isLocked = !onPostgres && isBusy(rootCause(cause));
  const reason = isLocked ? "another process holds its write lock" : messageOf(cause);
  let hint = "Check that the data folder is writable and that its disk has room.";
  if (isLocked) hint = "Try again. If it goes on, resume or end the Toolcaddy process that is suspended.";
  if (onPostgres) hint = "Check that the database is the primary, that its user may write, and that its disk has room.";
  return new GatewayError("store_unavailable", `The store can't be written: ${reason}.`, { hint, cause });
}

/** All that code outside the store may ask about its health. */
export type HealthReport = Pick<StoreHealth, "outage" | "problem" | "responsive" | "isStale" | "assertFresh">;

export class StoreHealth {
  readonly #log: Log;
  #outage: { reason: string; since: number } | undefined;
  #outageCount = 0;
  /** Set as soon as the heartbeat is late, which is well before an outage is certain. */
  #slowReason: string | undefined;
  /** Why the last write failed, until one succeeds. */
  #writeProblem: string | undefined;
  #warned = false;
  readonly #promptWaiters = new Set<(error: GatewayError) => void>();
  readonly #retries: (() => void)[] = [];
  /** The last reading of the revision log. Undefined in a process that follows no log. */
  #lastRead: { at: number; outageCount: number; failedSince: boolean } | undefined;
  readonly #openedAt = performance.now();

  constructor(log: Log) {
    this.#log = log;
  }

  /** Why PostgreSQL can't be reached, while that lasts. SQLite has no outages. */
  get outage(): string | undefined {
    if (!this.#outage) return undefined;
    const { reason, since } = this.#outage;
    return `The database can't be reached (${reason}), since ${new Date(since).toISOString()}.`;
  }

  /** The outage, or else why the last write failed. */
  get problem(): string | undefined {
    return this.outage ?? this.#writeProblem;
  }

  /** False while waiting for the database is probably in vain, so background work should be put off. */
  get responsive(): boolean {
    return this.#slowReason === undefined;
  }

  /** Whether a revoked token or a quarantine could have gone unheard for longer than this. Being busy doesn't count. */
  isStale(seconds: number): boolean {
    const read = this.#lastRead;
    if (!read || (!read.failedSince && read.outageCount === this.#outageCount)) return false;
    return performance.now() - read.at > seconds * 1000;
  }

  assertFresh(seconds: number): void {
    if (!this.isStale(seconds)) return;
    throw outageError(
      `This node has had no news from the database for over ${seconds} s, so it can't tell what is still allowed.`,
      "Try again shortly. It serves again by itself once the database is back.",
    );
  }

  /** For a query that a find or call can do without: it is refused as soon as the database is slow, and runs on unheard. */
  promptly<T>(query: () => Promise<T>): Promise<T> {
    if (this.#slowReason !== undefined) return Promise.reject(unreachable(this.#slowReason));
    return new Promise((resolve, reject) => {
      this.#promptWaiters.add(reject);
      query()
        .then(resolve, reject)
        .finally(() => this.#promptWaiters.delete(reject));
    });
  }

  /** For a query whose failure must not fail its caller: it resolves to undefined instead. */
  bestEffort<T>(query: Promise<T>): Promise<T | undefined> {
    return query.catch((error: unknown) => {
      if (!isOutage(error))
        this.#warnOnce(`The store failed, and finds and calls go on without it: ${messageOf(error)}`);
      return undefined;
    });
  }

  /** For a best-effort write that must not be lost to an outage: it is made again when the database is back. */
  async eventually(write: () => Promise<unknown>): Promise<void> {
    const attempt = write().catch((error: unknown) => {
      if (!isOutage(error)) throw error;
      this.#retries.push(() => void this.eventually(write));
    });
    await this.bestEffort(attempt);
  }

  /** During an outage, the error with which to refuse a query without trying it. */
  refusal(): GatewayError | undefined {
    return this.#outage && unreachable(this.#outage.reason);
  }

  noteSlow(reason: string): void {
    this.#slowReason = reason;
    for (const giveUp of this.#promptWaiters) giveUp(unreachable(reason));
  }

  noteOutage(reason: string, since: number): void {
    this.noteSlow(reason);
    if (this.#outage) return;
    this.#outage = { reason, since };
    this.#outageCount++;
    this.#log.warn(
      `The database can't be reached (${reason}). Finds and calls go on from memory for up to max_outage_seconds, ` +
        "and what needs the database is refused.",
    );
  }

  noteAnswer(): void {
    const ended = this.#outage;
    this.#slowReason = this.#outage = undefined;
    if (ended) this.#log.info(`The database is back, after ${Math.round((Date.now() - ended.since) / 1000)} s.`);
    for (const retry of this.#retries.splice(0)) retry();
  }

  noteWrite(failure?: GatewayError): void {
    this.#writeProblem = failure?.message;
    if (failure)
      this.#warnOnce(`${failure.message} Finds and calls go on, and are recorded once it can be. ${failure.hint}`);
  }

  /** Wraps each reading of the revision log, by which `isStale` is measured. */
  async trackRevisions<T>(read: () => Promise<T>): Promise<T> {
    const reading = { at: performance.now(), outageCount: this.#outageCount, failedSince: false };
    this.#lastRead ??= { at: this.#openedAt, outageCount: 0, failedSince: false };
    try {
      const revisions = await read();
      this.#lastRead = reading;
      return revisions;
    } catch (error) {
      this.#lastRead.failedSince = true;
      throw error;
    }
  }

  /** On a disk that is nearly full, small writes succeed between large ones that fail, and each would warn again. */
  #warnOnce(message: string): void {
    if (!this.#warned) this.#log.warn(message);
    this.#warned = true;
  }
}
