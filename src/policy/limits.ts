import { LRUCache } from "lru-cache";
import type { Config } from "../config/config.js";
import { requesterKey } from "../domain/approval.js";
import type { Caller } from "../domain/caller.js";
import type { Quota, RateLimit } from "../domain/rights.js";
import type { Tool } from "../domain/tool.js";
import { asGatewayError, GatewayError } from "../lib/errors.js";
import type { Charge, QuotaStore } from "../store/quotas.js";

export type LimitsConfig = Pick<Config, "rateLimit" | "quota" | "profiles">;

interface Terms {
  rate_limit: RateLimit;
  quota: Quota;
}

/** One limit, and the calls of a list that count against it. */
export interface Limit<Own> {
  key: string;
  /** Whose limit it is, to begin a sentence. */
  subject: string;
  terms: Own;
  positions: number[];
}

/** The caller's own limit is their token's, else their profile's, else the config's. A tool's is shared by all. */
export function limitsOn<Kind extends keyof Terms>(
  kind: Kind,
  config: LimitsConfig,
  caller: Caller,
  calls: readonly { tool: Tool }[],
): Limit<Terms[Kind]>[] {
  const termsIn = (source: Partial<Terms> | undefined) => source?.[kind];
  const own =
    termsIn(caller.rights) ??
    termsIn(caller.profile === undefined ? undefined : config.profiles[caller.profile]) ??
    termsIn({ rate_limit: config.rateLimit, quota: config.quota });
  const limits: Limit<Terms[Kind]>[] = [];
  if (own) limits.push({ key: requesterKey(caller), subject: "This caller", terms: own, positions: [...calls.keys()] });
  for (const [position, { tool }] of calls.entries()) {
    const terms = termsIn(tool.metadata);
    if (!terms) continue;
    const known = limits.find(({ key }) => key === tool.id);
    if (known) known.positions.push(position);
    else limits.push({ key: tool.id, subject: tool.id, terms, positions: [position] });
  }
  return limits;
}

export const countFrom = ({ positions }: Limit<unknown>, first: number) =>
  positions.filter((position) => position >= first).length;

export const someCalls = (count: number) => `${count} ${count === 1 ? "call" : "calls"}`;

export const tooLongHint = ({ positions, terms }: Limit<{ calls: number }>) =>
  positions.length > terms.calls
    ? `This list has ${positions.length}: send at most ${terms.calls} at a time.`
    : undefined;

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

function rateLimited(limit: Limit<RateLimit>, waitMs: number): GatewayError {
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
    return longest && rateLimited(longest.limit, longest.waitMs);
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

const PERIOD_MS = { hour: 3_600_000, day: 86_400_000 };

type QuotaCharge = Charge & { quota: Limit<Quota> };

/** When the UTC calendar period that holds this moment ends. */
function endOf(per: Quota["per"], now: Date): number {
  if (per === "month") return Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1);
  return (Math.floor(now.getTime() / PERIOD_MS[per]) + 1) * PERIOD_MS[per];
}

/** The last to reset comes first, so that a refusal gives the longest wait. */
function chargesOf(quotas: readonly Limit<Quota>[]): QuotaCharge[] {
  const now = new Date();
  return quotas
    .map((quota) => ({
      quota,
      subject: `${quota.terms.per} ${quota.key}`,
      resetsAt: endOf(quota.terms.per, now),
      calls: quota.positions.length,
      limit: quota.terms.calls,
    }))
    .sort((a, b) => b.resetsAt - a.resetsAt || (a.subject < b.subject ? -1 : 1));
}

function quotaExceeded({ quota, calls, limit, resetsAt }: QuotaCharge): GatewayError {
  const seconds = Math.max(1, Math.ceil((resetsAt - Date.now()) / 1000));
  const time = new Date(resetsAt).toISOString();
  const shortfall = calls === 1 ? "which is used up" : `with too few left for these ${calls}`;
  const message = `${quota.subject} has a quota of ${someCalls(limit)} per ${quota.terms.per}, ${shortfall}.`;
  return new GatewayError("quota_exceeded", `${message} Nothing was sent.`, {
    hint: tooLongHint(quota) ?? `It resets at ${time}, in ${seconds} s.`,
    details: { retry_after_seconds: seconds, resets_at: time },
  });
}

export async function quotaRefusal(store: QuotaStore, quotas: readonly Limit<Quota>[]) {
  for (const charge of chargesOf(quotas)) {
    if ((await store.used(charge)) + charge.calls > charge.limit) return quotaExceeded(charge);
  }
  return undefined;
}

/** Counts all of the calls, or throws. Resolves to the function that gives back those from a position on. */
export async function takeQuotas(store: QuotaStore, quotas: readonly Limit<Quota>[]) {
  const charges = chargesOf(quotas);
  await store.take(charges, quotaExceeded).catch((cause: unknown) => {
    const { code, message, hint, details } = asGatewayError(cause);
    if (code !== "store_unavailable") throw cause;
    throw new GatewayError(code, `The call is under a quota and can't be counted, so it was not sent. ${message}`, {
      hint,
      details,
      cause,
    });
  });
  return async (first: number): Promise<void> => {
    const unused = charges
      .map((charge) => ({ ...charge, calls: countFrom(charge.quota, first) }))
      .filter(({ calls }) => calls > 0);
    // If this fails the count is too high, which is the safe side, and the call's own outcome matters more.
    if (unused.length > 0) await store.giveBack(unused).catch(() => {});
  };
}

export interface CallLimitDeps {
  config: LimitsConfig;
  store: { quotas: QuotaStore };
}

/** Room for some calls, under every limit that they meet. */
export interface Reservation {
  /** They are confirmed, and go now. */
  start(): void;
  /** For the calls from this position on, which were never sent. Call it once at most. */
  giveBackFrom(position: number): Promise<void>;
}

type Calls = readonly { tool: Tool }[];

/** Rate limits and quotas together. */
export function createCallLimits({ config, store }: CallLimitDeps) {
  const limiter = new RateLimiter();
  const limitsOf = (caller: Caller, calls: Calls) => ({
    rates: limitsOn("rate_limit", config, caller, calls),
    quotas: limitsOn("quota", config, caller, calls),
  });

  return {
    /** Admits all of the calls or none. The rate comes first, so that a flood never reaches the store. */
    async admit(caller: Caller, calls: Calls): Promise<Reservation | undefined> {
      const { rates, quotas } = limitsOf(caller, calls);
      if (rates.length + quotas.length === 0) return undefined;
      const hold = limiter.hold(rates);
      try {
        const giveBack = quotas.length > 0 ? await takeQuotas(store.quotas, quotas) : undefined;
        return {
          start: hold.start,
          async giveBackFrom(position) {
            hold.giveBackFrom(position);
            await giveBack?.(position);
          },
        };
      } catch (error) {
        hold.giveBackFrom(0);
        throw error;
      }
    },

    /** What `admit` would throw, with nothing counted. */
    async refusal(caller: Caller, calls: Calls): Promise<GatewayError | undefined> {
      const { rates, quotas } = limitsOf(caller, calls);
      return limiter.refusal(rates) ?? (await quotaRefusal(store.quotas, quotas));
    },
  };
}

export type CallLimits = ReturnType<typeof createCallLimits>;
