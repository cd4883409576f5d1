/** Builds `gateway.evaluation`: searches that are for measuring, and so are not recorded or learned from. */

import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import type { ProgressListener } from "../../lib/log.js";
import type { Embedder } from "../../models/embedder.js";
import { type EngineOptions, SearchEngine } from "../../search/engine.js";
import type { VectorStore } from "../../store/derived.js";
import type { Store } from "../../store/store.js";

export interface OfflineSearch extends Pick<SearchEngine, "search" | "keywordLeads" | "warm" | "graph" | "close"> {
  /** For baselines. Absent when search is by keyword only. */
  embedder: Embedder | undefined;
  vectors: VectorStore;
}

export interface Evaluator {
  /** Searches the tools given, or else the live catalog. Close it afterwards. */
  openSearch(tools?: readonly Tool[]): OfflineSearch;
}

interface EvaluatorDeps extends Pick<EngineOptions, "embedder" | "log" | "onProgress"> {
  config: Pick<Config, "agents" | "domains">;
  store: Pick<Store, "vectors" | "claims">;
  engine: SearchEngine;
}

function asOffline(engine: SearchEngine, { embedder, vectors }: Omit<EngineOptions, "tools">): OfflineSearch {
  return {
    embedder,
    vectors,
    search: (caller, request) => engine.search(caller, request),
    keywordLeads: () => engine.keywordLeads(),
    warm: () => engine.warm(),
    graph: () => engine.graph(),
    close: () => engine.close(),
  };
}

/** A search over these tools alone, with an engine of its own. */
export function searchOver(tools: readonly Tool[], options: Omit<EngineOptions, "tools">): OfflineSearch {
  return asOffline(new SearchEngine({ ...options, tools: () => tools }), options);
}

export function createEvaluator({ config, store, engine, embedder, log, onProgress }: EvaluatorDeps): Evaluator {
  const { agents, domains } = config;
  const options = { agents, domains, embedder, vectors: store.vectors, claims: store.claims, log, onProgress };
  return {
    openSearch(tools) {
      return tools ? searchOver(tools, options) : { ...asOffline(engine, options), close: async () => {} };
    },
  };
}

/** Embeds the tools and loads the model. Search goes on by keyword without one, so that failure is returned. */
export async function prepareModel(
  { warm, embedder }: OfflineSearch,
  onProgress?: ProgressListener,
): Promise<GatewayError | undefined> {
  try {
    await warm();
    await embedder?.prepare(onProgress);
    // With every tool's vector stored, nothing has yet shown that a remote model answers.
    await embedder?.embedQueries(["ready"]);
    return undefined;
  } catch (error) {
    if (error instanceof GatewayError && error.code === "model_unavailable") return error;
    throw error;
  }
}
