/** Follows the revision log, so that this process applies the changes that other processes make. */
import { oneAtATime } from "../lib/async.js";
import { messageOf } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import { onTick } from "../lib/tick.js";
import type { Database } from "./database.js";
import { isOutage } from "./health.js";
import type { Revision } from "./revisions.js";
import type { Store } from "./store.js";

const RETRY_MS = 1_000;

type Handler = (subject: string) => Promise<void> | void;

/**
 * Has a handler hear of each change that another process makes under a topic. A handler that fails is called again, so
 * it should apply what the store says now. One that keeps anything in memory must follow `everything` too.
 */
export type Follow = (topic: Revision["topic"], handler: Handler) => void;

/** What one handler has yet to apply. Each works at its own pace, so a large listing never delays a revocation. */
class Backlog {
  private readonly subjects = new Set<string>();
  private readonly failed = new Set<string>();
  private working: Promise<void> | undefined;
  private retry: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    readonly topic: Revision["topic"],
    private readonly handler: Handler,
    private readonly log: Log,
  ) {}

  add(subjects: Iterable<string>): void {
    for (const subject of subjects) this.subjects.add(subject);
    if (this.subjects.size > 0 && !this.closed) this.working ??= this.work();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.working;
    clearTimeout(this.retry);
  }

  private async work(): Promise<void> {
    // A set's iterator also gives what is added meanwhile.
    for (const subject of this.subjects) {
      this.subjects.delete(subject);
      await this.apply(subject);
      if (this.closed) break;
    }
    this.working = undefined;
  }

  private async apply(subject: string): Promise<void> {
    try {
      await this.handler(subject);
      this.failed.delete(subject);
    } catch (error) {
      const warning = `Could not take up a change (${this.topic}), and will try again: ${messageOf(error)}`;
      if (this.failed.size === 0 && !isOutage(error)) this.log.warn(warning);
      this.failed.add(subject);
      this.retry ??= setTimeout(() => {
        this.retry = undefined;
        this.add(this.failed);
      }, RETRY_MS).unref();
    }
  }
}

export function createFollowers(store: Pick<Store, "watch" | "newRevisions">, log: Log) {
  const backlogs: Backlog[] = [];
  let failing = false;

  async function poll(): Promise<void> {
    try {
      for (const { topic, subject } of await store.newRevisions()) {
        for (const backlog of backlogs) if (backlog.topic === topic) backlog.add([subject]);
      }
      failing = false;
    } catch (error) {
      if (!failing && !isOutage(error)) log.warn(`Could not follow the store: ${messageOf(error)}`);
      failing = true;
    }
  }

  return {
    follow: (topic: Revision["topic"], handler: Handler) => void backlogs.push(new Backlog(topic, handler, log)),
    /** Follows the log from where it stood when the store was opened. Returns the function that stops it. */
    start() {
      const stopWatching = store.watch(poll);
      return async () => {
        await stopWatching();
        await Promise.all(backlogs.map((backlog) => backlog.close()));
      };
    },
  };
}

/** While PostgreSQL notifies, polling only makes up for a lost notification. */
const TICKS_BETWEEN_REPAIRS = 5;

/**
 * Calls `poll` whenever another process may have changed the workspace: at each notification, and at intervals.
 * Runs never overlap, and a change during one leads to another. `poll` reports its own failures.
 * Returns the function that stops it.
 */
export type Watch = (poll: () => Promise<void>) => () => Promise<void>;

export interface NoticeListener {
  /** Called when the store has changed, or may have while nobody listened. */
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
    let isListening = false;
    let ticks = 0;
    const stopPolling = onTick(() => {
      if (!isListening || ++ticks % TICKS_BETWEEN_REPAIRS === 0) wakeAll();
    });
    const onListening = (listening: boolean) => {
      isListening = listening;
    };
    db.postgres?.listen({ onNotice: wakeAll, onListening });
    return () => {
      db.postgres?.listen(undefined);
      stopPolling();
    };
  }

  return (poll) => {
    const wake = oneAtATime(async () => {
      if (watchers.has(wake)) await poll().catch(() => {});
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
