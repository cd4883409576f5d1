import { oneAtATime } from "../lib/async.js";
import type { Database } from "./database.js";

const POLL_MS = 250;
/** Where notices bring the news, polling only repairs one that was missed. */
const REPAIR_MS = 2_000;

/**
 * Calls `look` whenever another process may have changed the workspace: at each notice, and at intervals. Its runs never
 * overlap, and news during one leads to another. A failure is for `look` to report. Returns the function that stops it.
 */
export type Watch = (look: () => Promise<void>) => () => Promise<void>;

export interface NoticeListener {
  /** There is news, or there may have been some while nobody listened. */
  onNotice(): void;
  onListening(listening: boolean): void;
}

/** Nothing runs until something watches. */
export function createWatch(db: Database): Watch {
  const watchers = new Set<() => Promise<void>>();
  let stop: (() => void) | undefined;

  function wakeAll(): void {
    for (const wake of watchers) void wake();
  }

  function start(): () => void {
    let stopped = false;
    let timer: NodeJS.Timeout | undefined;
    const onListening = (listening: boolean) => {
      clearInterval(timer);
      if (!stopped) timer = setInterval(wakeAll, listening ? REPAIR_MS : POLL_MS).unref();
    };
    onListening(false);
    db.postgres?.listen({ onNotice: wakeAll, onListening });
    return () => {
      stopped = true;
      db.postgres?.listen(undefined);
      clearInterval(timer);
    };
  }

  return (look) => {
    const wake = oneAtATime(async () => {
      if (watchers.has(wake)) await look().catch(() => {});
    });
    watchers.add(wake);
    stop ??= start();
    return () => {
      watchers.delete(wake);
      if (watchers.size === 0) {
        stop?.();
        stop = undefined;
      }
      // This run does nothing, but follows any that is under way.
      return wake();
    };
  };
}
