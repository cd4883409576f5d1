/** The limits on one server's calls: `max_concurrent_calls` and `max_queued_calls`. */
import type { ServerConfig } from "../../config/config.js";
import { cancelledError, settlesWithin } from "../../lib/async.js";
import type { GatewayError } from "../../lib/errors.js";
import { notSent, stoppedError } from "../failures.js";

/** Clients give the gateway about two seconds to exit, and stopping a stubborn server takes over half of that. */
const DEFAULT_GRACE_MS = 500;

export type Load = Record<"running" | "waiting", number>;

export const cancelledUnsent = () => notSent("cancelled", cancelledError().message);

/** Lets a bounded number of calls run, and a bounded number wait, in order of arrival. */
export class CallQueue {
  closed = false;
  #running = 0;
  readonly #waiting = new Set<(refusal?: GatewayError) => void>();
  #drained: Promise<void> | undefined;
  #endDrain: (() => void) | undefined;
  readonly #server: () => ServerConfig;

  constructor(server: () => ServerConfig) {
    this.#server = server;
  }

  get load(): Load {
    return { running: this.#running, waiting: this.#waiting.size };
  }

  /** Returns undefined when the call may run at once, else a wait for its turn. A call that runs must then `leave`. */
  enter(timeoutMs: number, signal: AbortSignal | undefined): Promise<void> | undefined {
    const { name, maxConcurrentCalls, maxQueuedCalls } = this.#server();
    if (signal?.aborted) throw cancelledUnsent();
    if (this.#running < maxConcurrentCalls) {
      this.#running++;
      return undefined;
    }
    if (this.#waiting.size >= maxQueuedCalls) {
      throw notSent(
        "busy",
        `Server "${name}" is busy: its limits are ${maxConcurrentCalls} running and ${maxQueuedCalls} waiting calls.`,
        'The call was not sent. Try again shortly, or raise "max_concurrent_calls" or "max_queued_calls".',
      );
    }
    return new Promise((resolve, reject) => {
      const settle = (refusal?: GatewayError) => {
        this.#waiting.delete(settle);
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        if (refusal) reject(refusal);
        else resolve();
      };
      const cancel = () => settle(cancelledUnsent());
      const timer = setTimeout(() => {
        const message = `Server "${name}" was busy with other calls for ${timeoutMs / 1000} s, so this one was not sent.`;
        settle(notSent("upstream_timeout", message));
      }, timeoutMs);
      signal?.addEventListener("abort", cancel);
      this.#waiting.add(settle);
    });
  }

  leave(): void {
    const [next] = this.#waiting;
    if (next) next();
    else if (--this.#running === 0) this.#endDrain?.();
  }

  /** Refuses new and waiting calls, and gives running ones `graceMs` to finish. The earliest deadline applies. */
  async drain(graceMs = DEFAULT_GRACE_MS): Promise<void> {
    this.closed = true;
    for (const settle of this.#waiting) settle(stoppedError(this.#server().name));
    if (this.#running === 0) return;
    this.#drained ??= new Promise((resolve) => (this.#endDrain = resolve));
    await settlesWithin(this.#drained, graceMs);
    this.#endDrain?.();
  }
}
