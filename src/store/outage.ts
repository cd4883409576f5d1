import { isOutage, type StoreHealth } from "./health.js";

export const RETRY_SOON = { retry_after_seconds: 2 };
export const isUnreachable = isOutage;
export type Outage = ReturnType<typeof outageView>;

export const outageView = (health: StoreHealth) => ({
  get problem() {
    return health.outage;
  },
  get doubted() {
    return !health.responsive;
  },
  unlessSilent<T>(work: Promise<T>) {
    work.catch(() => {});
    return health.promptly(() => work);
  },
  exceeds: (seconds: number) => health.isStale(seconds),
  requireWithin: (seconds: number) => health.assertFresh(seconds),
});
