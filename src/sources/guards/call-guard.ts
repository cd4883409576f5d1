import { setTimeout as delay } from "node:timers/promises";
import type { ServerConfig } from "../../config/config.js";
import { matchKnownError } from "../../domain/known-errors.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { isJsonObject } from "../../lib/json/values.js";
import { neverRan, notSent, TransportError } from "../failures.js";
import type { CallQueue } from "./call-queue.js";
import { CircuitBreakers } from "./circuit-breakers.js";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface CallRules {
  /** What its breaker is named after. */
  subject: string;
  timeoutMs: number;
  retries: number;
  /** Running it twice does no harm. */
  repeatable: boolean;
  /** What the tool declares of a result or an error, if anything. */
  retryable?(outcome: unknown): boolean | undefined;
}

/** `mayHaveRun` says that an earlier attempt may have reached the server. */
export type Attempt<T> = (timeoutMs: number, mayHaveRun: boolean) => Promise<T>;

export function callRules(
  { id, safety, definition: { annotations }, metadata }: Tool,
  server: ServerConfig,
): CallRules {
  return {
    subject: id,
    timeoutMs: Math.min(metadata.timeout_ms ?? server.callTimeoutMs, LONGEST_TIMER_MS),
    retries: server.pooled ? 0 : (metadata.retry?.attempts ?? server.retries),
    repeatable: safety === "read" || (isJsonObject(annotations) && annotations.idempotentHint === true),
    retryable: metadata.errors && ((outcome) => matchKnownError(metadata, outcome)?.retryable),
  };
}

/** Carries a tool's own error through the retries, as only what is thrown is tried again. */
class FailedResult<T> {
  constructor(readonly result: T) {}
}

function throwingRetryable<T>({ retryable }: CallRules, attempt: Attempt<T>): Attempt<T> {
  if (!retryable) return attempt;
  return async (...terms) => {
    const result = await attempt(...terms);
    if (retryable(result)) throw new FailedResult(result);
    return result;
  };
}

function mayPass(failure: unknown, { retryable }: CallRules): boolean {
  if (failure instanceof FailedResult) return true;
  return retryable?.(failure) ?? (failure instanceof TransportError && failure.kind === "transient");
}

export const retryPauseMs = (done: number) =>
  Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** done) * (1 + Math.random());

export const stoppedError = (server: string) => notSent("cancelled", `The connection to "${server}" is closing.`);

/** What stands between callers and one server: breakers, a bounded queue and retries. */
export class CallGuard {
  readonly breakers: CircuitBreakers;

  constructor(
    private readonly server: ServerConfig,
    private readonly queue: CallQueue,
    onBreaker: (problem: string | undefined) => void,
  ) {
    this.breakers = new CircuitBreakers(server, onBreaker);
  }

  async run<T>(terms: CallRules, signal: AbortSignal | undefined, attempt: Attempt<T>): Promise<T> {
    if (this.queue.closed) throw stoppedError(this.server.name);
    this.breakers.admit(terms.subject);
    const turn = this.queue.enter(terms.timeoutMs, signal);
    if (turn) await turn;
    const startedAt = performance.now();
    try {
      const once = throwingRetryable(terms, attempt);
      const result = await once(terms.timeoutMs, false).catch((error: unknown) =>
        this.retry(error, terms, startedAt, signal, once),
      );
      this.breakers.answered(terms.subject);
      return result;
    } catch (error) {
      if (error instanceof TransportError) this.breakers.failed(terms.subject, error, startedAt);
      else if (error instanceof GatewayError && error.code === "upstream_failed") this.breakers.answered(terms.subject);
      throw error;
    } finally {
      this.queue.leave();
    }
  }

  /** All attempts share the call's one timeout, and each gets at least half of it. */
  private async retry<T>(
    first: unknown,
    terms: CallRules,
    startedAt: number,
    signal: AbortSignal | undefined,
    attempt: Attempt<T>,
  ): Promise<T> {
    const { timeoutMs, retries, repeatable } = terms;
    let latest = first;
    let told = first;
    for (let done = 0; done < retries; done++) {
      if (!(mayPass(latest, terms) && (repeatable || neverRan(latest)))) break;
      const pauseMs = retryPauseMs(done);
      const leftMs = Math.floor(timeoutMs - (performance.now() - startedAt) - pauseMs);
      if (leftMs < timeoutMs / 2) break;
      if (!(await delay(pauseMs, true, { signal }).catch(() => false)) || this.queue.closed) break;
      try {
        return await attempt(leftMs, !neverRan(told));
      } catch (error) {
        latest = error;
        // That a later attempt was not sent must not hide that an earlier one was.
        if (neverRan(told) || !neverRan(error)) told = error;
      }
    }
    if (told instanceof FailedResult) return told.result as T;
    throw told;
  }
}
