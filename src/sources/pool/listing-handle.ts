import type { RawListing } from "../../domain/listing.js";
import { settlesWithin } from "../../lib/async.js";
import type { ListingHandle } from "../source.js";
import type { PoolMember } from "./member.js";

/** Once one instance has answered, the others are waited for this long, and then heard in the background. */
const STRAGGLER_WAIT_MS = 1_000;

interface PoolListingDeps {
  members(): readonly PoolMember[];
  /** A tenant's channel lists what is in doubt, before a call. The pool's own lists every instance. */
  forCalls: boolean;
  /** Whether the merged listing is behind for a reason other than its members' own. */
  isBehind(): boolean;
  merge(): RawListing;
  onLate(): void;
  /** A one-shot command has no background, so its sync waits for all. */
  patient: boolean;
}

/** Lists some of a pool's instances, and gives the offer of the whole pool. */
export class PoolListingHandle implements ListingHandle {
  constructor(private readonly deps: PoolListingDeps) {}

  get connected(): boolean {
    return this.deps.members().some(({ source, state }) => source.connected && state !== "down");
  }

  get listed(): boolean {
    return this.deps.members().some((member) => member.listed);
  }

  get isCurrent(): boolean {
    const { members, forCalls, isBehind } = this.deps;
    const inDoubt = (member: PoolMember) => member.isStale && (forCalls || member.source.connected);
    return !isBehind() && !members().some((member) => member.hasUnmergedListing || inDoubt(member));
  }

  assertAvailable(): void {}

  async list(): Promise<RawListing> {
    const { members, forCalls, merge } = this.deps;
    const all = members();
    const due = all.filter((member) => !member.hasUnmergedListing && (member.isStale || !forCalls));
    if (due.length > 0)
      await this.hear(
        due,
        all.some((member) => !due.includes(member) && isServing(member)),
      );
    return merge();
  }

  private async hear(due: readonly PoolMember[], othersServe: boolean): Promise<void> {
    const { onLate, patient, forCalls } = this.deps;
    const listings = due.map((member) => member.list());
    const ended = Promise.allSettled(listings);
    // A failure to list must not fail a call, which has its own ways round a dead instance.
    if (!othersServe)
      await Promise.any(listings).catch((all: AggregateError) => forCalls || Promise.reject(all.errors[0]));
    if (patient && !forCalls) await ended;
    else if (!(await settlesWithin(ended, STRAGGLER_WAIT_MS))) {
      for (const listing of listings) listing.then(onLate, () => {});
    }
  }
}

const isServing = (member: PoolMember) => member.listed && member.state !== "down";
