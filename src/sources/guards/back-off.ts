/** Schedules the next try of something that keeps failing, such as a restart or a listing. */
import { backOffMs } from "../../lib/retry.js";

const FIRST_WAIT_MS = 1_000;
/** The wait doubles up to this, so that a server which is only late is soon picked up. */
const EARLY_CEILING_MS = 15_000;
const CEILING_MS = 5 * 60_000;

/** The first retry is at once. Later ones wait ever longer, up to a tenth of the time spent failing. */
export class BackOff {
  failures = 0;
  lastAt = 0;
  #firstAt = 0;

  get nextAt(): number {
    if (this.failures <= 1) return this.lastAt;
    const maxMs = Math.min(CEILING_MS, Math.max(EARLY_CEILING_MS, (this.lastAt - this.#firstAt) / 10));
    return this.lastAt + backOffMs(this.failures - 2, { firstMs: FIRST_WAIT_MS, maxMs });
  }

  fail(): void {
    this.lastAt = Date.now();
    if (this.failures++ === 0) this.#firstAt = this.lastAt;
  }

  reset(): void {
    this.failures = 0;
    this.lastAt = 0;
  }
}
