import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { GatewayError } from "../../lib/errors.js";
import type { AllowanceStore } from "../../store/allowances.js";
import { type LimitsConfig, limitsOn } from "./limit.js";
import { quotaRefusal, takeQuotas } from "./quota.js";
import { RateLimiter } from "./rate-limit.js";

export interface AllowanceDeps {
  config: LimitsConfig;
  store: { allowances: AllowanceStore };
}

/** Room for some calls, under every limit that they meet. */
export interface Admission {
  /** They are confirmed, and go now. */
  start(): void;
  /** For the calls from this position on, which were never sent. Call it once at most. */
  giveBackFrom(position: number): Promise<void>;
}

type Calls = readonly { tool: Tool }[];

/** Rate limits and quotas together. */
export function createAllowances({ config, store }: AllowanceDeps) {
  const limiter = new RateLimiter();
  const limitsOf = (caller: Caller, calls: Calls) => ({
    rates: limitsOn("rate_limit", config, caller, calls),
    quotas: limitsOn("quota", config, caller, calls),
  });

  return {
    /** Admits all of the calls or none. The rate comes first, so that a flood never reaches the store. */
    async admit(caller: Caller, calls: Calls): Promise<Admission | undefined> {
      const { rates, quotas } = limitsOf(caller, calls);
      if (rates.length + quotas.length === 0) return undefined;
      const hold = limiter.hold(rates);
      try {
        const giveBack = quotas.length > 0 ? await takeQuotas(store.allowances, quotas) : undefined;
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
      return limiter.refusal(rates) ?? (await quotaRefusal(store.allowances, quotas));
    },
  };
}

export type Allowances = ReturnType<typeof createAllowances>;
