/** Decides when an MCP server that crashed or failed to start is started again, and whether calls may start it. */
import type { ServerConfig } from "../../config/config.js";
import { pausedError } from "../failures.js";
import { BackOff } from "../guards/back-off.js";

/** A connection that lasted this long resets the back-off when it is lost. */
const STABLE_MS = 10_000;
/** A URL that fails this quickly is cheap to try, so calls to it are never paused. */
const CHEAP_ATTEMPT_MS = 1_000;

export type ReportHealth = (problem: string | undefined, isCredentialProblem?: boolean) => void;

export class RestartPolicy {
  readonly #backOff = new BackOff();
  #problem: string | undefined;
  #pausesCalls = false;
  #restartWanted = false;
  readonly #server: () => ServerConfig;
  readonly #report: ReportHealth;

  constructor(server: () => ServerConfig, report: ReportHealth) {
    this.#server = server;
    this.#report = report;
  }

  /** When to start the server in the background, if at all. */
  get restartAt(): number | undefined {
    return this.#restartWanted ? this.#backOff.nextAt : undefined;
  }

  /** Throws while calls may not start the server. They are never paused for longer than a breaker's cool-down. */
  assertMayStart(): void {
    if (this.#problem === undefined || !this.#pausesCalls) return;
    const { nextAt, lastAt } = this.#backOff;
    const waitMs = Math.min(nextAt, lastAt + this.#server().circuitBreaker.cooldownMs) - Date.now();
    if (waitMs > 0) throw pausedError(this.#problem, waitMs);
  }

  /** The back-off is kept until a call is answered, since the server may exit again at once. */
  started(): void {
    this.#restartWanted = false;
    this.#setProblem(undefined);
  }

  /** With a connection for each caller, an answer may come after another connection has failed. */
  answered(): void {
    this.#backOff.reset();
    if (this.#problem !== undefined) this.started();
  }

  failedToStart(problem: string, tookMs: number): void {
    this.#backOff.fail();
    this.#pausesCalls = this.#server().endpoint.kind === "stdio" || tookMs > CHEAP_ATTEMPT_MS;
    this.#restartWanted = true;
    this.#setProblem(problem);
  }

  /** The credential is missing or was refused. Calls are not paused, as a login may come at any moment. */
  credentialFailed(problem: string): void {
    this.#backOff.fail();
    this.#pausesCalls = false;
    this.#restartWanted = true;
    this.#setProblem(problem, true);
  }

  restartNow(): void {
    this.#restartWanted = true;
  }

  /** One lost connection does not mark the server as down: the restart will show whether it is. */
  lost(problem: string, lastedMs: number, inUse: boolean): void {
    if (lastedMs > STABLE_MS) this.#backOff.reset();
    this.#backOff.fail();
    const again = this.#backOff.failures > 1;
    this.#pausesCalls = this.#server().endpoint.kind === "stdio";
    this.#restartWanted = inUse || again;
    if (again) this.#setProblem(problem);
  }

  reset(): void {
    this.#backOff.reset();
    this.#problem = undefined;
    this.#restartWanted = false;
  }

  #setProblem(problem: string | undefined, isCredentialProblem = false): void {
    this.#problem = problem;
    this.#report(problem, isCredentialProblem);
  }
}
