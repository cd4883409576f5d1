/** One health check: a GET, repeated at an interval. */
import type { Fetch } from "../../access/credentials/authorized-fetch.js";
import type { HealthCheck } from "../../config/health-check.js";
import { GatewayError } from "../../lib/errors.js";

const DEFAULT_INTERVAL_SECONDS = 30;
const LONGEST_INTERVAL_MS = 86_400_000;
const TIMEOUT_MS = 5_000;
/** A first failure is checked again this soon, and only a second one counts. */
const CONFIRM_MS = 250;

export interface ProbeOptions {
  check: HealthCheck;
  fetch: Fetch;
  /** Called with the first outcome, and with each change. */
  onChange(problem: string | undefined): void;
}

/** The message leaves out the URL, which may hold a key. */
function describeFailure(error: unknown): string {
  if (error instanceof GatewayError) return error.message;
  if (error instanceof Error && error.name === "TimeoutError") return `no answer within ${TIMEOUT_MS / 1000} s.`;
  const code = error instanceof Error ? (error.cause as NodeJS.ErrnoException | undefined)?.code : undefined;
  return `it could not be reached${code ? ` (${code})` : ""}.`;
}

export async function checkOnce(
  { check, fetch }: ProbeOptions,
  request = new AbortController(),
): Promise<string | undefined> {
  const timer = setTimeout(() => request.abort(new DOMException("", "TimeoutError")), TIMEOUT_MS).unref();
  try {
    const { ok, status, body } = await fetch(check.url, { signal: request.signal });
    await body?.cancel();
    return ok ? undefined : `Its health check fails: it answered HTTP ${status}.`;
  } catch (error) {
    return `Its health check fails: ${describeFailure(error)}`;
  } finally {
    clearTimeout(timer);
  }
}

/** Any 2xx answer is a pass, and two failures in a row are a problem. */
export class Probe {
  problem: string | undefined;
  hasOutcome = false;
  #failures = 0;
  #timer: NodeJS.Timeout | undefined;
  #request: AbortController | undefined;
  #stopped = false;
  #options: ProbeOptions;

  constructor(options: ProbeOptions) {
    this.#options = options;
    this.#schedule(0);
  }

  follow(options: ProbeOptions): this {
    const isRetimed = options.check.interval_seconds !== this.#options.check.interval_seconds;
    this.#options = options;
    if (isRetimed && !this.#request) this.#schedule(0);
    return this;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#request?.abort();
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#run(), Math.min(ms, LONGEST_INTERVAL_MS)).unref();
  }

  async #run(): Promise<void> {
    this.#request = new AbortController();
    const problem = await checkOnce(this.#options, this.#request);
    this.#request = undefined;
    if (this.#stopped) return;
    this.#failures = problem === undefined ? 0 : this.#failures + 1;
    if (this.#failures === 1) return this.#schedule(CONFIRM_MS);
    this.#schedule((this.#options.check.interval_seconds ?? DEFAULT_INTERVAL_SECONDS) * 1000);
    if (this.hasOutcome && problem === this.problem) return;
    this.hasOutcome = true;
    this.problem = problem;
    this.#options.onChange(problem);
  }
}
