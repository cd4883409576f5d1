import type { ServerConfig } from "../../config/config.js";
import { pausedError, type TransportError } from "../failures.js";

/** Faults in a row. It exists only until the next answer, so a healthy call costs one look-up. */
interface Streak {
  faults: number;
  subjects: Set<string>;
  countedAt: number;
  /** Set once it is open. */
  cause?: string;
  openUntil: number;
}

const newStreak = (): Streak => ({ faults: 0, subjects: new Set(), countedAt: 0, openUntil: 0 });

function refuseIfOpen(streak: Streak | undefined): void {
  if (streak?.cause === undefined) return;
  const waitMs = streak.openUntil - performance.now();
  if (waitMs > 0) throw pausedError(streak.cause, waitMs);
}

/** The circuit breakers of one server and of each of its subjects: a tool, or a method such as `resources/read`. */
export class CircuitBreakers {
  private whole: Streak | undefined;
  private readonly bySubject = new Map<string, Streak>();

  constructor(
    private readonly server: Pick<ServerConfig, "name" | "circuitBreaker">,
    /** Hears why the server's breaker opened, and undefined when it closes. */
    private readonly onChange: (problem: string | undefined) => void,
  ) {}

  /** Throws while the server's breaker is open. */
  check(): void {
    refuseIfOpen(this.whole);
  }

  /** Throws while either breaker is open. After a cool-down one call passes as a trial, which starts the next. */
  admit(subject: string): void {
    const own = this.bySubject.get(subject);
    if (!own && !this.whole) return;
    const open = [this.whole, own].filter((streak): streak is Streak => streak?.cause !== undefined);
    for (const streak of open) refuseIfOpen(streak);
    for (const streak of open) this.coolDown(streak);
  }

  answered(subject: string): void {
    const wasOpen = this.whole?.cause !== undefined;
    this.whole = undefined;
    this.bySubject.delete(subject);
    if (wasOpen) this.onChange(undefined);
  }

  failed(subject: string, fault: TransportError, startedAt: number): void {
    const { name, circuitBreaker } = this.server;
    const own = this.bySubject.get(subject) ?? newStreak();
    this.bySubject.set(subject, own);
    this.whole ??= newStreak();

    const count = (streak: Streak, what: string, leastSubjects: number) => {
      // Calls that were under way together and fell to one crash are one fault.
      if (fault.kind !== "timeout" && startedAt < streak.countedAt) return false;
      streak.countedAt = performance.now();
      streak.subjects.add(subject);
      if (++streak.faults < circuitBreaker.failures || streak.subjects.size < leastSubjects) return false;
      streak.cause = `Calls to ${what} are paused after ${streak.faults} failed in a row. The last: ${fault.message}`;
      this.coolDown(streak);
      return true;
    };
    count(own, subject, 1);
    // However often one tool fails, it says nothing of the others.
    if (count(this.whole, `server "${name}"`, 2)) this.onChange(this.whole.cause);
  }

  reset(): void {
    this.whole = undefined;
    this.bySubject.clear();
  }

  private coolDown(streak: Streak): void {
    streak.openUntil = performance.now() + this.server.circuitBreaker.cooldownMs;
  }
}
