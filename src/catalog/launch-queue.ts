import pLimit from "p-limit";
import { settlesWithin } from "../lib/async.js";
import type { ProgressListener } from "../lib/log.js";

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
