import type { ServerConfig } from "../config/config.js";
import { unknownServer } from "../config/entries.js";
import type { Caller } from "../domain/caller.js";
import type { ListingDiff } from "../domain/listing.js";
import type { Log, ProgressListener } from "../lib/log.js";
import type { OpenSource } from "../sources/kinds.js";
import type { SourceListener } from "../sources/source.js";
import type { RegisteredListings } from "../store/registry/read.js";
import type { Store } from "../store/store.js";
import type { Catalog } from "./catalog.js";
import { FirstListings, LaunchQueue, type ListingWait } from "./first-listings.js";
import type { ServerStatus, SyncOutcome } from "./server-status.js";
import { ServerSync, type ServerSyncDeps } from "./server-sync.js";
import { loadHeldListings, loadStoredListings } from "./stored-listings.js";

const TICK_MS = 250;
const SERVERS_A_TICK = 250;
const MAX_TICKS_A_ROUND = 8;
/** Stopped servers are never launched for a refresh until the gateway has been up this long. */
const QUIET_START_MS = 10 * 60_000;

interface SyncDeps {
  servers: readonly ServerConfig[];
  catalog: Catalog;
  store: Store;
  openSource: OpenSource;
  checks: ServerSyncDeps["checks"];
  log: Log;
  oneShot: boolean;
  onProgress?: ProgressListener;
  /** Any other server is listed only when it is called. */
  needsServer?(name: string): boolean;
  /** Hears what a server prints. */
  onOutput(server: ServerConfig, text: string): void;
}

/** Keeps the whole catalog in step: decides which servers are listed, and when. */
export class SyncScheduler {
  private readonly members = new Map<string, ServerSync>();
  private readonly launches: LaunchQueue;
  private readonly firstListings: FirstListings;
  private readonly inBackground = new Set<ServerSync>();
  /** Servers that have left the config, until their processes have ended. */
  private leaving: Promise<unknown> = Promise.resolve();
  /** Registered servers that have left, until their calls have ended. */
  private readonly draining = new Set<ServerSync>();
  private ticker: NodeJS.Timeout | undefined;
  /** Every search reads these, and there may be thousands. */
  private knownStatuses: ServerStatus[] | undefined;
  private ticks = 0;
  private started = false;
  private closed = false;

  constructor(private readonly deps: SyncDeps) {
    this.launches = new LaunchQueue(deps.onProgress);
    this.firstListings = new FirstListings(this.launches);
    this.admitNew();
  }

  /** Takes up the stored listings of servers that have just joined, or of all, launching nothing. */
  async load(servers = this.deps.servers): Promise<void> {
    const members = servers.flatMap(({ name }) => this.members.get(name) ?? []);
    await loadStoredListings(this.deps, members);
    this.knownStatuses = undefined;
  }

  /** For when anything in the store may have changed. */
  async reload(): Promise<void> {
    for (const member of [...this.members.values()]) if (!member.server.hasRegisteredTools) await member.reload();
  }

  /** Call this once all that is stored has been loaded, or every command would repeat old news. */
  warnOfNewHolds(): void {
    this.deps.catalog.onHold((server, warning) => this.warn(server, warning));
  }

  /** Takes up the registered tools of those among these servers that have any. */
  async loadHeld(names: readonly string[], justMade?: RegisteredListings): Promise<void> {
    const servers = names
      .flatMap((name) => this.members.get(name)?.server ?? [])
      .filter(({ hasRegisteredTools: held }) => held);
    await loadHeldListings(this.deps, servers, justMade);
    this.knownStatuses = undefined;
  }

  /** Applies what the store now says of a source's tools to the listing in hand. */
  async loadRecords(source: string): Promise<void> {
    await this.deps.catalog.restock(source, () => this.deps.store.listings.records(source));
    this.knownStatuses = undefined;
  }

  /** Lists what was never listed, then what is due, until closed. */
  start(): void {
    const startedAt = Date.now();
    for (const server of this.deps.servers) {
      for (const warning of this.deps.catalog.holdWarnings(server.name)) this.warn(server, warning);
    }
    void this.listed();
    this.ticker = setInterval(() => this.refreshDue(Date.now() - startedAt > QUIET_START_MS), TICK_MS).unref();
  }

  /** Follows a change to the config's list of servers. An entry that is still the same object keeps its process. */
  reconcile(): void {
    const wanted = new Set(this.deps.servers);
    const gone = [...this.members.values()].filter(({ server }) => !wanted.has(server));
    for (const { server } of gone) {
      this.members.delete(server.name);
      this.deps.catalog.remove(server);
    }
    const stops = gone.map((member) => (member.server.origin === "api" ? this.drain(member) : member.close()));
    this.leaving = Promise.allSettled([this.leaving, ...stops]).then(() => {});
    for (const { source } of this.members.values()) source.reconcile?.();
    // A new process may need a port or a lock that the old one holds.
    const admitted = this.admitNew().filter((member) => !member.listed && this.isNeeded(member));
    if (this.started) this.firstListings.add(admitted, this.leaving);
    this.knownStatuses = undefined;
  }

  /** For when a health check has a new outcome. */
  outdateStatuses(): void {
    this.knownStatuses = undefined;
  }

  member(server: string): ServerSync | undefined {
    return this.members.get(server);
  }

  /** For a name that a user typed. Undefined for a server that is disabled or broken. */
  named(server: string): ServerSync | undefined {
    const names = this.deps.servers.map(({ name }) => name);
    if (names.includes(server)) return this.members.get(server);
    throw unknownServer(server, names);
  }

  forServer(name: string): ServerSync | undefined {
    return this.member(name);
  }

  requireServer(name: string): ServerSync | undefined {
    return this.named(name);
  }

  /** Servers whose first listing is under way, and has not failed before. */
  pending(): string[] {
    return [...this.firstListings.running].flatMap((one) => (one.status().state === "pending" ? one.server.name : []));
  }

  async release(caller: Caller): Promise<void> {
    await Promise.allSettled([...this.members.values()].map((member) => member.release(caller)));
  }

  endpointKeys(): string[] {
    return [...this.members.values()].map((member) => member.source.endpointKey);
  }

  listed({ waitMs, enough }: { waitMs?: number; enough?: () => boolean } = {}): Promise<void> {
    const byMs = { 3000: "search", 5000: "inventory", 8000: "list", 30000: "delegation" } as const;
    return this.waitForListings(byMs[waitMs as 3000] ?? "all", enough);
  }

  async waitForListings(purpose: ListingWait, until?: () => boolean): Promise<void> {
    if (until?.()) return;
    if (!this.started)
      this.firstListings.add([...this.members.values()].filter((member) => !member.listed && this.isNeeded(member)));
    this.started = true;
    return this.firstListings.wait(this.deps.oneShot ? "all" : purpose, until);
  }

  /** Lists every server afresh. */
  async all(): Promise<SyncOutcome[]> {
    const diffs = new Map<string, ListingDiff>();
    await this.launches.runAll(
      [...this.members.values()].filter((member) => this.isNeeded(member)),
      async (member) => {
        diffs.set(member.server.name, await member.refreshOnDemand());
      },
    );
    return this.statuses().map((server) => ({
      server,
      added: [],
      changed: [],
      removed: [],
      ...diffs.get(server.name),
    }));
  }

  statuses(): ServerStatus[] {
    this.knownStatuses ??= this.deps.servers.map(({ name, domain, endpoint }) => ({
      name,
      domain,
      transport: endpoint.kind,
      toolCount: this.deps.catalog.activeCount(name),
      ...("reason" in endpoint ? { state: endpoint.kind, reason: endpoint.reason, warnings: [] } : this.statusOf(name)),
    }));
    return this.knownStatuses;
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.ticker);
    await Promise.all([...this.members.values(), ...this.draining].map((member) => member.close()));
    await Promise.all([this.leaving, this.firstListings.ended]);
  }

  /** It holds nothing that a newcomer needs, so nothing waits for it. */
  private drain(member: ServerSync): void {
    this.draining.add(member);
    const forget = () => this.draining.delete(member);
    member.close(member.server.callTimeoutMs).then(forget, forget);
  }

  private admitNew(): ServerSync[] {
    const { deps } = this;
    const onStatus = () => {
      this.knownStatuses = undefined;
    };
    return deps.servers.flatMap((server) => {
      const { endpoint } = server;
      if ("reason" in endpoint || this.members.has(server.name)) return [];
      const openSource = (listener: SourceListener) => deps.openSource(server, endpoint, listener);
      const onOutput = (text: string) => deps.onOutput(server, text);
      const member = new ServerSync(server, { ...deps, openSource, onStatus, onOutput });
      this.members.set(server.name, member);
      return member;
    });
  }

  private isNeeded({ server }: ServerSync): boolean {
    return this.deps.needsServer?.(server.name) ?? true;
  }

  private warn({ name }: ServerConfig, warning: string): void {
    this.deps.log.warn(`Server "${name}": ${warning}`);
  }

  private statusOf(name: string): ReturnType<ServerSync["status"]> {
    return this.members.get(name)?.status() ?? { state: "pending", warnings: [] };
  }

  private refreshDue(mayLaunch: boolean): void {
    // Asking thousands of servers at every tick would keep an idle gateway busy.
    if (++this.ticks % Math.min(MAX_TICKS_A_ROUND, Math.ceil(this.members.size / SERVERS_A_TICK)) > 0) return;
    for (const member of this.members.values()) {
      const due = member.due();
      if (due === undefined || (due === "daily" && !mayLaunch) || !this.isNeeded(member)) continue;
      if (this.closed || this.inBackground.has(member) || this.firstListings.running.has(member)) continue;
      this.inBackground.add(member);
      void this.launches
        .run(() => (due === "refresh" ? member.refresh() : member.syncUnlessRecent()))
        .then(() => this.inBackground.delete(member));
    }
  }
}
