import type { Quota } from "../../domain/rights.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import type { AllowanceStore, Charge } from "../../store/allowances.js";
import { countFrom, type Limit, someCalls, tooLongHint } from "./limit.js";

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

function refusal({ quota, calls, limit, resetsAt }: QuotaCharge): GatewayError {
  const seconds = Math.max(1, Math.ceil((resetsAt - Date.now()) / 1000));
  const time = new Date(resetsAt).toISOString();
  const shortfall = calls === 1 ? "which is used up" : `with too few left for these ${calls}`;
  const message = `${quota.subject} has a quota of ${someCalls(limit)} per ${quota.terms.per}, ${shortfall}.`;
  return new GatewayError("quota_exceeded", `${message} Nothing was sent.`, {
    hint: tooLongHint(quota) ?? `It resets at ${time}, in ${seconds} s.`,
    details: { retry_after_seconds: seconds, resets_at: time },
  });
}

export async function quotaRefusal(store: AllowanceStore, quotas: readonly Limit<Quota>[]) {
  for (const charge of chargesOf(quotas)) {
    if ((await store.used(charge)) + charge.calls > charge.limit) return refusal(charge);
  }
  return undefined;
}

/** Counts all of the calls, or throws. Resolves to the function that gives back those from a position on. */
export async function takeQuotas(store: AllowanceStore, quotas: readonly Limit<Quota>[]) {
  const charges = chargesOf(quotas);
  await store.take(charges, refusal).catch((cause: unknown) => {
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
