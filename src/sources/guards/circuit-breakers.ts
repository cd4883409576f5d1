/** Circuit breakers: after several transport errors in a row, calls are refused for a while without being sent. */
import type { ServerConfig } from "../../config/config.js";
import { pausedError, type TransportError } from "../failures.js";

/** Failures in a row. A streak exists only until the next answer, so a healthy call costs one look-up. */
interface Streak {
  failures: number;
  subjects: Set<string>;
  countedAt: number;
  /** Why calls are refused. It is set once the breaker is open. */
  cause?: string;
  openUntil: number;
}

const newStreak = (): Streak => ({ failures: 0, subjects: new Set(), countedAt: 0, openUntil: 0 });

function refuseIfOpen(streak: Streak | undefined): void {
  if (streak?.cause === undefined) return;
  const waitMs = streak.openUntil - performance.now();
  if (waitMs > 0) throw pausedError(streak.cause, waitMs);
}

/** The circuit breakers of one server and of each of its subjects: a tool, or a method such as `resources/read`. */
export function createCircuitBreakers(
  server: () => ServerConfig,
  /** Called with the cause when the server's breaker opens, and with undefined when it closes. */
  onChange: (problem: string | undefined) => void,
) {
  let ofServer: Streak | undefined;
  const bySubject = new Map<string, Streak>();

  function coolDown(streak: Streak): void {
    streak.openUntil = performance.now() + server().circuitBreaker.cooldownMs;
  }

  return {
    /** Throws while the server's breaker is open. */
    assertClosed(): void {
      refuseIfOpen(ofServer);
    },

    /** Throws while the server's or the subject's breaker is open. After each cool-down, one trial call passes. */
    admit(subject: string): void {
      const own = bySubject.get(subject);
      if (!own && !ofServer) return;
      const open = [ofServer, own].filter((streak): streak is Streak => streak?.cause !== undefined);
      for (const streak of open) refuseIfOpen(streak);
      for (const streak of open) coolDown(streak);
    },

    answered(subject: string): void {
      const wasOpen = ofServer?.cause !== undefined;
      ofServer = undefined;
      bySubject.delete(subject);
      if (wasOpen) onChange(undefined);
    },

    failed(subject: string, error: TransportError, startedAt: number): void {
      const { name, circuitBreaker } = server();
      const own = bySubject.get(subject) ?? newStreak();
      bySubject.set(subject, own);
      ofServer ??= newStreak();

      const count = (streak: Streak, what: string, minSubjects: number) => {
        // Concurrent calls that one crash ended count as one failure.
        if (error.kind !== "timeout" && startedAt < streak.countedAt) return false;
        streak.countedAt = performance.now();
        streak.subjects.add(subject);
        if (++streak.failures < circuitBreaker.failures || streak.subjects.size < minSubjects) return false;
        streak.cause = `Calls to ${what} are paused after ${streak.failures} failed in a row. The last: ${error.message}`;
        coolDown(streak);
        return true;
      };
      count(own, subject, 1);
      // One failing tool says nothing of the others, so the server's breaker needs two.
      if (count(ofServer, `server "${name}"`, 2)) onChange(ofServer.cause);
    },

    reset(): void {
      ofServer = undefined;
      bySubject.clear();
    },
  };
}

export type CircuitBreakers = ReturnType<typeof createCircuitBreakers>;
