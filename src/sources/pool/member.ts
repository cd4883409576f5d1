/** The instances of a pool: each one's source, load, health and listing, and the handle that lists them together. */
import type { ServerConfig } from "../../config/config.js";
import type { Instance } from "../../config/source-kinds.js";
import { allDefinitions, hasExpired, type Listing, type RawListing, toListing } from "../../domain/listing.js";
import { settlesWithin } from "../../lib/async.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { TransportError } from "../failures.js";
import { BackOff } from "../guards/back-off.js";
import type { OpenerDeps } from "../kinds.js";
import type { ListingHandle, Source, SourceListener } from "../source.js";

export type PoolDeps = OpenerDeps & { listener: SourceListener };

const MIN_RECHECK_MS = 1_000;

/** The server's entry as one instance sees it. */
const instanceEntry = (server: ServerConfig, { endpoint }: Instance): ServerConfig => ({
  ...server,
  endpoint,
  pooled: true,
});

export class PoolMember {
  readonly source: Source;
  inFlight = 0;
  /** Its standing in the weighted rotation. */
  credit = 0;
  /** According to this process's last contact with the instance. */
  state: "unknown" | "up" | "down" = "unknown";
  problem: string | undefined;
  listing: Listing | undefined;
  fingerprints: ReadonlySet<string> | undefined;
  /** The pool has not yet merged `listing` into the server's. */
  hasUnmergedListing = false;
  #pendingListing: Promise<void> | undefined;
  readonly #backOff = new BackOff();
  #recheckTimer: NodeJS.Timeout | undefined;
  #onIdle: (() => void) | undefined;
  #closed = false;
  readonly #deps: Pick<PoolDeps, "open" | "listener">;
  /** Called when the instance is first reached, goes down, or comes back. */
  readonly #onState: (member: PoolMember) => void;

  constructor(
    server: ServerConfig,
    public instance: Instance,
    deps: Pick<PoolDeps, "open" | "listener">,
    onState: (member: PoolMember) => void,
  ) {
    this.#deps = deps;
    this.#onState = onState;
    this.source = deps.open(instanceEntry(server, instance), instance.endpoint, {
      ...deps.listener,
      healthChanged: (problem) => problem !== undefined && this.#fail(problem),
    });
  }

  /** It has been listed over its present connection. */
  get listed(): boolean {
    return this.listing !== undefined && this.source.listingHandle().listed;
  }

  /** It should be listed again before a call. */
  get isStale(): boolean {
    if (this.state === "down" || this.#pendingListing) return false;
    return !this.source.listingHandle().isCurrent || hasExpired(this.listing);
  }

  /** Its first listing is still running. */
  get isStarting(): boolean {
    return this.#pendingListing !== undefined && !this.listed;
  }

  update(server: ServerConfig, instance: Instance): void {
    this.instance = instance;
    this.source.update(instanceEntry(server, instance));
  }

  /** Concurrent callers share one listing. */
  list(): Promise<void> {
    this.#pendingListing ??= this.#readListing().finally(() => {
      this.#pendingListing = undefined;
    });
    return this.#pendingListing;
  }

  async run<T>(work: (source: Source) => Promise<T>): Promise<T> {
    this.inFlight++;
    try {
      const result = await work(this.source);
      this.#backOff.reset();
      this.#setState("up");
      return result;
    } catch (error) {
      if (error instanceof TransportError) this.#fail(error.message);
      throw error;
    } finally {
      if (--this.inFlight === 0) this.#onIdle?.();
    }
  }

  async reset(): Promise<void> {
    this.#backOff.reset();
    this.#setState("unknown");
    await this.source.reset();
  }

  /** Closes once the calls that it has taken, running or queued, have ended. Each has its own timeout. */
  async retire(): Promise<void> {
    if (this.inFlight > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
    await this.close();
  }

  close(graceMs?: number): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#recheckTimer);
    return this.source.close(graceMs);
  }

  async #readListing(): Promise<void> {
    try {
      this.listing = toListing(await this.source.listingHandle().list(this.listing?.era));
    } catch (error) {
      if (!(error instanceof GatewayError && error.code === "cancelled")) this.#fail(messageOf(error));
      throw error;
    }
    this.fingerprints = new Set(allDefinitions(this.listing).map(({ fingerprint }) => fingerprint));
    this.hasUnmergedListing = true;
    // A source with `ping` may be listed from a file, which doesn't show that the instance is up.
    if (!this.source.ping) this.#setState("up");
    else if (this.state === "down") this.#setState("unknown");
  }

  /** Marks the instance as down. Calls avoid it until a background listing, made after a back-off, succeeds. */
  #fail(problem: string): void {
    if (this.#closed) return;
    this.#setState("down", problem);
    if (this.#recheckTimer) return;
    this.#backOff.fail();
    const recheck = () => {
      this.#recheckTimer = undefined;
      this.list().then(this.#deps.listener.offerChanged, () => {});
    };
    this.#recheckTimer = setTimeout(recheck, Math.max(MIN_RECHECK_MS, this.#backOff.nextAt - Date.now())).unref();
  }

  #setState(state: PoolMember["state"], problem?: string): void {
    if (state === this.state || this.#closed) return;
    this.state = state;
    this.problem = problem;
    clearTimeout(this.#recheckTimer);
    this.#recheckTimer = undefined;
    this.#onState(this);
  }
}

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

/** Lists all of a pool's instances, or those of one tenant, and returns the merged listing of the whole pool. */
export function createPoolListingHandle(deps: PoolListingDeps): ListingHandle {
  async function listAll(due: readonly PoolMember[], othersServe: boolean): Promise<void> {
    const { onLateListing, waitsForAll, forCalls } = deps;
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

  return {
    get connected(): boolean {
      return deps.members().some(({ source, state }) => source.connected && state !== "down");
    },

    get listed(): boolean {
      return deps.members().some((member) => member.listed);
    },

    get isCurrent(): boolean {
      const { members, forCalls, isBehind } = deps;
      const isOutdated = (member: PoolMember) => member.isStale && (forCalls || member.source.connected);
      return !isBehind() && !members().some((member) => member.hasUnmergedListing || isOutdated(member));
    },

    assertAvailable(): void {},

    async list(): Promise<RawListing> {
      const { members, forCalls, merge } = deps;
      const all = members();
      const due = all.filter((member) => !member.hasUnmergedListing && (member.isStale || !forCalls));
      const othersServe = all.some((member) => !due.includes(member) && member.listed && member.state !== "down");
      if (due.length > 0) await listAll(due, othersServe);
      return merge();
    },
  };
}
