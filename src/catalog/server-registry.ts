/** The one list of the servers in use, whether they come from the config file, the API or the library. */
import { isDeepStrictEqual } from "node:util";
import type { ServerConfig, ServerList } from "../config/config.js";

export interface ServerChange {
  /** A server whose endpoint changed is in both `added` and `removed`, since it needs new connections. */
  added: ServerConfig[];
  removed: ServerConfig[];
  /** These have a new entry, which may say the same as the old, and keep their connections. */
  updated: { before: ServerConfig; after: ServerConfig }[];
}

/** A pool outlives changes to its instances, unless its tools go from being listed to being registered, or back. */
function keepsConnections({ endpoint: old }: ServerConfig, { endpoint: next }: ServerConfig): boolean {
  if (old.kind === "pool" && next.kind === "pool") return (old.of === "rest") === (next.of === "rest");
  return isDeepStrictEqual(old, next);
}

/** Entries are never changed in place: a change replaces them, and listeners are told before it returns. */
export class ServerRegistry implements ServerList {
  #byName: Map<string, ServerConfig>;
  #all: readonly ServerConfig[];
  readonly #listeners: ((change: ServerChange) => void)[] = [];

  constructor(configured: readonly ServerConfig[]) {
    this.#byName = new Map(configured.map((server) => [server.name, server]));
    this.#all = configured;
  }

  all(): readonly ServerConfig[] {
    return this.#all;
  }

  get(name: string): ServerConfig | undefined {
    return this.#byName.get(name);
  }

  onChange(listener: (change: ServerChange) => void): void {
    this.#listeners.push(listener);
  }

  /** Replaces the config file's servers. They come first, and take their names from any registered server. */
  setConfigured(configured: readonly ServerConfig[]): ServerChange {
    const before = this.#byName;
    this.#byName = new Map(configured.map((server) => [server.name, server]));
    for (const server of this.#all) {
      if (server.origin !== "config" && !this.#byName.has(server.name)) this.#byName.set(server.name, server);
    }
    return this.#announce(before, this.#byName.keys());
  }

  /** Adds, updates and removes registered servers of one origin. A name that another origin has is left alone. */
  register(origin: "api" | "library", put: readonly ServerConfig[], remove: readonly string[] = []): ServerChange {
    const byName = this.#byName;
    const names = new Set([...remove, ...put.map(({ name }) => name)]);
    const before = new Map([...names].map((name) => [name, byName.get(name)]));
    for (const name of remove) if (byName.get(name)?.origin === origin) byName.delete(name);
    for (const server of put)
      if ((byName.get(server.name)?.origin ?? origin) === origin) byName.set(server.name, server);
    return this.#announce(before, names);
  }

  /** `earlier` has the entries that may have changed or gone, and `names` those that may have changed or come. */
  #announce(earlier: ReadonlyMap<string, ServerConfig | undefined>, names: Iterable<string>): ServerChange {
    const removed = [...earlier].flatMap(([name, server]) => (server && !this.#byName.has(name) ? server : []));
    const change: ServerChange = { added: [], removed, updated: [] };
    for (const name of names) {
      const [before, after] = [earlier.get(name), this.#byName.get(name)];
      if (!after || before === after) continue;
      if (before?.origin === after.origin && keepsConnections(before, after)) change.updated.push({ before, after });
      else {
        change.added.push(after);
        if (before) change.removed.push(before);
      }
    }
    this.#all = [...this.#byName.values()];
    for (const listener of this.#listeners) listener(change);
    return change;
  }
}
