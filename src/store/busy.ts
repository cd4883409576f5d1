/** Waits for a lock that another process holds. */
import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

const PATIENCE_MS = 15_000;
const STUCK_AFTER_MS = 3_000;
const LONGEST_PAUSE_MS = 50;

export const hasCode = (error: unknown, code: RegExp) =>
  error instanceof Error && "code" in error && code.test(String(error.code));

/** 40P01 is PostgreSQL's deadlock, which workspaces can meet in the tables that they share. */
export const isBusy = (error: unknown) => hasCode(error, /^(SQLITE_BUSY|40P01)/);

/**
 * Detects a process that was suspended while it had SQLite's write lock: one that is at work keeps changing the WAL file.
 * A connection's writes share one watch, so that they don't each wait in turn for the same process.
 */
export class LockWatch {
  private seen: { log: string; since: number } | undefined;

  constructor(private readonly file: string) {}

  holderIsStuck(): boolean {
    const stats = statSync(`${this.file}-wal`, { throwIfNoEntry: false });
    const log = `${stats?.size} ${stats?.mtimeMs}`;
    if (this.seen?.log !== log) this.seen = { log, since: performance.now() };
    return performance.now() - this.seen.since > STUCK_AFTER_MS;
  }

  reset(): void {
    this.seen = undefined;
  }
}

/** Waits for another process's lock between attempts. SQLite's own wait would block every call under way. */
export async function whenFree<T>(attempt: () => Promise<T>, lock?: LockWatch): Promise<T> {
  const giveUpAt = performance.now() + PATIENCE_MS;
  for (let pause = 2; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      const outcome = await attempt();
      lock?.reset();
      return outcome;
    } catch (error) {
      if (!isBusy(error) || lock?.holderIsStuck() || performance.now() > giveUpAt) throw error;
      await delay(pause * (0.5 + Math.random()));
    }
  }
}
