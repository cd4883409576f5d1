/** Decides when an MCP server that crashed or failed to start is started again, and whether calls may start it. */
import type { ServerConfig } from "../../config/config.js";
import { pausedError } from "../failures.js";
import { BackOff } from "../guards/back-off.js";

/** A connection that lasted this long resets the back-off when it is lost. */
const STABLE_MS = 10_000;
/** A URL that fails this quickly is cheap to try, so calls to it are never paused. */
const CHEAP_ATTEMPT_MS = 1_000;

export type ReportHealth = (problem: string | undefined, isCredentialProblem?: boolean) => void;

export function createRestartPolicy(server: () => ServerConfig, report: ReportHealth) {
  const backOff = new BackOff();
  let lastProblem: string | undefined;
  let pausesCalls = false;
  let restartWanted = false;

  function setProblem(problem: string | undefined, isCredentialProblem = false): void {
    lastProblem = problem;
    report(problem, isCredentialProblem);
  }

  return {
    /** When to start the server in the background, if at all. */
    get restartAt(): number | undefined {
      return restartWanted ? backOff.nextAt : undefined;
    },

    /** Throws while calls may not start the server. They are never paused for longer than a breaker's cool-down. */
    assertMayStart(): void {
      if (lastProblem === undefined || !pausesCalls) return;
      const { nextAt, lastAt } = backOff;
      const waitMs = Math.min(nextAt, lastAt + server().circuitBreaker.cooldownMs) - Date.now();
      if (waitMs > 0) throw pausedError(lastProblem, waitMs);
    },

    /** The back-off is kept until a call is answered, since the server may exit again at once. */
    started(): void {
      restartWanted = false;
      setProblem(undefined);
    },

    /** With a connection for each caller, an answer may come after another connection has failed. */
    answered(): void {
      backOff.reset();
      if (lastProblem !== undefined) this.started();
    },

    failedToStart(problem: string, tookMs: number): void {
      backOff.fail();
      pausesCalls = server().endpoint.kind === "stdio" || tookMs > CHEAP_ATTEMPT_MS;
      restartWanted = true;
      setProblem(problem);
    },

    /** The credential is missing or was refused. Calls are not paused, as a login may come at any moment. */
    credentialFailed(problem: string): void {
      backOff.fail();
      pausesCalls = false;
      restartWanted = true;
      setProblem(problem, true);
    },

    restartNow(): void {
      restartWanted = true;
    },

    /** One lost connection does not mark the server as down: the restart will show whether it is. */
    lost(problem: string, lastedMs: number, inUse: boolean): void {
      if (lastedMs > STABLE_MS) backOff.reset();
      backOff.fail();
      const again = backOff.failures > 1;
      pausesCalls = server().endpoint.kind === "stdio";
      restartWanted = inUse || again;
      if (again) setProblem(problem);
    },

    reset(): void {
      backOff.reset();
      lastProblem = undefined;
      restartWanted = false;
    },
  };
}

export type RestartPolicy = ReturnType<typeof createRestartPolicy>;
