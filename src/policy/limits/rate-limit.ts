import { LRUCache } from "lru-cache";
import type { RateLimit } from "../../domain/rights.js";
import { GatewayError } from "../../lib/errors.js";
import { countFrom, type Limit, someCalls, tooLongHint } from "./limit.js";

const MAX_WINDOWS = 10_000;

/** Each call's time is kept, since a token bucket lets through twice the limit in one window. */
interface Window {
  times: number[];
  /** Calls that have their place, and have not started: a person may take longer to answer than the window lasts. */
  held: number;
}

export interface RateHold {
  start(): void;
  giveBackFrom(position: number): void;
}

function refusal(limit: Limit<RateLimit>, waitMs: number): GatewayError {
  const { subject, terms } = limit;
  const seconds = Math.max(1, Math.ceil(waitMs / 1000));
  const message = `${subject} is limited to ${someCalls(terms.calls)} in ${terms.per_seconds} s. Nothing was sent.`;
  return new GatewayError("rate_limited", message, {
    hint: tooLongHint(limit) ?? `Try again in ${seconds} s.`,
    details: { retry_after_seconds: seconds },
  });
}

/** Sliding windows, in this process's memory. */
export class RateLimiter {
  private windows: LRUCache<string, Window> | undefined;

  /** For the limit that takes longest to make room. */
  refusal(limits: readonly Limit<RateLimit>[]): GatewayError | undefined {
    const now = performance.now();
    const [longest] = limits
      .flatMap((limit) => {
        const { times, held } = this.windowOf(limit);
        const windowMs = limit.terms.per_seconds * 1000;
        while ((times[0] ?? now) <= now - windowMs) times.shift();
        const over = times.length + held + limit.positions.length - limit.terms.calls;
        return over > 0 ? { limit, waitMs: (times[over - 1] ?? now) - now + windowMs } : [];
      })
      .sort((a, b) => b.waitMs - a.waitMs);
    return longest && refusal(longest.limit, longest.waitMs);
  }

  /** Keeps a place for all of the calls, or throws. */
  hold(limits: readonly Limit<RateLimit>[]): RateHold {
    const refused = this.refusal(limits);
    if (refused) throw refused;
    const claims = limits.map((limit) => ({ limit, window: this.windowOf(limit) }));
    for (const { limit, window } of claims) window.held += limit.positions.length;
    let startedAt: number | undefined;
    return {
      start() {
        const now = performance.now();
        startedAt = now;
        for (const { limit, window } of claims) {
          window.held -= limit.positions.length;
          window.times.push(...limit.positions.map(() => now));
        }
      },
      giveBackFrom(first) {
        for (const { limit, window } of claims) {
          const count = countFrom(limit, first);
          if (startedAt === undefined) window.held -= count;
          else if (count > 0 && window.times.includes(startedAt))
            window.times.splice(window.times.indexOf(startedAt), count);
        }
      },
    };
  }

  private windowOf({ key }: Limit<RateLimit>): Window {
    this.windows ??= new LRUCache<string, Window>({ max: MAX_WINDOWS, memoMethod: () => ({ times: [], held: 0 }) });
    return this.windows.memo(key);
  }
}
