import type { Tool } from "../domain/tool.js";
import { GatewayError } from "../lib/errors.js";
import type { Log, ProgressListener } from "../lib/log.js";
import type { Embedder } from "../models/embedder.js";
import type { Claims } from "../store/claims.js";
import type { VectorStore } from "../store/derived.js";
import { createIndexer, positionsAdmitted } from "./keyword/tool-index.js";
import { rank } from "./ranking/rank.js";
import type { Ranking, SearchRequest } from "./ranking/types.js";
import { splitSteps, textsOf } from "./text/steps.js";
import type { VectorLoaderDeps } from "./vector/loader.js";
import { QueryEmbedder } from "./vector/query-embedder.js";
import { ToolVectors } from "./vector/tool-vectors.js";

/** Servers list their tools in a burst, and one round of indexing serves them all. */
const BURST_MS = 20;

export interface FinderOptions extends Pick<VectorLoaderDeps, "leftToWorker"> {
  /** Without one, search is by keyword. */
  embedder?: Embedder | undefined;
  vectors: VectorStore;
  claims: Claims;
  log: Log;
  onProgress?: ProgressListener | undefined;
  /** False for a one-shot command: nothing is indexed or embedded until `search` or `warm` is called. */
  background?: boolean;
}

export interface FinderStatus {
  model?: string;
  mode: Ranking["mode"];
  embedded: number;
  total: number;
  degraded?: string;
}

export interface Finder {
  /** The whole current set. Work is cached by object, so unchanged tools should keep their identity. */
  setTools(tools: readonly Tool[]): void;
  search(request: SearchRequest): Promise<Ranking>;
  /** The plain cosine of each admitted tool that has a vector, or why there are none. */
  cosines(
    request: Pick<SearchRequest, "query" | "admits" | "signal">,
  ): Promise<{ byId: Map<string, number>; degraded?: string }>;
  /** Resolves when every current tool has its vector. Rejects with `model_unavailable`. */
  warm(): Promise<void>;
  /** Starts loading the model, so that the first search finds it ready. */
  preload(): Promise<void>;
  /** Resolves when the current tools are indexed and their stored vectors loaded. */
  prepare(): Promise<void>;
  /** Loads no model. */
  status(): Promise<FinderStatus>;
  /** Stops the warm-up. The embedder and the store are the caller's to close. */
  close(): Promise<void>;
}

export function createFinder({ embedder, background = true, ...deps }: FinderOptions): Finder {
  const indexOf = createIndexer();
  const vectors = embedder && new ToolVectors({ embedder, ...deps });
  const meanings = embedder && vectors && new QueryEmbedder(embedder, vectors);
  let tools: readonly Tool[] = [];
  let headStart: NodeJS.Timeout | undefined;

  function startIndexing(): void {
    headStart = undefined;
    void indexOf(tools);
    vectors?.start();
  }

  return {
    setTools(next) {
      if (next.length === tools.length && next.every((tool, at) => tool === tools[at])) return;
      tools = [...next];
      vectors?.setTools(tools);
      if (background) headStart ??= setTimeout(startIndexing, BURST_MS).unref();
    },

    async search(request) {
      const { limit, signals = [], without = new Set() } = request;
      const plan = splitSteps(request.query, request.context);
      if (without.has("steps")) plan.steps = [];
      // The model works on the query while the index is brought up to date.
      const pending = without.has("meaning") ? undefined : meanings?.begin(textsOf(plan));
      const index = await indexOf(tools);
      await pending?.wait(request.signal);
      if (request.signal?.aborted) throw new GatewayError("cancelled", "The search was cancelled.");

      const { positions: admitted, keywords } = index.select(request.admits);
      const named = index.names.namedIn(request.query, request.admits);
      const meaning = pending?.read(index.tools, admitted);
      const calibrated = embedder?.isDefaultModel ?? false;
      const ranked = rank({ ...index, admitted, keywords, plan, named, meaning, calibrated, limit, signals, without });
      const degraded = meaning?.degraded;
      return { ...ranked, mode: meaning && !degraded ? "hybrid" : "keyword", ...(degraded && { degraded }) };
    },

    async cosines(request) {
      const byId = new Map<string, number>();
      if (!meanings) return { byId, degraded: "The config has no embedding model." };
      const { whole } = splitSteps(request.query);
      const pending = meanings.begin([whole]);
      await pending.wait(request.signal);
      if (request.signal?.aborted) throw new GatewayError("cancelled", "The search was cancelled.");

      const admitted = positionsAdmitted(tools, request.admits);
      const { vectorOf, cosinesOf, degraded } = pending.read(tools, admitted);
      const vector = vectorOf(whole);
      const cosines = vector && cosinesOf(vector);
      for (const position of admitted) {
        const cosine = cosines?.[position] ?? Number.NaN;
        // Vectors are rounded to bytes, which can carry a cosine just past its range.
        if (!Number.isNaN(cosine)) byId.set((tools[position] as Tool).id, Math.max(-1, Math.min(1, cosine)));
      }
      return { byId, degraded };
    },

    async warm() {
      await vectors?.warm();
    },

    async preload() {
      // A failure shows in the embedder's state, and so in each search.
      await embedder?.prepare(deps.onProgress).catch(() => {});
    },

    async prepare() {
      await Promise.all([indexOf(tools), vectors?.load()]);
    },

    async status() {
      if (!embedder || !vectors || !meanings) return { mode: "keyword", embedded: 0, total: tools.length };
      await vectors.load();
      const embedded = vectors.rowsOf(tools).filter((row) => row >= 0).length;
      const degraded = meanings.degradedReason(embedded, tools.length);
      const mode = degraded ? "keyword" : "hybrid";
      return { model: embedder.label, mode, embedded, total: tools.length, ...(degraded && { degraded }) };
    },

    async close() {
      background = false;
      clearTimeout(headStart);
      await vectors?.stop();
    },
  };
}
