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
export class CircuitBreakers {
  #ofServer: Streak | undefined;
  readonly #bySubject = new Map<string, Streak>();
  readonly #server: () => ServerConfig;
  /** Called with the cause when the server's breaker opens, and with undefined when it closes. */
  readonly #onChange: (problem: string | undefined) => void;

  constructor(
    server: () => ServerConfig,

    onChange: (problem: string | undefined) => void,
  ) {
    this.#server = server;
    this.#onChange = onChange;
  }

  /** Throws while the server's breaker is open. */
  assertClosed(): void {
    refuseIfOpen(this.#ofServer);
  }

  /** Throws while the server's or the subject's breaker is open. After each cool-down, one trial call passes. */
  admit(subject: string): void {
    const own = this.#bySubject.get(subject);
    if (!own && !this.#ofServer) return;
    const open = [this.#ofServer, own].filter((streak): streak is Streak => streak?.cause !== undefined);
    for (const streak of open) refuseIfOpen(streak);
    for (const streak of open) this.#coolDown(streak);
  }

  answered(subject: string): void {
    const wasOpen = this.#ofServer?.cause !== undefined;
    this.#ofServer = undefined;
    this.#bySubject.delete(subject);
    if (wasOpen) this.#onChange(undefined);
  }

  failed(subject: string, error: TransportError, startedAt: number): void {
    const { name, circuitBreaker } = this.#server();
    const own = this.#bySubject.get(subject) ?? newStreak();
    this.#bySubject.set(subject, own);
    this.#ofServer ??= newStreak();

    const count = (streak: Streak, what: string, minSubjects: number) => {
      // Concurrent calls that one crash ended count as one failure.
      if (error.kind !== "timeout" && startedAt < streak.countedAt) return false;
      streak.countedAt = performance.now();
      streak.subjects.add(subject);
      if (++streak.failures < circuitBreaker.failures || streak.subjects.size < minSubjects) return false;
      streak.cause = `Calls to ${what} are paused after ${streak.failures} failed in a row. The last: ${error.message}`;
      this.#coolDown(streak);
      return true;
    };
    count(own, subject, 1);
    // One failing tool says nothing of the others, so the server's breaker needs two.
    if (count(this.#ofServer, `server "${name}"`, 2)) this.#onChange(this.#ofServer.cause);
  }

  reset(): void {
    this.#ofServer = undefined;
    this.#bySubject.clear();
  }

  #coolDown(streak: Streak): void {
    streak.openUntil = performance.now() + this.#server().circuitBreaker.cooldownMs;
  }
}
