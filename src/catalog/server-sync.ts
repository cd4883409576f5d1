import { setTimeout as delay } from "node:timers/promises";
import { catalogSettings, type ServerConfig } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import { hasExpired, hasSameTools, type Listing, type ListingDiff, MIN_TTL_MS, toListing } from "../domain/listing.js";
import type { Tool } from "../domain/tool.js";
import { settlesWithin } from "../lib/async.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import type { Log } from "../lib/log.js";
import { BackOff } from "../sources/guards/back-off.js";
import type { HealthChecks } from "../sources/health/health-checks.js";
import { ServerHealth, serverProblem } from "../sources/health/server-health.js";
import type { ListingHandle, Source, SourceListener } from "../sources/source.js";
import type { InstanceKey } from "../store/instances.js";
import { isUnwritable } from "../store/listings.js";
import { isUnreachable } from "../store/outage.js";
import type { Store } from "../store/store.js";
import type { Catalog } from "./catalog.js";
import type { ServerStatus } from "./server-status.js";
import { Unscreened } from "./unscreened.js";

/** Some servers announce a change for each tool while they start. Waiting turns the burst into one listing. */
const NOTICE_QUIET_MS = 100;
const MAX_NOTICE_QUIET_MS = 30_000;
const RELIST_PATIENCE_MS = 1_500;
const CLAIM_POLL_MS = 200;
const DAY_MS = 86_400_000;

export interface ServerSyncDeps {
  catalog: Catalog;
  store: Pick<Store, "listings" | "instances" | "claims" | "outage">;
  checks: Pick<HealthChecks, "problem">;
  log: Log;
  /** Called whenever `status` may give something new. */
  onStatus(): void;
  /** Hears a server's stderr and stray stdout, unredacted and in any pieces, and a line for each start and exit. */
  onOutput?(text: string): void;
  openSource(listener: SourceListener): Source;
}

/** Keeps one server's part of the catalog in step with the server, and with other processes. */
export class ServerSync {
  readonly source: Source;
  readonly unscreened: Unscreened;
  private readonly health: ServerHealth;
  private readonly listings = new Map<ListingHandle, Promise<ListingDiff>>();
  private noticeTimer: NodeJS.Timeout | undefined;
  private readonly failedListings = new BackOff();
  private triedAt = 0;
  /** Listings in a row that changed nothing, from a server that keeps announcing changes. */
  private vainListings = 0;
  /** Another process has since had other tools from the same address. */
  private outdated = false;
  /** Its tools differ by connection, so what other processes list says nothing of this one's. */
  private varies = false;
  private closed = false;

  constructor(
    readonly server: ServerConfig,
    private readonly deps: ServerSyncDeps,
  ) {
    this.source = deps.openSource({
      offerChanged: () => this.refreshSoon(),
      output: (text) => deps.onOutput?.(text),
      healthChanged: (problem) => this.health.set(problem),
    });
    this.unscreened = new Unscreened(deps.store.outage);
    this.health = new ServerHealth(server, this.source, deps);
  }

  get listed(): boolean {
    return this.server.hasRegisteredTools || this.stored !== undefined;
  }

  /** A caller's own listing may have tools that the catalog lacks for them. */
  get listedByAccount(): boolean {
    return this.stored?.byAccount !== undefined;
  }

  /** Takes up what the store holds. While connected, the server itself is the better witness. */
  async load(): Promise<void> {
    const { store, catalog } = this.deps;
    const known = this.server.hasRegisteredTools || this.inProcess || (this.listed && this.source.connected);
    const listing = known ? undefined : await store.listings.load(this.key);
    if (listing) await this.put(listing, () => store.listings.screened(this.server.name, listing, catalog.settings));
    await this.loadHealth();
  }

  /** For when another process has stored a new listing. */
  async followListing(): Promise<void> {
    await this.load();
    if (!this.source.connected || this.server.endpoint.kind === "stdio" || this.varies) return;
    const theirs = await this.deps.store.listings.load(this.key);
    if (theirs && this.stored && !hasSameTools(theirs, this.stored)) this.outdated = true;
  }

  /** A restored store may have no verdict on the definitions in hand, so they are screened again. */
  async reload(): Promise<void> {
    const { store, catalog } = this.deps;
    await this.followListing();
    const listing = this.stored;
    const settings = catalogSettings(this.server, catalog.settings);
    if (listing) await this.put(listing, () => store.listings.screened(this.server.name, listing, settings));
  }

  loadHealth(): Promise<void> {
    return this.health.load();
  }

  /** The sync flow. Concurrent callers on one channel share one listing. */
  refresh(channel = this.source.listingHandle()): Promise<ListingDiff> {
    const listing =
      this.listings.get(channel) ?? this.listAndStore(channel).finally(() => this.listings.delete(channel));
    this.listings.set(channel, listing);
    return listing;
  }

  sync(): Promise<ListingDiff> {
    return this.refresh();
  }

  get pendingListing() {
    return { assertUnchanged: (tool: Tool) => this.unscreened.requireUnchanged(tool) };
  }

  /** For a user who asked: any failure is shown as the server's state. */
  refreshOnDemand(): Promise<ListingDiff> {
    return this.refresh().catch((error: unknown) => {
      this.blame(error);
      throw error;
    });
  }

  /** Ends its connections, forgets its failures, then starts and lists it again. */
  async restart(_: { start?: boolean } = {}): Promise<void> {
    await this.stop();
    await this.refreshOnDemand().catch(() => {});
  }

  /** A restart that leaves a stopped server stopped. */
  reset(): Promise<void> {
    return this.source.connected ? this.restart() : this.stop();
  }

  /** For when a caller's session has ended. */
  release(caller: Caller): Promise<void> {
    return this.source.release(caller);
  }

  /** Refreshes, unless another process is at it: then its outcome is awaited and taken from the store. */
  async syncUnlessRecent(): Promise<void> {
    const work = async () => {
      await this.load();
      if (this.age > DAY_MS) await this.refresh();
    };
    if (this.inProcess) return work();
    const claim = `list:${this.source.endpointKey}`;
    while (!this.closed && !(await this.deps.store.claims.runExclusively(claim, work))) await delay(CLAIM_POLL_MS);
  }

  /** Before a call: nothing if the listing is known to hold, else a wait for a new one. It may throw a refusal. */
  ensureFresh(caller: Caller): Promise<unknown> | undefined {
    if (this.server.hasRegisteredTools) return undefined;
    const channel = this.source.listingHandle(caller);
    const expired = this.outdated || hasExpired(this.stored, channel.listedAt);
    if (channel.isCurrent && !this.listings.has(channel) && !expired) return undefined;
    return this.unscreened.unlessStalled(this.relist(channel));
  }

  /** What background work this server is due, if any. */
  due(): "refresh" | "retry" | "daily" | undefined {
    // Asked several times a second, and a large catalog has thousands of these.
    if (this.server.hasRegisteredTools && this.health.problem === undefined) return undefined;
    const { restartAt, connected } = this.source;
    if (this.listings.size > 0 || Date.now() < (restartAt ?? this.failedListings.nextAt)) return undefined;
    if (this.deps.store.outage.doubted) return undefined;
    if (this.unscreened.pending && connected && Date.now() - this.triedAt > MIN_TTL_MS) return "refresh";
    if (this.server.hasRegisteredTools) return this.health.needsCheck(this.triedAt) ? "refresh" : undefined;
    if (this.source.wantsListing) return "refresh";
    if (!this.stored) return "retry";
    if (restartAt !== undefined || this.health.needsCheck(this.triedAt)) return "refresh";
    if (connected) return this.expired ? "refresh" : undefined;
    return this.age > DAY_MS && Date.now() - this.triedAt > DAY_MS ? "daily" : undefined;
  }

  status(): Pick<ServerStatus, "state" | "reason" | "era" | "listedAt" | "warnings"> {
    const { era, listedAt } = this.stored ?? {};
    const { catalog } = this.deps;
    const warnings = [...catalog.warnings(this.server.name), ...catalog.holdWarnings(this.server.name)];
    const problem = serverProblem(this.server, this.deps.checks) ?? this.health.problem;
    const state = problem !== undefined ? "down" : this.listed ? "ready" : "pending";
    return { state, reason: problem, era, listedAt, warnings };
  }

  async close(graceMs?: number): Promise<void> {
    this.closed = true;
    clearTimeout(this.noticeTimer);
    await this.source.close(graceMs);
    await Promise.allSettled([...this.listings.values(), this.health.stored]);
  }

  private async stop(): Promise<void> {
    // Taken first: a call may begin a listing of the new connection meanwhile.
    const listings = [...this.listings.values()];
    await this.source.reset();
    await Promise.allSettled(listings);
    this.failedListings.reset();
  }

  /** Its listing is never stored, since no other process could call its tools. */
  private get inProcess(): boolean {
    return this.server.origin === "library";
  }

  private get key(): InstanceKey {
    return { source: this.server.name, endpoint: this.source.endpointKey };
  }

  private get stored() {
    return this.deps.catalog.listing(this.server.name);
  }

  private get age(): number {
    return Date.now() - (this.stored?.listedAt ?? 0);
  }

  private get expired(): boolean {
    return this.outdated || hasExpired(this.stored);
  }

  private async relist(channel: ListingHandle): Promise<unknown> {
    channel.assertAvailable();
    if (channel.listed) {
      // A server that is busy with another call may not list in time, and can still take this one.
      const backingOff = Date.now() < this.failedListings.nextAt;
      return backingOff ? undefined : settlesWithin(this.refresh(channel), RELIST_PATIENCE_MS);
    }
    return this.refresh(channel).catch((error: unknown) => {
      if (!channel.connected) throw error;
    });
  }

  private async listAndStore(channel: ListingHandle): Promise<ListingDiff> {
    const { store, catalog } = this.deps;
    const wasOutdated = this.outdated;
    const listing = toListing(await this.readOffer(channel));
    if (wasOutdated) this.outdated = false;
    if (this.server.hasRegisteredTools) return { added: [], changed: [], removed: [] };
    if (this.inProcess) {
      const settings = catalogSettings(this.server, catalog.settings);
      await this.put(listing, () => store.listings.screened(this.server.name, listing, settings));
      return { added: [], changed: [], removed: [] };
    }
    const diff = await this.unscreened.during(listing, this.screenAndStore(listing, channel));
    // Or two processes would list in turn for ever, each prompted by the other.
    this.varies = (wasOutdated || this.varies) && Object.values(diff).some((ids) => ids.length > 0);
    return diff;
  }

  private async screenAndStore(listing: Listing, channel: ListingHandle): Promise<ListingDiff> {
    const { store, catalog, log } = this.deps;
    const diff = await store.listings.save(this.key, listing, catalog.settings, this.stored).catch((error: unknown) => {
      // Any other failure may have left the definitions unscreened.
      if (!isUnwritable(error)) throw error;
      log.warn(`${messageOf(error)} The tools of "${this.server.name}" are kept in memory only.`);
      return { added: [], changed: [], removed: [] };
    });
    const warned = catalog.warnings(this.server.name);
    const changed = await this.put(listing, () => store.listings.records(this.server.name));
    for (const warning of catalog.warnings(this.server.name)) {
      if (!warned.includes(warning)) log.warn(`Server "${this.server.name}": ${warning}`);
    }
    this.vainListings = changed || channel.isCurrent ? 0 : this.vainListings + 1;
    if (!this.source.listingHandle().isCurrent) this.refreshSoon();
    return diff;
  }

  private async readOffer(channel: ListingHandle) {
    try {
      const offer = await channel.list(this.stored?.era);
      this.failedListings.reset();
      if (channel.connected) this.health.set(undefined);
      return offer;
    } catch (error) {
      this.failedListings.fail();
      // With tools already known, a failed listing says nothing of health: the server may only be busy.
      if (!this.listed) this.blame(error);
      throw error;
    } finally {
      this.triedAt = Date.now();
    }
  }

  private async put(listing: Listing, readRecords: Parameters<Catalog["restock"]>[1]): Promise<boolean> {
    const { server } = this;
    const changed = await this.deps.catalog.restock(server.name, readRecords, { server, listing });
    this.deps.onStatus();
    return changed;
  }

  private refreshSoon(): void {
    if (this.closed) return;
    this.noticeTimer ??= setTimeout(
      () => {
        this.noticeTimer = undefined;
        if (this.source.connected) this.refresh().catch(() => {});
      },
      Math.min(MAX_NOTICE_QUIET_MS, NOTICE_QUIET_MS * 2 ** this.vainListings),
    ).unref();
  }

  private blame(error: unknown): void {
    const byUs = this.closed || isUnreachable(error) || (error instanceof GatewayError && error.code === "cancelled");
    if (!byUs) this.health.set(messageOf(error));
  }
}
