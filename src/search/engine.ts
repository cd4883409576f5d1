/** The search engine: the indexes over one set of tools, and the ranking of a query against them. */

import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import { GatewayError } from "../lib/errors.js";
import { isSameList } from "../lib/incremental.js";
import type { Embedder } from "../models/embedder.js";
import type { Graph, UsedTogether } from "./graph/graph.js";
import { Router } from "./graph/router.js";
import { createIndexer, positionsAdmitted, type ToolIndex } from "./keyword/tool-index.js";
import type { Learner } from "./learning/learner.js";
import { cutRanking } from "./ranking/cut.js";
import { leadEstimator } from "./ranking/keyword-lead.js";
import { type PriorFacts, priorSignals } from "./ranking/priors.js";
import { rankTools } from "./ranking/rank.js";
import type { Ranking, SearchRequest, UncutRanking } from "./ranking/types.js";
import { MODEL_WEIGHTS } from "./ranking/weights.js";
import { type QuerySteps, splitSteps, textsToScore } from "./text/steps.js";
import { QueryEmbedder } from "./vector/query-embedder.js";
import { ToolVectors, type ToolVectorsDeps } from "./vector/tool-vectors.js";

export interface EngineOptions extends Omit<ToolVectorsDeps, "embedder">, Partial<Pick<Config, "agents" | "domains">> {
  /** Without one, search is by keyword. */
  embedder?: Embedder | undefined;
  /** The tools to search: the same array until they change. Work is cached by tool, so unchanged ones keep their identity. */
  tools(): readonly Tool[];
  /** The state of a server, and what callers have taught. Only the live catalog has these. */
  server?: PriorFacts["server"];
  learner?: Pick<Learner, "lessons" | "warm" | "coUsage">;
}

/** The gateway has one engine for its catalog, and an evaluation may make another. */
export class SearchEngine {
  readonly #options: EngineOptions;
  readonly #indexer: ReturnType<typeof createIndexer>;
  readonly #router: Router;
  readonly #toolVectors: ToolVectors | undefined;
  readonly #queryEmbedder: QueryEmbedder | undefined;
  #tools: readonly Tool[] = [];
  #lastRead: readonly Tool[] | undefined;

  constructor(options: EngineOptions) {
    const { embedder } = options;
    this.#options = options;
    this.#indexer = createIndexer(options.derivedParts);
    this.#router = new Router(options);
    this.#toolVectors = embedder && new ToolVectors({ ...options, embedder });
    this.#queryEmbedder = embedder && this.#toolVectors && new QueryEmbedder(embedder, this.#toolVectors);
  }

  /** Brings the keyword index up to date. A search does so too, so calling this only spares it the wait. */
  index(): Promise<ToolIndex> {
    return this.#indexer(this.#currentTools());
  }

  /** Starts embedding, in the background, the tools that have no vector. */
  embed(): void {
    this.#currentTools();
    this.#toolVectors?.start();
  }

  /** Ranks the admitted tools for a query's steps. Pass the result to `cutRanking`. */
  async rank(caller: Caller, querySteps: QuerySteps, request: SearchRequest): Promise<UncutRanking> {
    const { query, admits, limit, without = new Set() } = request;
    const { embedder, learner } = this.#options;
    const plan = without.has("steps") ? { ...querySteps, steps: [] } : querySteps;
    // Read before any wait, so that the index has the same tools as the view that `admits` came from.
    const tools = this.#currentTools();
    const { signals, related } = await this.#gatherSignals(caller, request);

    // The model embeds the query while the keyword index is brought up to date.
    const pending = without.has("meaning") ? undefined : this.#queryEmbedder?.begin(textsToScore(plan));
    const index = await this.#indexer(tools);
    await pending?.wait(request.signal);
    throwIfCancelled(request);

    const { positions: admitted, keywords } = index.select(admits);
    const named = index.names.namedIn(query, admits);
    const meaning = pending?.read(index.tools, admitted);
    const model = MODEL_WEIGHTS[embedder?.builtIn ?? "other"];
    const input = { ...index, admitted, keywords, plan, named, meaning, model, limit, signals, without };
    const ranked = { ...(await rankTools(input)), related };
    if (!meaning) return { ...ranked, mode: "keyword" };
    if (meaning.degraded) return { ...ranked, mode: "keyword", degraded: meaning.degraded };
    // The model is loaded, so this is a cheap moment to embed new lessons.
    void learner?.warm(caller.tenant);
    return { ...ranked, mode: "hybrid" };
  }

  /** Split, rank and cut, with no policy, deprecations or record. Evaluations use it. */
  async search(caller: Caller, request: SearchRequest & { context?: string }): Promise<Ranking> {
    return cutRanking(await this.rank(caller, splitSteps(request.query, request.context), request), request);
  }

  /** Gives the function that estimates, without the model, how safely a search would give a tool. */
  async keywordLeads(): Promise<ReturnType<typeof leadEstimator>> {
    const { embedder, server = () => undefined } = this.#options;
    return leadEstimator(await this.index(), server, MODEL_WEIGHTS[embedder?.builtIn ?? "other"].signals);
  }

  /** The plain cosine of each admitted tool that has a vector, by id, or why there are none. */
  async cosines(request: Omit<SearchRequest, "limit">): Promise<{ byId: Map<string, number>; degraded?: string }> {
    const byId = new Map<string, number>();
    if (!this.#queryEmbedder) return { byId, degraded: "The config has no embedding model." };
    const { whole } = splitSteps(request.query);
    const tools = this.#currentTools();
    const pending = this.#queryEmbedder.begin([whole]);
    await pending.wait(request.signal);
    throwIfCancelled(request);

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
  }

  /** Derives every edge of the tool graph, in time that grows with the catalog. */
  graph(usedTogether?: readonly UsedTogether[]): Promise<Graph> {
    this.#currentTools();
    return this.#router.graph(usedTogether);
  }

  /** Resolves when every current tool, agent and domain has its vector. Rejects with `model_unavailable`. */
  async warm(): Promise<void> {
    this.#currentTools();
    await this.#toolVectors?.warm();
    await this.#router.warm();
  }

  /** Loads the model, so that the first search finds it ready. A failure is reported by each search, not here. */
  async preload(): Promise<void> {
    await this.#options.embedder?.prepare(this.#options.onProgress).catch(() => {});
  }

  /** Resolves when the current tools are indexed and their stored vectors loaded. */
  async prepare(): Promise<void> {
    await Promise.all([this.index(), this.#toolVectors?.load()]);
  }

  /** How a search would be ranked now. It loads no model. */
  async status(): Promise<{ model?: string; embedded: number; total: number } & Pick<Ranking, "mode" | "degraded">> {
    const tools = this.#currentTools();
    const total = tools.length;
    await this.#toolVectors?.load();
    if (!this.#toolVectors) return { mode: "keyword", embedded: 0, total };
    const embedded = this.#toolVectors.rowsOf(tools).filter((row) => row >= 0).length;
    const degraded = this.#queryEmbedder?.degradedReason(embedded, total);
    const mode = degraded ? "keyword" : "hybrid";
    return { model: this.#options.embedder?.label, mode, embedded, total, ...(degraded && { degraded }) };
  }

  /** Stops embedding. The embedder and the store are the caller's to close. */
  async close(): Promise<void> {
    await Promise.all([this.#toolVectors?.stop(), this.#indexer.close()]);
  }

  /** Reads the tools, and passes any change on to the vectors and the graph. */
  #currentTools(): readonly Tool[] {
    const tools = this.#options.tools();
    if (tools === this.#lastRead) return this.#tools;
    this.#lastRead = tools;
    // The catalog may change in ways that leave every tool as it was, and then the indexes still hold.
    if (isSameList(tools, this.#tools)) return this.#tools;
    this.#tools = tools;
    this.#toolVectors?.setTools(tools);
    this.#router.setTools(tools);
    return tools;
  }

  /** The evidence from outside the tools' own text: the request's, the graph's, the priors and the lessons. */
  async #gatherSignals({ tenant }: Caller, { query, admits, without, ...request }: SearchRequest) {
    const { learner, server = () => undefined } = this.#options;
    const usedTogether = without?.has("learning") ? undefined : learner?.coUsage?.lastRead(tenant);
    const [lessons, route] = await Promise.all([
      learner?.lessons(tenant),
      without?.has("graph") ? undefined : this.#router.route(admits, usedTogether),
    ]);
    const signals = [...(request.signals ?? []), ...(route ? [route.signal] : [])];
    if (!without?.has("priors")) signals.push(...priorSignals({ query, server, tally: (id) => lessons?.tally(id) }));
    if (lessons && !without?.has("learning")) {
      signals.push({ name: "learning", forText: (text) => lessons.boosts(text) });
    }
    return { signals, related: route?.related };
  }
}

function throwIfCancelled({ signal }: Pick<SearchRequest, "signal">): void {
  if (signal?.aborted) throw new GatewayError("cancelled", "The search was cancelled.");
}
