/** The tools of every server, in memory. It is derived from the store, which is the truth. */
import { EventEmitter } from "node:events";
import { type CatalogSettings, DEFAULT_CATALOG_SETTINGS } from "../config/config.js";
import type { Listing, ToolRecord } from "../domain/listing.js";
import { type Snapshot, withVariants } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";
import type { ToolHold } from "../domain/trust.js";
import { incrementalFilter } from "../lib/incremental.js";
import { sunsetAt } from "./deprecation.js";
import type { ServerRegistry } from "./server-registry.js";
import { buildServerTools, offersTheSame, type ServerTools } from "./server-tools.js";
import { SnapshotBuilder } from "./snapshot-builder.js";

/** Listeners may go through every tool, so they are told once changes have paused this long, or at the latest after the second. */
const CHANGE_DEBOUNCE_MS = 200;
const MAX_CHANGE_DELAY_MS = 2_000;

const isActive = ({ status }: Tool) => status === "active";

export class Catalog {
  readonly #byServer = new Map<string, ServerTools>();
  /** Servers whose records changed before they had any tools here, perhaps while their first were being read. */
  readonly #changedWhileAbsent = new Set<string>();
  /** The servers whose tools were put or removed since the last snapshot. */
  readonly #changed = new Set<string>();
  readonly #snapshots = new SnapshotBuilder();
  readonly #active = incrementalFilter(isActive);
  readonly #searchable = incrementalFilter(isActive);
  readonly #events = new EventEmitter().setMaxListeners(0);
  #pendingChange: { timer: NodeJS.Timeout; since: number } | undefined;
  #derived: { snapshot: Snapshot; searchable?: readonly Tool[] } | undefined;
  #nextSunset = Number.POSITIVE_INFINITY;

  constructor(
    private readonly servers: ServerRegistry,
    readonly settings: CatalogSettings = DEFAULT_CATALOG_SETTINGS,
  ) {
    servers.onChange(({ removed, updated }) => {
      for (const { name } of removed) {
        this.#byServer.delete(name);
        this.#changed.add(name);
      }
      for (const { after } of updated) this.#rebuild(after.name);
      this.#invalidate();
    });
  }

  /** The same object until the catalog, the servers or the config change, so it can key a cache. */
  snapshot(): Snapshot {
    return this.#current().snapshot;
  }

  activeTools(): readonly Tool[] {
    return this.#active(this.snapshot().tools);
  }

  /** The active tools with their variants. The same array until the catalog changes. */
  searchable(): readonly Tool[] {
    const current = this.#current();
    current.searchable ??= this.#searchable(withVariants(current.snapshot));
    return current.searchable;
  }

  serverTools(server: string): ServerTools | undefined {
    return this.#byServer.get(server);
  }

  listing(server: string): Listing | undefined {
    return this.#byServer.get(server)?.listing;
  }

  warnings(server: string): string[] {
    return this.#byServer.get(server)?.warnings ?? [];
  }

  record({ server, id }: Tool): ToolRecord | undefined {
    return this.#byServer.get(server)?.records.get(id);
  }

  /** Builds a server's tools, which classifies them. Says whether anything changed for callers. */
  put(name: string, listing: Listing, records: ServerTools["records"]): boolean {
    const server = this.servers.get(name);
    if (!server) return false;
    return this.adopt(name, buildServerTools(server, { listing, records }, this.settings, this.#byServer.get(name)));
  }

  /** `put`, for tools that were built with this catalog's entry for the server, and its settings. */
  adopt(name: string, after: ServerTools): boolean {
    const before = this.#byServer.get(name);
    this.#byServer.set(name, after);
    this.#changed.add(name);
    for (const { metadata, status } of after.tools) {
      if (status !== "inactive") this.#nextSunset = Math.min(this.#nextSunset, sunsetAt(metadata));
    }
    const changed = !before || !offersTheSame(before, after);
    if (changed) this.#invalidate();
    this.#events.emit("put", name, after, before);
    return changed;
  }

  /**
   * Reads a server's records and puts them, with the `incoming` listing or else the present one. If another `put` comes
   * while they are being read, they are read again, so that older records can never undo a quarantine.
   */
  async load(
    name: string,
    readRecords: () => Promise<ServerTools["records"]>,
    incoming?: { listing: Listing; target: { readonly closed: boolean } },
  ): Promise<boolean> {
    const before = this.#byServer.get(name);
    const listing = incoming?.listing ?? before?.listing;
    if (!listing) {
      this.#changedWhileAbsent.add(name);
      return false;
    }
    const records = await readRecords();
    if (incoming?.target.closed) return false;
    const now = this.#byServer.get(name);
    if (!this.#changedWhileAbsent.delete(name) && now === before) return this.put(name, listing, records);
    const hasNewerListing = now && now.listing !== before?.listing && now.listing.listedAt > listing.listedAt;
    return this.load(name, readRecords, hasNewerListing ? undefined : incoming);
  }

  /** Quarantines a tool in this process, for when its records can't be read. */
  hold({ id, server }: Tool, hold: ToolHold): void {
    const own = this.#byServer.get(server);
    if (!own) return;
    const record = own.records.get(id);
    const held = { changedAt: 0, ...record, trust: { verdicts: [], ...record?.trust, hold } };
    this.put(server, own.listing, new Map(own.records).set(id, held));
  }

  /** For when `settings` have changed. */
  rebuildAll(): void {
    for (const name of this.#byServer.keys()) this.#rebuild(name);
  }

  /** Deactivates the tools whose sunset has come. Each read does this, since a timer is late on a machine that has slept. */
  applySunsets(): void {
    if (this.#nextSunset === Number.POSITIVE_INFINITY || Date.now() < this.#nextSunset) return;
    this.#nextSunset = Number.POSITIVE_INFINITY;
    this.rebuildAll();
  }

  /** The listener hears of a burst of changes once. Reads never wait for that. Returns the function that stops it. */
  onChange(listener: () => void): () => void {
    this.#events.on("change", listener);
    return () => this.#events.off("change", listener);
  }

  /** The listener hears of each `put` at once, whether or not it changed anything. */
  onPut(listener: (server: string, after: ServerTools, before: ServerTools | undefined) => void): void {
    this.#events.on("put", listener);
  }

  #rebuild(name: string): void {
    const own = this.#byServer.get(name);
    if (own) this.put(name, own.listing, own.records);
  }

  #invalidate(): void {
    this.#derived = undefined;
    const emit = () => {
      this.#pendingChange = undefined;
      this.#events.emit("change");
    };
    this.#pendingChange ??= { timer: setTimeout(emit, CHANGE_DEBOUNCE_MS).unref(), since: performance.now() };
    if (performance.now() - this.#pendingChange.since < MAX_CHANGE_DELAY_MS) this.#pendingChange.timer.refresh();
  }

  #current() {
    this.applySunsets();
    if (this.#derived) return this.#derived;
    this.#derived = { snapshot: this.#snapshots.build(this.servers.all(), this.#byServer, this.#changed) };
    this.#changed.clear();
    return this.#derived;
  }
}
