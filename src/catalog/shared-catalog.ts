/**
 * What the gateways of one process share of a workspace's catalog: the tools that the last of them to open built from
 * the store. None of it comes from a live connection, and none of it is ever changed.
 */
import { setImmediate } from "node:timers/promises";
import type { ServerConfig } from "../config/config.js";
import type { Tool } from "../domain/tool.js";
import { forEachInSlices } from "../lib/async.js";
import { isSameList } from "../lib/incremental.js";
import type { LogPosition, Revision } from "../store/revisions.js";
import { buildServerTools, type ServerTools } from "./server-tools.js";
import { loadSyncedListings } from "./stored-listings.js";
import type { SyncDeps, SyncTarget } from "./sync.js";

const TOPICS_OF_TOOLS: readonly Revision["topic"][] = ["listing", "metadata", "trust", "source"];

interface Built {
  server: ServerConfig;
  endpoint: string;
  part: ServerTools;
}

export class SharedCatalog {
  /** By server. Each is at least as new as that position in the revision log. */
  #loaded: { position?: LogPosition; built: ReadonlyMap<string, Built> } = { built: new Map() };
  #searchable: readonly Tool[] = [];

  /** Fills an empty catalog as `loadSyncedListings` would, but reads and builds only what has changed. */
  async load(deps: SyncDeps, targets: readonly SyncTarget[]): Promise<void> {
    const { store, catalog } = deps;
    // The gateway has just set up all its servers, and the others have waited long enough.
    await setImmediate();
    const earlier = this.#loaded;
    const { position, revisions } = await store.revisionsSince(earlier.position);
    const changed = new Set(
      revisions.flatMap(({ topic, subject }) => (TOPICS_OF_TOOLS.includes(topic) ? subject : [])),
    );
    const known = revisions.some(({ topic }) => topic === "everything") ? undefined : earlier.built;
    // A listing that is as before leaves no revision, and neither does one made under another server's name.
    const listedAt = await store.listings.times();

    const unread: SyncTarget[] = [];
    await forEachInSlices(targets, (target) => {
      const { server, key } = target;
      const old = known?.get(server.name);
      const isCurrent = old?.endpoint === key.endpoint && old.part.listing.listedAt === listedAt.get(key.endpoint);
      if (!isCurrent || changed.has(server.name)) unread.push(target);
      else if (old.server === server) catalog.adopt(server.name, old.part);
      else catalog.adopt(server.name, buildServerTools(server, old.part, catalog.settings, old.part));
    });
    await loadSyncedListings(deps, unread);
    await forEachInSlices(unread, ({ server, key }) => {
      const [old, fresh] = [known?.get(server.name), catalog.serverTools(server.name)];
      // The tools that are as they were stay the same objects, so that the indexes over them still hold.
      if (fresh && old?.endpoint === key.endpoint && changedAtSameTimes(old.part, fresh)) {
        catalog.adopt(server.name, buildServerTools(server, fresh, catalog.settings, old.part));
      }
    });

    // A gateway whose store refuses writes may hold verdicts that are its own.
    if (store.health.problem) return;
    const built = new Map<string, Built>();
    for (const { server, key } of targets) {
      const part = catalog.serverTools(server.name);
      if (part) built.set(server.name, { server, endpoint: key.endpoint, part });
    }
    this.#loaded = { position, built };
  }

  /** Wraps a catalog's `searchable`. Indexes are keyed by that array, so the first is swapped for an equal one of another's. */
  sharing(searchable: () => readonly Tool[]): () => readonly Tool[] {
    let swaps: WeakMap<readonly Tool[], readonly Tool[]> | undefined;
    return () => {
      const tools = searchable();
      if (!swaps) {
        if (!isSameList(tools, this.#searchable)) this.#searchable = tools;
        swaps = new WeakMap([[tools, this.#searchable]]);
      }
      return swaps.get(tools) ?? tools;
    };
  }
}

const changedAtSameTimes = (old: ServerTools, fresh: ServerTools) =>
  fresh.tools.every(({ id, changedAt }) => (old.byId.get(id)?.changedAt ?? changedAt) === changedAt);
