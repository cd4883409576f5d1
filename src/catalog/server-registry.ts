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
    const next = new Map(configured.map((server) => [server.name, server]));
    for (const server of this.#all) {
      if (server.origin !== "config" && !next.has(server.name)) next.set(server.name, server);
    }
    return this.#replace(next);
  }

  /** Adds, updates and removes registered servers of one origin. A name that another origin has is left alone. */
  register(origin: "api" | "library", put: readonly ServerConfig[], remove: readonly string[] = []): ServerChange {
    const next = new Map(this.#byName);
    for (const name of remove) if (next.get(name)?.origin === origin) next.delete(name);
    for (const server of put) if ((next.get(server.name)?.origin ?? origin) === origin) next.set(server.name, server);
    return this.#replace(next);
  }

  #replace(next: Map<string, ServerConfig>): ServerChange {
    const change: ServerChange = { added: [], removed: this.#all.filter(({ name }) => !next.has(name)), updated: [] };
    for (const after of next.values()) {
      const before = this.#byName.get(after.name);
      if (before === after) continue;
      if (before?.origin === after.origin && keepsConnections(before, after)) change.updated.push({ before, after });
      else {
        change.added.push(after);
        if (before) change.removed.push(before);
      }
    }
    this.#byName = next;
    this.#all = [...next.values()];
    for (const listener of this.#listeners) listener(change);
    return change;
  }
}
