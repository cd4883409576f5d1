/** Lists a pool's instances, or those that serve one tenant, and returns the merged listing of the whole pool. */
import type { RawListing } from "../../domain/listing.js";
import { settlesWithin } from "../../lib/async.js";
import type { ListingHandle } from "../source.js";
import type { PoolMember } from "./member.js";

/** Once one instance has answered, the others get this long. After that, they finish in the background. */
const STRAGGLER_WAIT_MS = 1_000;

interface PoolListingDeps {
  members(): readonly PoolMember[];
  /** A handle for calls lists only the outdated instances. The pool's own handle lists them all. */
  forCalls: boolean;
  /** Whether instances have come or gone since the last merge. */
  isBehind(): boolean;
  merge(): RawListing;
  onLateListing(): void;
  /** A one-shot command has no background, so its sync waits for all. */
  waitsForAll: boolean;
}

export class PoolListingHandle implements ListingHandle {
  readonly #deps: PoolListingDeps;

  constructor(deps: PoolListingDeps) {
    this.#deps = deps;
  }

  get connected(): boolean {
    return this.#deps.members().some(({ source, state }) => source.connected && state !== "down");
  }

  get listed(): boolean {
    return this.#deps.members().some((member) => member.listed);
  }

  get isCurrent(): boolean {
    const { members, forCalls, isBehind } = this.#deps;
    const isOutdated = (member: PoolMember) => member.isStale && (forCalls || member.source.connected);
    return !isBehind() && !members().some((member) => member.hasUnmergedListing || isOutdated(member));
  }

  assertAvailable(): void {}

  async list(): Promise<RawListing> {
    const { members, forCalls, merge } = this.#deps;
    const all = members();
    const due = all.filter((member) => !member.hasUnmergedListing && (member.isStale || !forCalls));
    const othersServe = all.some((member) => !due.includes(member) && member.listed && member.state !== "down");
    if (due.length > 0) await this.#listAll(due, othersServe);
    return merge();
  }

  async #listAll(due: readonly PoolMember[], othersServe: boolean): Promise<void> {
    const { onLateListing, waitsForAll, forCalls } = this.#deps;
    const listings = due.map((member) => member.list());
    const ended = Promise.allSettled(listings);
    // A failure to list must not fail a call, which can fail over by itself.
    if (!othersServe)
      await Promise.any(listings).catch((all: AggregateError) => forCalls || Promise.reject(all.errors[0]));
    if (waitsForAll && !forCalls) await ended;
    else if (!(await settlesWithin(ended, STRAGGLER_WAIT_MS))) {
      for (const listing of listings) listing.then(onLateListing, () => {});
    }
  }
}
