import { GatewayError } from "../lib/errors.js";
import type { Log } from "../lib/log.js";

export const RETRY_SOON = { retry_after_seconds: 2 };

class Unreachable extends GatewayError {}

/** For work that was refused or cut off because the database can't be reached, or has no time for it. */
export const isUnreachable = (error: unknown): boolean => error instanceof Unreachable;

export function unreachable(reason: string): GatewayError {
  return new Unreachable("store_unavailable", `The database can't be reached (${reason}).`, {
    hint: "Try again shortly.",
    details: { ...RETRY_SOON },
  });
}

export function overloaded(reason: string): GatewayError {
  return new Unreachable("store_unavailable", `The database gave up on a query: ${reason}.`, {
    hint: "Try again shortly. If it goes on, check the database's load and locks.",
    details: { ...RETRY_SOON },
  });
}

export function unconfirmedWrite(reason: string): GatewayError {
  const message = `The database was lost during a commit (${reason}), so the change may or may not have been stored.`;
  return new Unreachable("store_unavailable", message, {
    hint: "Once the database is back, check whether it was before you repeat it.",
    details: { ...RETRY_SOON, outcome: "unknown" },
  });
}

/** Whether the database answers, and how long this process has gone without its news. SQLite has no outages. */
export class Outage {
  private current: { reason: string; since: number } | undefined;
  /** Why waiting for the database is probably in vain, which is suspected well before an outage is certain. */
  private doubt: string | undefined;
  private readonly waiters = new Set<(error: GatewayError) => void>();
  private afterwards: (() => void)[] = [];
  private confirmedAt = performance.now();
  private outages = 0;
  /** The outages that had begun when the revision log was last read. Undefined in a process that follows no log. */
  private caughtUpWith: number | undefined;
  private readFailed = false;

  constructor(private readonly log: Log) {}

  get problem(): string | undefined {
    const { current } = this;
    return (
      current && `The database can't be reached (${current.reason}), since ${new Date(current.since).toISOString()}.`
    );
  }

  get doubted(): boolean {
    return this.doubt !== undefined;
  }

  /** What to refuse a query with, without trying it. */
  refusal(): GatewayError | undefined {
    return this.current && unreachable(this.current.reason);
  }

  suspect(reason: string): void {
    this.doubt = reason;
    for (const giveUp of this.waiters) giveUp(unreachable(reason));
  }

  begin(reason: string, since: number): void {
    this.suspect(reason);
    if (this.current) return;
    this.current = { reason, since };
    this.outages++;
    this.log.warn(
      `The database can't be reached (${reason}). Finds and calls go on from memory for up to max_outage_seconds, ` +
        "and what needs the database is refused.",
    );
  }

  /** The database has answered. */
  end(): void {
    const { current } = this;
    this.doubt = this.current = undefined;
    if (current) this.log.info(`The database is back, after ${Math.round((Date.now() - current.since) / 1000)} s.`);
    for (const listener of this.afterwards.splice(0)) listener();
  }

  /** Calls the listener once, when the database next answers. */
  whenOver(listener: () => void): void {
    this.afterwards.push(listener);
  }

  /** For work that a find or call can do without: it is waited for only while the database answers. It goes on. */
  unlessSilent<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.doubt !== undefined) reject(unreachable(this.doubt));
      else this.waiters.add(reject);
      work.then(resolve, reject).finally(() => this.waiters.delete(reject));
    });
  }

  /** Wraps the reading of the revision log. */
  async confirming<T>(read: () => Promise<T>): Promise<T> {
    const [startedAt, outages] = [performance.now(), this.outages];
    this.caughtUpWith ??= 0;
    try {
      const news = await read();
      [this.confirmedAt, this.caughtUpWith, this.readFailed] = [startedAt, outages, false];
      return news;
    } catch (error) {
      this.readFailed = true;
      throw error;
    }
  }

  /** Whether a revoked token or a quarantine could have gone unheard for longer than this. Being busy doesn't count. */
  exceeds(seconds: number): boolean {
    const cutOff = this.readFailed || (this.caughtUpWith ?? this.outages) < this.outages;
    return cutOff && performance.now() - this.confirmedAt > seconds * 1000;
  }

  requireWithin(seconds: number): void {
    if (!this.exceeds(seconds)) return;
    const message = `This node has had no news from the database for over ${seconds} s, so it can't tell what is still allowed.`;
    throw new Unreachable("store_unavailable", message, {
      hint: "Try again shortly. It serves again by itself once the database is back.",
      details: { ...RETRY_SOON },
    });
  }
}
