import { EventEmitter } from "node:events";
import pLimit from "p-limit";
import { settlesWithin } from "../lib/async.js";
import type { ProgressListener } from "../lib/log.js";
import type { ServerSync } from "./server-sync.js";

const LAUNCHES_AT_ONCE = 6;
/** A server that takes longer gives up its place, so that a few which never answer can't hold up the rest. */
const LAUNCH_TURN_MS = 1_500;

/** Lists servers a few at a time. Nothing here rejects: a failure is kept as the server's health. */
export class LaunchQueue {
  private readonly places = pLimit(LAUNCHES_AT_ONCE);

  constructor(private readonly onProgress: ProgressListener | undefined) {}

  inTurn(work: () => Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const done = () => resolve();
      void this.places(() => settlesWithin(work().then(done, done), LAUNCH_TURN_MS));
    });
  }

  each<Member>(members: readonly Member[], list: (member: Member) => Promise<void>): Promise<unknown> {
    const total = members.length;
    let done = 0;
    const report = () => this.onProgress?.({ task: "list", label: "Listing servers", done, total });
    if (total > 0) report();
    return Promise.all(
      members.map(async (member) => {
        await this.inTurn(() => list(member));
        done++;
        report();
      }),
    );
  }
}

/** How long a caller with no deadline waits for a server that failed last time. */
const SECOND_CHANCE_MS = 5_000;

/** Lists the servers whose tools this process does not know yet, and lets callers wait for them. */
export class FirstListings {
  private readonly awaited = new Set<ServerSync>();
  private readonly progress = new EventEmitter().setMaxListeners(0);
  private work: Promise<unknown> = Promise.resolve();
  private waitedInVainMs = 0;

  constructor(private readonly launches: LaunchQueue) {}

  add(members: readonly ServerSync[], after?: Promise<unknown>): void {
    if (members.length === 0) return;
    for (const member of members) this.awaited.add(member);
    this.waitedInVainMs = 0;
    const listAll = () =>
      this.launches.each(members, (member) =>
        member.refreshOnce().finally(() => {
          this.awaited.delete(member);
          this.progress.emit("listed");
        }),
      );
    this.work = Promise.all([this.work, after ? after.then(listAll) : listAll()]).then(() => {});
  }

  has(member: ServerSync): boolean {
    return this.awaited.has(member);
  }

  /** The names of those that have not failed before. */
  pending(): string[] {
    return [...this.awaited].filter((member) => member.status().state === "pending").map(({ server }) => server.name);
  }

  ended(): Promise<unknown> {
    return this.work;
  }

  async wait({ waitMs, enough }: { waitMs?: number; enough?: () => boolean }): Promise<void> {
    const allEnded = () => this.awaited.size === 0 || enough?.();
    const onlyFailingLeft = () => [...this.awaited].every((member) => member.status().state === "down") || enough?.();
    if (waitMs === undefined) {
      await this.until(allEnded, SECOND_CHANCE_MS);
      await this.until(onlyFailingLeft);
    } else if (waitMs > this.waitedInVainMs && !(await this.until(onlyFailingLeft, waitMs))) {
      // One wait for the same slow servers is enough.
      this.waitedInVainMs = Math.max(this.waitedInVainMs, waitMs);
    }
  }

  /** Says whether the condition came true in time. It is checked as each listing ends. */
  private async until(condition: () => boolean | undefined, waitMs?: number): Promise<boolean> {
    if (condition()) return true;
    let check = () => {};
    const met = new Promise<boolean>((resolve) => {
      check = () => condition() && resolve(true);
    });
    this.progress.on("listed", check);
    const inTime = await (waitMs === undefined ? met : settlesWithin(met, waitMs));
    this.progress.off("listed", check);
    return inTime;
  }
}
