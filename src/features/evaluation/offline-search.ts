import { LRUCache } from "lru-cache";
import type { Catalog } from "../../catalog/catalog.js";
import type { EnrichOptions, EnrichOutcome } from "../../catalog/enrich.js";
import type { SyncScheduler } from "../../catalog/scheduler.js";
import type { CatalogView } from "../../catalog/view.js";
import type { Config } from "../../config/config.js";
import { type Caller, callerRightsKey } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { Embedder } from "../../models/embedder.js";
import { createSearchEngine, type SearchEngine } from "../../search/engine.js";
import type { GraphBrowser } from "../../search/graph/browser.js";
import type { Graph } from "../../search/graph/graph.js";
import type { Learner } from "../../search/learning/learner.js";
import type { VectorStore } from "../../store/derived.js";
import { isUnreachable } from "../../store/outage.js";
import type { Recorder } from "../../store/recorder.js";
import type { Store } from "../../store/store.js";

const USAGE_WINDOW_MS = 30 * 86_400_000;
/** Deriving every edge is slow in a large catalog, so an atlas is kept for as long as someone might browse it. */
const KEPT_ATLASES = { max: 4, ttl: 60_000, ttlAutopurge: true };

interface WorkbenchDeps {
  config: Pick<Config, "servers" | "chat">;
  catalog: Pick<Catalog, "announce">;
  sync: Pick<SyncScheduler, "named" | "listed" | "loadRecords">;
  store: Pick<Store, "events" | "questions" | "vectors" | "outage">;
  recorder: Pick<Recorder, "flush">;
  learner: Pick<Learner, "companions">;
  engine: SearchEngine;
  /** What a trial engine shares with the live one. */
  engineParts: Omit<Parameters<typeof createSearchEngine>[0], "background">;
  activeTools(): readonly Tool[];
  view(caller: Caller): CatalogView;
}

/** The gateway's part for studying and improving search. */
export interface Study {
  /** Has the configured chat model write users' questions for the tools that have none, or `again` for all. */
  enrich(options: EnrichOptions): Promise<EnrichOutcome>;
  /** The search behind `find`, with nothing recorded: over the live catalog, or over the tools given. */
  workbench(tools?: readonly Tool[]): OfflineSearch;
  /** The live catalog's graph, with the tools that the caller's tenant has used together. */
  graph(caller: Caller): Promise<Graph>;
  /** The graph of what the caller may use, to browse. */
  atlas(caller: Caller): Promise<GraphBrowser>;
  mostUsed(caller: Pick<Caller, "tenant">): Promise<string[]>;
}

export function createWorkbench(deps: WorkbenchDeps): Study {
  const { config, catalog, sync, store, recorder, engine, engineParts } = deps;
  const { embedder, onProgress } = engineParts;
  const atlases = new LRUCache<string, { view: CatalogView; atlas: GraphBrowser }>(KEPT_ATLASES);
  return {
    async enrich(options) {
      const { enrich } = await import("../../catalog/enrich.js");
      const servers = options.servers ?? config.servers.map(({ name }) => name);
      for (const name of servers) sync.named(name);
      await sync.listed();
      const tools = deps.activeTools().filter((tool) => servers.includes(tool.server));
      const outcome = await enrich({ chat: config.chat, tools, store: store.questions, onProgress }, options);
      for (const name of servers) await sync.loadRecords(name);
      return outcome;
    },

    workbench(tools) {
      catalog.announce();
      const trial = tools && createSearchEngine({ ...engineParts, background: false });
      if (tools) trial?.setTools(tools);
      const { search, warm, graph } = trial ?? engine;
      return { embedder, vectors: store.vectors, search, warm, graph, close: async () => trial?.close() };
    },

    async graph({ tenant }) {
      catalog.announce();
      await recorder.flush();
      return engine.graph(await deps.learner.companions?.read(tenant));
    },

    async atlas(caller) {
      const [key, view] = [callerRightsKey(caller), deps.view(caller)];
      const kept = atlases.get(key);
      if (kept?.view === view) return kept.atlas;
      const { createGraphBrowser: createAtlas } = await import("../../search/graph/browser.js");
      await recorder.flush();
      const usedTogether = (await deps.learner.companions?.read(caller.tenant)) ?? [];
      const atlas = createAtlas({ view, agents: engineParts.agents ?? [], usedTogether });
      atlases.set(key, { view, atlas });
      return atlas;
    },

    mostUsed({ tenant }) {
      const used = recorder.flush().then(() => store.events.mostUsed(tenant, Date.now() - USAGE_WINDOW_MS));
      return store.outage.unlessSilent(used).catch((error) => (isUnreachable(error) ? [] : Promise.reject(error)));
    },
  };
}

export interface OfflineSearch extends Pick<SearchEngine, "search" | "warm" | "graph" | "close"> {
  /** For baselines. Absent when search is by keyword only. */
  embedder: Embedder | undefined;
  vectors: VectorStore;
}
