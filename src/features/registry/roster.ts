import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../catalog/catalog.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { Config, ServerConfig } from "../../config/config.js";
import { isSamePool } from "../../config/instances.js";
import type { RegisteredListings } from "../../store/registry/read.js";
import type { Store } from "../../store/store.js";
import type { SealedEntries } from "./servers/sealed-entries.js";
import { loadStoredServers } from "./servers/stored-servers.js";

interface RosterDeps {
  config: Pick<Config, "servers">;
  store: Pick<Store, "sources" | "registrations">;
  sealed: SealedEntries;
  catalog: Pick<Catalog, "rebuild" | "touch">;
  sync: Pick<SyncScheduler, "reconcile" | "load" | "loadHeld">;
}

/** Keeps the servers that don't come from the config file in `config.servers`, the one list that every flow reads. */
export class Roster {
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly deps: RosterDeps) {}

  get(name: string): ServerConfig | undefined {
    return this.deps.config.servers.find((server) => server.name === name);
  }

  /** Takes up what the store holds of the registered servers named, or of all, their stored listings included. */
  load(names?: readonly string[], justMade?: RegisteredListings): Promise<void> {
    const loading = this.last.then(() => this.takeUp(names, justMade));
    this.last = loading.catch(() => {});
    return loading;
  }

  /**
   * Adds, updates and removes servers of one origin. A name that another origin holds is left to it. An entry whose
   * endpoint is unchanged is updated in place, and keeps its connections. Gives the servers that are new.
   */
  apply(origin: "api" | "library", put: readonly ServerConfig[], remove: readonly string[] = []): ServerConfig[] {
    const { config, catalog, sync } = this.deps;
    const byName = new Map(config.servers.map((server) => [server.name, server]));
    const added: ServerConfig[] = [];
    for (const name of remove) if (byName.get(name)?.origin === origin) byName.delete(name);
    for (const next of put) {
      const old = byName.get(next.name);
      if (old && old.origin !== origin) continue;
      if (old && isDeepStrictEqual(old.endpoint, next.endpoint)) {
        catalog.rebuild(Object.assign(old, next, { endpoint: old.endpoint }));
      } else if (old && isSamePool(old.endpoint, next.endpoint)) {
        catalog.rebuild(Object.assign(old, next));
      } else {
        byName.set(next.name, next);
        added.push(next);
      }
    }
    config.servers.length = 0;
    for (const server of byName.values()) config.servers.push(server);
    sync.reconcile();
    catalog.touch();
    return added;
  }

  private async takeUp(names: readonly string[] | undefined, justMade?: RegisteredListings): Promise<void> {
    const { config, store, sealed, sync } = this.deps;
    const servers = await loadStoredServers(store, sealed, names);
    const stored = new Set(servers.map(({ name }) => name));
    const gone = (names ?? config.servers.map(({ name }) => name)).filter((name) => !stored.has(name));
    await sync.load(this.apply("api", servers, gone));
    await sync.loadHeld([...stored], justMade);
  }
}
