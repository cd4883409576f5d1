/** Decides when one server is synced: before a call, on its own notice, on expiry, and after failures. */
import { setTimeout as delay } from "node:timers/promises";
import { CredentialError } from "../access/credentials/credential.js";
import type { ServerConfig } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import { hasExpired, hasSameTools, type Listing, type ListingDiff, MIN_TTL_MS } from "../domain/listing.js";
import type { Tool } from "../domain/tool.js";
import { settlesWithin } from "../lib/async.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import { DAY_MS } from "../lib/time.js";
import { notSent } from "../sources/failures.js";
import { ServerHealth } from "../sources/health/server-health.js";
import { type ListingHandle, type Source, type SourceListener, storedListingKey } from "../sources/source.js";
import type { CatalogParts } from "./parts.js";
import type { ServerStatus } from "./server-status.js";
import { loadListing } from "./stored-listings.js";
import { NO_CHANGES, type SyncTarget, syncServer } from "./sync.js";

/** Some servers announce a change for each tool while they start. Waiting turns the burst into one listing. */
const NOTICE_DELAY_MS = 100;
const MAX_NOTICE_DELAY_MS = 30_000;
/** A server that is busy with another call may not list in time, and can still take this one. */
const RELIST_WAIT_MS = 1_500;
const CLAIM_POLL_MS = 200;

/** The same server, in the window where the same client has it under its own name. */
export interface OwnEntry {
  sync: ServerSync;
  /** That window's caller, who owns the connection. */
  caller: Caller;
  listing: Listing | undefined;
  /** The tool, if that window's caller may use it. */
  tool(id: string): Tool | undefined;
}

export interface ServerSyncDeps extends CatalogParts<"store" | "embedder" | "catalog" | "checks" | "log" | "tracer"> {
  ownEntry?(name: string): OwnEntry | undefined;
}

/** What is one server's own. All servers share their other dependencies, which are too many to copy for each. */
export interface ServerLink {
  /** Called whenever the server's health changes. */
  onStatus(): void;
  /** Hears a server's stderr and stray stdout, unredacted and in any pieces, and a line for each start and exit. */
  onOutput(server: ServerConfig, text: string): void;
  openSource(listener: SourceListener): Source;
}

export class ServerSync implements SyncTarget {
  readonly source: Source;
  readonly health: ServerHealth;
  readonly pendingListing: SyncTarget["pendingListing"];
  closed = false;
  readonly #running = new Map<ListingHandle, Promise<ListingDiff>>();
  #noticeTimer: NodeJS.Timeout | undefined;
  /** Listings in a row that changed nothing, from a server that keeps announcing changes. */
  #emptyNotices = 0;
  /** Another process has since listed other tools at the same address. */
  #outdated = false;
  /** The server's tools differ by connection, so what other processes list says nothing about this one's. */
  #variesByConnection = false;

  constructor(
    public server: ServerConfig,
    private readonly deps: ServerSyncDeps,
    { openSource, onOutput, onStatus }: ServerLink,
  ) {
    this.source = openSource({
      offerChanged: () => this.#syncSoon(),
      output: (text) => onOutput(this.server, text),
      healthChanged: (problem) => this.health.report(problem),
    });
    this.health = new ServerHealth(() => this.server, this.source, deps, onStatus);
    this.pendingListing = deps.store.listings.pending();
  }

  get key(): SyncTarget["key"] {
    return { source: this.server.name, endpoint: storedListingKey(this.source) };
  }

  get listed(): boolean {
    return this.server.hasRegisteredTools || this.#listing !== undefined;
  }

  /** Listing the server with a caller's own account may show tools that the catalog lacks for them. */
  get listedByAccount(): boolean {
    return this.#listing?.byAccount !== undefined;
  }

  /** Where calls go: to the server that the client's own entry runs, if it has one, since that has the client's state. */
  get callTarget(): Pick<Source, "invoke" | "request"> {
    const entry = this.deps.ownEntry?.(this.server.name);
    if (!entry) return this.source;
    const { sync, caller } = entry;
    return {
      request: (_, ...rest) => sync.source.request(caller, ...rest),
      async invoke(_, tool, ...rest) {
        // The call was checked here, which counts only if the server that will run it has the same definition.
        if (entry.tool(tool.id)?.fingerprint === tool.fingerprint) return sync.source.invoke(caller, tool, ...rest);
        const message = `${tool.id} was not called, as the running server has changed it, or it is out of use there.`;
        throw notSent("tool_unavailable", message, "Call it by the name that your client lists it under.");
      },
    };
  }

  status(): Pick<ServerStatus, "state" | "reason" | "era" | "listedAt" | "warnings"> {
    const { listing, warnings = [], quarantineWarnings = [] } = this.deps.catalog.serverTools(this.server.name) ?? {};
    const reason = this.health.problem;
    const state = reason !== undefined ? "down" : this.listed ? "ready" : "pending";
    return {
      state,
      reason,
      era: listing?.era,
      listedAt: listing?.listedAt,
      warnings: [...warnings, ...quarantineWarnings],
    };
  }

  /** Syncs now. Concurrent callers with one handle share one listing. */
  sync(handle = this.source.listingHandle()): Promise<ListingDiff> {
    const running = this.#running.get(handle) ?? this.#run(handle).finally(() => this.#running.delete(handle));
    this.#running.set(handle, running);
    return running;
  }

  /** For a user who asked: any failure becomes the server's state, even if its tools are known. */
  syncOnDemand(): Promise<ListingDiff> {
    return this.sync().catch((error: unknown) => {
      this.#markDown(error);
      return NO_CHANGES;
    });
  }

  /** Syncs unless some process has in the last day. If another is at it, its listing is awaited and loaded. */
  async syncUnlessRecent(): Promise<void> {
    const work = async () => {
      await this.loadStored();
      if (this.#age > DAY_MS) await this.sync();
    };
    if (this.server.origin === "library") return work();
    const claim = `list:${this.source.endpointKey}`;
    while (!this.closed && !(await this.deps.store.claims.runExclusively(claim, work))) await delay(CLAIM_POLL_MS);
  }

  /** Before a call: gives nothing if the listing is current, and else a wait for a new one, which may reject. */
  ensureFresh(caller: Caller): Promise<unknown> | undefined {
    if (this.server.hasRegisteredTools) return undefined;
    const entry = this.deps.ownEntry?.(this.server.name);
    if (entry) return Promise.resolve(entry.sync.ensureFresh(entry.caller)).then(() => this.#takeOwnEntrysListing());
    const handle = this.source.listingHandle(caller);
    if (handle.isCurrent && !this.#running.has(handle) && !this.#hasExpired(handle.listedAt)) return undefined;
    return this.pendingListing.unlessStalled(this.#syncBeforeCall(handle));
  }

  /** Loads what other processes have stored. While connected, this process keeps the listing that it got itself. */
  async loadStored(): Promise<void> {
    const { server, source } = this;
    if (server.hasRegisteredTools) return this.health.load();
    if (await this.#takeOwnEntrysListing()) return this.health.load();
    const hasLiveListing = () => this.listed && source.connected;
    const isOursAlone = server.endpoint.kind === "stdio" || this.#variesByConnection;
    const ignoresStored = server.origin === "library" || (isOursAlone && hasLiveListing());
    const stored = ignoresStored ? undefined : await this.deps.store.listings.load(this.key);
    const listing = hasLiveListing() ? this.#listing : (stored ?? this.#listing);
    if (stored && listing && !isOursAlone && !hasSameTools(stored, listing)) this.#outdated = true;
    // Even a listing that stays is loaded again, since a restored store may have no verdicts on it.
    if (listing) await loadListing(this.deps, this, listing);
    await this.health.load();
  }

  /** Loads a listing that the client's own entry for this server has. */
  async takeListing(listing: Listing): Promise<void> {
    if (listing !== this.#listing) await loadListing(this.deps, this, listing);
  }

  /** The method that the scheduler should call now, if any. Only with `mayLaunch` is a stopped server refreshed. */
  due(mayLaunch: boolean): "sync" | "syncUnlessRecent" | undefined {
    const { server, source, health } = this;
    // This is asked several times a second, and a large catalog has thousands of registered servers.
    if (server.hasRegisteredTools && !health.needsRecheck) return undefined;
    const { restartAt, connected } = source;
    const isBackingOff = Date.now() < (restartAt ?? health.nextListingAt);
    if (this.#running.size > 0 || isBackingOff || !this.deps.store.health.responsive) return undefined;
    const sinceTried = Date.now() - health.triedAt;
    if (this.pendingListing.isPending && connected && sinceTried > MIN_TTL_MS) return "sync";
    if (server.hasRegisteredTools || source.wantsListing) return "sync";
    if (!this.listed) return "syncUnlessRecent";
    if (restartAt !== undefined || health.needsRecheck) return "sync";
    if (connected) return this.#hasExpired() ? "sync" : undefined;
    const isStale = mayLaunch && this.#age > DAY_MS && sinceTried > DAY_MS;
    return isStale && !this.deps.ownEntry?.(server.name) ? "syncUnlessRecent" : undefined;
  }

  /** Takes a new entry that keeps the server's connections. */
  update(server: ServerConfig): void {
    this.server = server;
    this.source.update(server);
  }

  /** Ends the server's connections and forgets its failures, then starts and lists it again. */
  async restart({ onlyIfRunning = false } = {}): Promise<void> {
    // A success elsewhere, with other variables, does not show that it would start here.
    const starts = this.source.connected || !onlyIfRunning || this.health.failedHere;
    // Copied first, since a call may begin a listing of the new connection meanwhile.
    const running = [...this.#running.values()];
    await this.source.reset();
    await Promise.allSettled(running);
    this.health.resetBackOff();
    if (starts) await this.syncOnDemand();
  }

  async close(graceMs?: number): Promise<void> {
    this.closed = true;
    clearTimeout(this.#noticeTimer);
    await this.source.close(graceMs);
    await Promise.allSettled([...this.#running.values(), this.health.stored]);
  }

  get #listing() {
    return this.deps.catalog.listing(this.server.name);
  }

  get #age(): number {
    return Date.now() - (this.#listing?.listedAt ?? 0);
  }

  /** Resolves to whether there is one. */
  async #takeOwnEntrysListing(): Promise<boolean> {
    const listing = this.deps.ownEntry?.(this.server.name)?.listing;
    if (listing) await this.takeListing(listing);
    return listing !== undefined;
  }

  #hasExpired(listedAt?: number): boolean {
    return this.#outdated || hasExpired(this.#listing, listedAt);
  }

  async #syncBeforeCall(handle: ListingHandle): Promise<unknown> {
    handle.assertAvailable();
    if (handle.listed) {
      const isBackingOff = Date.now() < this.health.nextListingAt;
      return isBackingOff ? undefined : settlesWithin(this.sync(handle), RELIST_WAIT_MS);
    }
    return this.sync(handle).catch((error: unknown) => {
      if (!handle.connected) throw error;
    });
  }

  async #run(handle: ListingHandle): Promise<ListingDiff> {
    const { catalog, log } = this.deps;
    const { name, hasRegisteredTools } = this.server;
    // Registered tools come from the store, so asking their server only tells whether it is up.
    if (hasRegisteredTools) return this.#list(handle).then(() => NO_CHANGES);

    const wasOutdated = this.#outdated;
    const warned = new Set(catalog.warnings(name));
    const { diff, changed } = await syncServer(this.deps, this, () => this.#list(handle));
    for (const warning of catalog.warnings(name)) {
      if (!warned.has(warning)) log.warn(`Server "${name}": ${warning}`);
    }
    // Without this, two processes that are shown different tools would prompt each other to list for ever.
    this.#variesByConnection =
      (wasOutdated || this.#variesByConnection) && Object.values(diff).some((ids) => ids.length > 0);
    this.#emptyNotices = changed || handle.isCurrent ? 0 : this.#emptyNotices + 1;
    if (!this.source.listingHandle().isCurrent) this.#syncSoon();
    return diff;
  }

  async #list(handle: ListingHandle) {
    const wasOutdated = this.#outdated;
    try {
      const raw = await handle.list(this.#listing?.era);
      if (wasOutdated) this.#outdated = false;
      this.health.listingSucceeded();
      if (handle.connected) this.health.report(undefined);
      return raw;
    } catch (error) {
      // One caller's want of an account must not delay the listings of everyone else.
      const isCallersOwn =
        error instanceof CredentialError && this.listedByAccount && handle !== this.source.listingHandle();
      if (!isCallersOwn) this.health.listingFailed();
      // Once its tools are known, a failed listing doesn't mean that the server is down: it may only be busy.
      if (!this.listed) this.#markDown(error);
      throw error;
    }
  }

  #syncSoon(): void {
    if (this.closed) return;
    const delayMs = Math.min(MAX_NOTICE_DELAY_MS, NOTICE_DELAY_MS * 2 ** this.#emptyNotices);
    this.#noticeTimer ??= setTimeout(() => {
      this.#noticeTimer = undefined;
      if (this.source.connected) this.sync().catch(() => {});
    }, delayMs).unref();
  }

  #markDown(error: unknown): void {
    const isOurFault = error instanceof GatewayError && ["cancelled", "store_unavailable"].includes(error.code);
    if (!this.closed && !isOurFault) this.health.report(messageOf(error));
  }
}
