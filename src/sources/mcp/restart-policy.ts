import type { ServerConfig } from "../../config/config.js";
import { pausedError } from "../failures.js";
import { BackOff } from "../guards/back-off.js";

/** A connection that lasted this long did not fail for the same reason as the one before. */
const STABLE_MS = 10_000;
/** A URL that fails this quickly costs nothing to try, and may be back at any moment. */
const CHEAP_ATTEMPT_MS = 1_000;

/** What a server's starts and exits say of its health, and when it is next worth starting. */
export class RestartPolicy {
  private readonly backOff = new BackOff();
  private problem: string | undefined;
  private holdsCalls = false;
  private restartWanted = false;

  constructor(
    private readonly server: Pick<ServerConfig, "endpoint" | "circuitBreaker">,
    private readonly report: (problem: string | undefined, ofCredential?: boolean) => void,
  ) {}

  /** When to start it with no call asking, if at all. */
  get restartAt(): number | undefined {
    return this.restartWanted ? this.backOff.nextAt : undefined;
  }

  /** Throws while a call should not start it. A caller never waits longer than a breaker's cool-down. */
  check(): void {
    if (this.problem === undefined || !this.holdsCalls) return;
    const { nextAt, lastAt } = this.backOff;
    const waitMs = Math.min(nextAt, lastAt + this.server.circuitBreaker.cooldownMs) - Date.now();
    if (waitMs > 0) throw pausedError(this.problem, waitMs);
  }

  /** Failures are not yet forgotten, since it may exit again at once. */
  started(): void {
    this.restartWanted = false;
    this.setProblem(undefined);
  }

  /** With a connection for each caller, this may come after another's has failed. */
  answered(): void {
    this.backOff.reset();
    if (this.problem !== undefined) this.started();
  }

  failedToStart(problem: string, tookMs: number): void {
    this.backOff.fail();
    this.holdsCalls = this.server.endpoint.kind === "stdio" || tookMs > CHEAP_ATTEMPT_MS;
    this.restartWanted = true;
    this.setProblem(problem);
  }

  /** Its credential is missing or refused. No call is held off, as a login may come at any moment. */
  lockedOut(problem: string): void {
    this.backOff.fail();
    this.holdsCalls = false;
    this.restartWanted = true;
    this.problem = problem;
    this.report(problem, true);
  }

  /** It is worth starting now. */
  wake(): void {
    this.restartWanted = true;
  }

  /** One loss is not ill health: the restart will show whether it is well. */
  lost(problem: string, lastedMs: number, inUse: boolean): void {
    if (lastedMs > STABLE_MS) this.backOff.reset();
    this.backOff.fail();
    const again = this.backOff.failures > 1;
    this.holdsCalls = this.server.endpoint.kind === "stdio";
    this.restartWanted = inUse || again;
    if (again) this.setProblem(problem);
  }

  reset(): void {
    this.backOff.reset();
    this.problem = undefined;
    this.restartWanted = false;
  }

  private setProblem(problem: string | undefined): void {
    this.problem = problem;
    this.report(problem);
  }
}
