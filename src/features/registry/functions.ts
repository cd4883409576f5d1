import type { Catalog } from "../../catalog/catalog.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import { toolId } from "../../domain/ids.js";
import type { FunctionEndpoint, ToolFunction } from "../../domain/invocation.js";
import type { ToolMetadata } from "../../domain/metadata.js";
import { quarantineEvent } from "../../domain/quarantine-events.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { LIMITS } from "../../lib/limits.js";
import type { Log } from "../../lib/log.js";
import type { Store } from "../../store/store.js";
import type { ServerRegistry } from "../../catalog/server-registry.js";
import { serverWithDefaults } from "./servers/stored-servers.js";

/** Tools are registered in a burst, and one listing serves them all. */
const BURST_MS = 50;

interface FunctionsDeps {
  servers: ServerRegistry;
  catalog: Pick<Catalog, "listing" | "snapshot" | "record">;
  sync: Pick<SyncScheduler, "forServer" | "loadRecords">;
  store: Pick<Store, "trust">;
  log: Log;
}

interface FunctionServer extends FunctionEndpoint {
  functions: Map<string, ToolFunction>;
  toolOverrides: Map<string, ToolMetadata>;
}

/** Of a tool's spellings, this is the least likely to be another's own name. */
const overrideKey = (server: string, name: string) => `mcp__${server}__${name}`;

/** The tools that are functions of this process. A change is only noted, and `settled` takes it into the catalog. */
export class FunctionTools {
  private readonly shelves = new Map<string, FunctionServer>();
  private readonly places = new Map<string, { server: string; name: string }>();
  /** For each server that has changed, the ids of the tools put since it was listed. */
  private readonly changed = new Map<string, Set<string>>();
  private timer: NodeJS.Timeout | undefined;
  private listing: Promise<void> | undefined;
  private closed = false;

  constructor(private readonly deps: FunctionsDeps) {}

  /** Adds a tool, or replaces the one of that name. Gives its id. */
  put(server: string, tool: ToolFunction): string {
    if (this.closed) throw new GatewayError("cancelled", "The gateway is closed.");
    const { name } = tool.definition;
    const shelf = this.shelves.get(server) ?? this.openShelf(server);
    if (shelf.functions.size >= LIMITS.toolsPerServer && !shelf.functions.has(name)) {
      throw new GatewayError(
        "request_invalid",
        `Server "${server}" is at its limit of ${LIMITS.toolsPerServer} tools.`,
        {
          hint: 'Register the rest under another "server".',
        },
      );
    }
    const id = toolId(server, name);
    shelf.functions.set(name, tool);
    shelf.toolOverrides.set(overrideKey(server, name), tool.metadata);
    this.places.set(id, { server, name });
    this.noteChange(server).add(id);
    return id;
  }

  /** Says whether there was such a tool. Calls under way go on. */
  remove(id: string): boolean {
    const place = this.places.get(id);
    if (!place) return false;
    this.places.delete(id);
    const { server, name } = place;
    const shelf = this.shelves.get(server) as FunctionServer;
    shelf.functions.delete(name);
    shelf.toolOverrides.delete(overrideKey(server, name));
    this.noteChange(server);
    return true;
  }

  /** Resolves when the catalog has every change made so far. */
  async settled(): Promise<void> {
    await this.listing;
    if (this.changed.size === 0 || this.closed) return this.listing;
    this.listing ??= this.listChanged().finally(() => {
      this.listing = undefined;
    });
    await this.listing;
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.listing?.catch(() => {});
  }

  private openShelf(server: string): FunctionServer {
    const holder = this.deps.servers.get(server);
    if (holder) {
      const where = holder.origin === "config" ? "in the config" : "registered through the API";
      throw new GatewayError("conflict", `There is already a server ${JSON.stringify(server)}, ${where}.`, {
        hint: 'Register the tool under another "server".',
      });
    }
    const shelf: FunctionServer = { kind: "function", functions: new Map(), toolOverrides: new Map() };
    this.shelves.set(server, shelf);
    return shelf;
  }

  private noteChange(server: string): Set<string> {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.settled().catch((error: unknown) => this.deps.log.warn(`Could not list the functions: ${messageOf(error)}`));
    }, BURST_MS).unref();
    const ids = this.changed.get(server) ?? new Set();
    this.changed.set(server, ids);
    return ids;
  }

  private async listChanged(): Promise<void> {
    const changes = [...this.changed];
    this.changed.clear();
    try {
      this.deps.servers.register(
        "library",
        changes.map(([server]) => this.entryOf(server)),
      );
      for (const [server, ids] of changes) {
        await this.list(server);
        await this.liftHolds(server, ids);
      }
    } catch (error) {
      // The next use tries again.
      for (const [server, ids] of changes)
        this.changed.set(server, new Set([...ids, ...(this.changed.get(server) ?? [])]));
      throw error;
    }
  }

  private entryOf(server: string) {
    const shelf = this.shelves.get(server) as FunctionServer;
    return { ...serverWithDefaults(server, "library", shelf), toolOverrides: shelf.toolOverrides };
  }

  private async list(server: string): Promise<void> {
    const { sync, catalog } = this.deps;
    const wanted = [...(this.shelves.get(server)?.functions.values() ?? [])];
    await sync.forServer(server)?.sync();
    const listed = catalog.listing(server)?.tools ?? [];
    const isCurrent =
      listed.length === wanted.length && listed.every((tool, at) => tool.fingerprint === wanted[at]?.fingerprint);
    // It may have joined a listing that began before the change.
    if (!isCurrent) await sync.forServer(server)?.sync();
  }

  /** No other process has these tools, so registering one again ends a hold that a result caused. An operator's stays. */
  private async liftHolds(server: string, ids: ReadonlySet<string>): Promise<void> {
    const { catalog, store, sync } = this.deps;
    const held = [...ids].flatMap((id) => {
      const tool = catalog.snapshot().byName.get(id);
      const hold = tool && catalog.record(tool)?.trust?.hold;
      return tool && hold?.cause === "result" ? { tool, causes: [hold.cause] } : [];
    });
    if (held.length === 0) return;
    const events = held.map(({ tool, causes }) =>
      quarantineEvent("released", tool, { fingerprint: tool.fingerprint, causes }),
    );
    await store.trust.release(
      server,
      [],
      held.map(({ tool }) => tool.id),
      events,
    );
    await sync.loadRecords(server);
  }
}
