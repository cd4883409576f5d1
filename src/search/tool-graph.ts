/** Builds `gateway.graph`: the graph of the live catalog, with the tools that the caller's tenant has used together. */
import { LRUCache } from "lru-cache";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { CatalogView } from "../catalog/view.js";
import type { Config } from "../config/config.js";
import { type Caller, callerRightsKey } from "../domain/caller.js";
import type { Recorder } from "../store/recorder.js";
import type { SearchEngine } from "./engine.js";
import { createGraphBrowser, type GraphBrowser } from "./graph/browser.js";
import type { Graph, UsedTogether } from "./graph/graph.js";
import type { Learner } from "./learning/learner.js";

/** Deriving every edge is slow in a large catalog, so the result is kept for as long as someone might browse it. */
const KEPT_BROWSERS = { max: 4, ttl: 60_000, ttlAutopurge: true };

export interface ToolGraph {
  /** Every tool and edge, for operators. */
  whole(caller: Caller): Promise<Graph>;
  /** What the caller may use, a piece at a time. */
  browse(caller: Caller): Promise<GraphBrowser>;
}

interface ToolGraphDeps {
  config: Pick<Config, "agents">;
  recorder: Pick<Recorder, "flush">;
  learner: Pick<Learner, "coUsage">;
  sync: Pick<SyncScheduler, "waitForListings">;
  engine: Pick<SearchEngine, "graph">;
  view(caller: Caller): CatalogView;
}

export function createToolGraph(deps: ToolGraphDeps): ToolGraph {
  const { sync, recorder, learner, engine } = deps;
  const { agents } = deps.config;
  const browsers = new LRUCache<string, { view: CatalogView; browser: GraphBrowser }>(KEPT_BROWSERS);
  async function usedTogether({ tenant }: Caller): Promise<UsedTogether[]> {
    await recorder.flush();
    return (await learner.coUsage?.read(tenant)) ?? [];
  }

  return {
    async whole(caller) {
      await sync.waitForListings("inventory");
      return engine.graph(await usedTogether(caller));
    },
    async browse(caller) {
      await sync.waitForListings("inventory");
      const [key, view] = [callerRightsKey(caller), deps.view(caller)];
      const kept = browsers.get(key);
      if (kept?.view === view) return kept.browser;
      const browser = createGraphBrowser({ view, agents, usedTogether: await usedTogether(caller) });
      browsers.set(key, { view, browser });
      return browser;
    },
  };
}
