/** A server's tools are unknown until its first listing. This file runs those listings, and says who waits how long. */
import { EventEmitter } from "node:events";
import pLimit from "p-limit";
import { settlesWithin } from "../lib/async.js";
import type { ProgressListener } from "../lib/log.js";
import type { ServerSync } from "./server-sync.js";

/** How long each kind of request waits for first listings before it answers with what the catalog has. */
const WAIT_MS = {
  /** A search's reply names the servers that are still starting. */
  search: 3_000,
  /** Reads of the registry, the tags and the graph. */
  inventory: 5_000,
  /** MCP's lists, which a client may never ask for again. Codex gives a server 10 s to start. */
  list: 8_000,
  /** A sub-agent without tools would be paid for in vain. */
  delegation: 30_000,
  /** Until each server has been listed, or has reached its own start-up timeout. */
  all: undefined,
};
export type ListingWait = keyof typeof WAIT_MS;

/** How long a wait with no deadline gives a server that failed last time. */
const SECOND_CHANCE_MS = 5_000;
const LAUNCHES_AT_ONCE = 6;
/** A server that takes longer gives up its place, so that a few which never answer can't hold up the rest. */
const LAUNCH_TURN_MS = 1_500;

/** Lists servers a few at a time. Nothing here rejects, since a failure is kept as the server's health. */
export class LaunchQueue {
  readonly #limit = pLimit(LAUNCHES_AT_ONCE);

  constructor(private readonly onProgress: ProgressListener | undefined) {}

  run(work: () => Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const done = () => resolve();
      void this.#limit(() => settlesWithin(work().then(done, done), LAUNCH_TURN_MS));
    });
  }

  /** Also reports progress. */
  async runAll(servers: readonly ServerSync[], list: (server: ServerSync) => Promise<unknown>): Promise<void> {
    let done = 0;
    const report = () => this.onProgress?.({ task: "list", label: "Listing servers", done, total: servers.length });
    if (servers.length > 0) report();
    await Promise.all(
      servers.map(async (server) => {
        await this.run(() => list(server));
        done++;
        report();
      }),
    );
  }
}

export class FirstListings {
  /** The servers whose first listing is queued or under way. */
  readonly running = new Set<ServerSync>();
  /** Settles when all those added so far have ended. */
  ended: Promise<unknown> = Promise.resolve();
  readonly #progress = new EventEmitter().setMaxListeners(0);
  #longestTimeoutMs = 0;

  constructor(private readonly launches: LaunchQueue) {}

  add(servers: readonly ServerSync[], after?: Promise<unknown>): void {
    if (servers.length === 0) return;
    for (const server of servers) this.running.add(server);
    this.#longestTimeoutMs = 0;
    const listAll = () =>
      this.launches.runAll(servers, (server) =>
        server.syncUnlessRecent().finally(() => {
          this.running.delete(server);
          this.#progress.emit("listed");
        }),
      );
    this.ended = Promise.all([this.ended, after ? after.then(listAll) : listAll()]).then(() => {});
  }

  async wait(purpose: ListingWait, until?: () => boolean): Promise<void> {
    const waitMs = WAIT_MS[purpose];
    const onlyFailingLeft = () => [...this.running].every((server) => server.status().state === "down") || until?.();
    if (waitMs === undefined) {
      await this.#until(() => this.running.size === 0 || until?.(), SECOND_CHANCE_MS);
      await this.#until(onlyFailingLeft);
    } else if (waitMs > this.#longestTimeoutMs && !(await this.#until(onlyFailingLeft, waitMs))) {
      // Later requests don't wait again for the same slow servers.
      this.#longestTimeoutMs = Math.max(this.#longestTimeoutMs, waitMs);
    }
  }

  /** Says whether the condition came true in time. It is checked as each listing ends. */
  async #until(condition: () => boolean | undefined, waitMs?: number): Promise<boolean> {
    if (condition()) return true;
    let check = () => {};
    const met = new Promise<boolean>((resolve) => {
      check = () => condition() && resolve(true);
    });
    this.#progress.on("listed", check);
    const inTime = await (waitMs === undefined ? met : settlesWithin(met, waitMs));
    this.#progress.off("listed", check);
    return inTime;
  }
}
