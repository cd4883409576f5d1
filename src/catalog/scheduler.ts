/** Keeps a `ServerSync` for each server in the registry, and runs the syncs that are due, a few at a time. */

import type { ServerConfig } from "../config/config.js";
import { unknownServer } from "../config/entries.js";
import type { Caller } from "../domain/caller.js";
import type { ListingDiff } from "../domain/listing.js";
import { getOrAdd } from "../lib/collections.js";
import { onTick } from "../lib/tick.js";
import type { OpenSource } from "../sources/kinds.js";
import type { SourceListener } from "../sources/source.js";
import type { RegisteredListings } from "../store/registry/read.js";
import { FirstListings, LaunchQueue, type ListingWait } from "./first-listings.js";
import type { CatalogParts } from "./parts.js";
import type { ServerChange } from "./server-registry.js";
import type { ServerStatus, SyncOutcome } from "./server-status.js";
import { type ServerLink, ServerSync, type ServerSyncDeps } from "./server-sync.js";
import type { SharedCatalog } from "./shared-catalog.js";
import { loadRegisteredListings, loadSyncedListings } from "./stored-listings.js";
import { NO_CHANGES } from "./sync.js";

const SERVERS_A_TICK = 400;
const MAX_TICKS_A_ROUND = 5;
/** Stopped servers are never launched for a refresh until the gateway has been up this long. */
const QUIET_START_MS = 10 * 60_000;

interface SchedulerDeps
  extends CatalogParts<
    "store" | "embedder" | "follow" | "checks" | "servers" | "catalog" | "log" | "onProgress" | "oneShot"
  > {
  openSource: OpenSource;
  ownEntry?: ServerSyncDeps["ownEntry"];
  /** Gives the listener for what one server prints. */
  serverLogs: { open(): ServerLink["onOutput"] };
  /** Any other server is listed only when it is called. */
  needsServer?(name: string): boolean;
}

export class SyncScheduler {
  /** By name. A server that is disabled or broken has none. */
  readonly #syncs = new Map<string, ServerSync>();
  readonly #launches: LaunchQueue;
  readonly #firstListings: FirstListings;
  readonly #inBackground = new Set<ServerSync>();
  /** Settles when the processes of the servers that have left the config have ended. */
  #stopping: Promise<unknown> = Promise.resolve();
  /** Registered servers that have left, until their calls have ended. */
  readonly #draining = new Set<ServerSync>();
  /** Cached because every search reads them, and there may be thousands. */
  #statuses: ServerStatus[] | undefined;
  readonly #statusByName = new Map<string, ServerStatus>();
  #stopTicking: (() => void) | undefined;
  #ticks = 0;
  #listing = false;

  constructor(private readonly deps: SchedulerDeps) {
    this.#launches = new LaunchQueue(deps.onProgress);
    this.#firstListings = new FirstListings(this.#launches);
    for (const server of deps.servers.all()) this.#add(server);
    deps.servers.onChange((change) => this.#applyChange(change));
    deps.catalog.onPut(this.invalidateStatus);
    this.#followOtherProcesses();
  }

  forServer(name: string): ServerSync | undefined {
    return this.#syncs.get(name);
  }

  /** For a name that a user typed: throws `not_found` if no server has it. */
  requireServer(name: string): ServerSync | undefined {
    if (this.deps.servers.get(name)) return this.#syncs.get(name);
    const names = this.deps.servers.all().map((server) => server.name);
    throw unknownServer(name, names);
  }

  /** Settles when the servers that have left the config, or were replaced, have ended. */
  get stopped(): Promise<unknown> {
    return this.#stopping;
  }

  endpointKeys(): string[] {
    return [...this.#syncs.values()].flatMap(({ source, key }) => [source.endpointKey, key.endpoint]);
  }

  statuses(): ServerStatus[] {
    this.#statuses ??= this.deps.servers
      .all()
      .map((server) => getOrAdd(this.#statusByName, server.name, () => this.#statusOf(server)));
    return this.#statuses;
  }

  status(name: string): ServerStatus | undefined {
    const server = this.deps.servers.get(name);
    return server && getOrAdd(this.#statusByName, name, () => this.#statusOf(server));
  }

  /** For when the status of a server may have changed. */
  readonly invalidateStatus = (name: string): void => {
    this.#statuses = undefined;
    this.#statusByName.delete(name);
  };

  /** The servers whose first listing is under way, and has not failed before. */
  pending(): string[] {
    return [...this.#firstListings.running].flatMap((sync) =>
      sync.status().state === "pending" ? sync.server.name : [],
    );
  }

  /** Loads the stored listings of servers that have just been added and list their own tools. */
  async loadSynced(servers: readonly ServerConfig[], shared?: SharedCatalog): Promise<void> {
    const stored = servers.filter(({ origin, hasRegisteredTools }) => origin !== "library" && !hasRegisteredTools);
    const syncs = this.#syncsFor(stored);
    if (syncs.length === 0) return;
    await (shared ? shared.load(this.deps, syncs) : loadSyncedListings(this.deps, syncs));
    const troubled = await this.deps.store.instances.troubled();
    for (const { server, health } of syncs) if (troubled.has(server.name)) await health.load();
  }

  /** Loads the registered tools of those among these servers that have any. */
  loadRegistered(servers: readonly ServerConfig[], justWritten?: RegisteredListings): Promise<void> {
    const syncs = this.#syncsFor(servers).filter(({ server }) => server.hasRegisteredTools);
    return loadRegisteredListings(this.deps, syncs, justWritten);
  }

  /** Builds a server's tools again, with the metadata and verdicts that the store has now. */
  async loadRecords(name: string): Promise<void> {
    await this.deps.catalog.load(name, () => this.deps.store.listings.records(name));
  }

  /** Call this once the stored catalog is loaded, or every command would repeat old warnings. */
  warnOfNewQuarantines(): void {
    this.deps.catalog.onPut((name, after, before) => {
      const added = after.quarantineWarnings.filter((warning) => !before?.quarantineWarnings.includes(warning));
      this.#warn(name, added);
    });
  }

  /** Lists the servers that were never listed, and then whatever is due, until closed. */
  start(): void {
    const startedAt = Date.now();
    for (const name of this.#syncs.keys()) this.#warn(name, this.deps.catalog.serverTools(name)?.quarantineWarnings);
    this.#startFirstListings();
    this.#stopTicking = onTick(() => this.#tick(Date.now() - startedAt > QUIET_START_MS));
  }

  /** A one-shot command has no later chance to show a slow server's tools, so it always waits for all. */
  async waitForListings(purpose: ListingWait, until?: () => boolean): Promise<void> {
    if (until?.()) return;
    this.#startFirstListings();
    await this.#firstListings.wait(this.deps.oneShot ? "all" : purpose, until);
  }

  /** Syncs every server now. A server that fails is reported, not thrown. */
  async syncAll(): Promise<SyncOutcome[]> {
    const diffs = new Map<string, ListingDiff>();
    const needed = [...this.#syncs.values()].filter((sync) => this.#isNeeded(sync));
    await this.#launches.runAll(needed, async (sync) => diffs.set(sync.server.name, await sync.syncOnDemand()));
    return this.statuses().map((server) => ({ server, ...(diffs.get(server.name) ?? NO_CHANGES) }));
  }

  /** Ends the connections that a caller had to itself. */
  async release(caller: Caller): Promise<void> {
    await Promise.allSettled([...this.#syncs.values()].map(({ source }) => source.release(caller)));
  }

  async close(): Promise<void> {
    this.#stopTicking?.();
    await Promise.all([...this.#syncs.values(), ...this.#draining].map((sync) => sync.close()));
    await Promise.all([this.#stopping, this.#firstListings.ended]);
  }

  #followOtherProcesses(): void {
    const { follow } = this.deps;
    follow("listing", (name) => this.forServer(name)?.loadStored());
    follow("metadata", (name) => this.loadRecords(name));
    follow("trust", (name) => this.loadRecords(name));
    follow("health", (name) => this.forServer(name)?.health.load());
    follow("everything", async () => {
      for (const sync of [...this.#syncs.values()]) if (!sync.server.hasRegisteredTools) await sync.loadStored();
    });
  }

  #applyChange({ added, removed, updated }: ServerChange): void {
    const stops = this.#syncsFor(removed).map((sync) => this.#remove(sync));
    this.#stopping = Promise.allSettled([this.#stopping, ...stops]).then(() => {});
    for (const { after } of updated) this.#syncs.get(after.name)?.update(after);
    for (const server of added) this.#add(server);
    // A new process may need a port or a lock that the old one has, so it starts after that has ended.
    if (this.#listing) this.#firstListings.add(this.#unlisted(this.#syncsFor(added)), this.#stopping);
    for (const { name } of [...added, ...removed, ...updated.map(({ after }) => after)]) this.invalidateStatus(name);
    this.#statuses = undefined;
  }

  #statusOf({ name, domain, endpoint }: ServerConfig): ServerStatus {
    return {
      name,
      domain,
      transport: endpoint.kind,
      toolCount: this.deps.catalog.serverTools(name)?.activeCount ?? 0,
      ...("reason" in endpoint
        ? { state: endpoint.kind, reason: endpoint.reason, warnings: [] }
        : (this.#syncs.get(name)?.status() ?? { state: "pending", warnings: [] })),
    };
  }

  #add(server: ServerConfig): void {
    const { deps } = this;
    const { endpoint } = server;
    if ("reason" in endpoint) return;
    const onOutput = deps.serverLogs.open();
    const onStatus = () => this.invalidateStatus(server.name);
    const openSource = (listener: SourceListener) => deps.openSource(server, endpoint, listener);
    this.#syncs.set(server.name, new ServerSync(server, deps, { openSource, onOutput, onStatus }));
  }

  /** A server from the API has no port or lock here, so its calls can finish while its replacement starts. */
  #remove(sync: ServerSync): Promise<void> | undefined {
    const { name, origin, callTimeoutMs } = sync.server;
    this.#syncs.delete(name);
    if (origin !== "api") return sync.close();
    this.#draining.add(sync);
    const forget = () => this.#draining.delete(sync);
    sync.close(callTimeoutMs).then(forget, forget);
    return undefined;
  }

  #startFirstListings(): void {
    if (!this.#listing) this.#firstListings.add(this.#unlisted([...this.#syncs.values()]));
    this.#listing = true;
  }

  #tick(mayLaunch: boolean): void {
    // Idle clients must hear of a sunset too.
    this.deps.catalog.applySunsets();
    // Asking thousands of servers at every tick would keep an idle gateway busy.
    if (++this.#ticks % Math.min(MAX_TICKS_A_ROUND, Math.ceil(this.#syncs.size / SERVERS_A_TICK)) > 0) return;
    for (const sync of this.#syncs.values()) {
      const due = sync.due(mayLaunch);
      if (!due || !this.#isNeeded(sync) || this.#inBackground.has(sync) || this.#firstListings.running.has(sync))
        continue;
      this.#inBackground.add(sync);
      void this.#launches.run(() => sync[due]()).then(() => this.#inBackground.delete(sync));
    }
  }

  #syncsFor(servers: readonly ServerConfig[]): ServerSync[] {
    return servers.flatMap(({ name }) => this.#syncs.get(name) ?? []);
  }

  #unlisted(syncs: readonly ServerSync[]): ServerSync[] {
    return syncs.filter((sync) => !sync.listed && this.#isNeeded(sync));
  }

  #isNeeded({ server }: ServerSync): boolean {
    return this.deps.needsServer?.(server.name) ?? true;
  }

  #warn(name: string, warnings: readonly string[] = []): void {
    for (const warning of warnings) this.deps.log.warn(`Server "${name}": ${warning}`);
  }
}
