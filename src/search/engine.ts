import type { Caller } from "../domain/caller.js";
import { createFinder, type Finder, type FinderOptions } from "./finder.js";
import { createRouter, type Router, type RouterOptions } from "./graph/router.js";
import type { Learner } from "./learning/learner.js";
import { type PriorFacts, priorSignals } from "./ranking/priors.js";
import type { Ranking, SearchRequest, Signal } from "./ranking/types.js";

/** All of search, over one set of tools. The gateway has one for its catalog, and an evaluation may make another. */
export interface SearchEngine extends Omit<Finder, "search">, Pick<Router, "graph"> {
  search(caller: Caller, request: SearchRequest): Promise<Ranking>;
}

interface EngineOptions extends FinderOptions, Partial<Pick<RouterOptions, "agents" | "domains">> {
  /** Only the live catalog has servers and a history. */
  server?: PriorFacts["server"];
  learner?: Pick<Learner, "bookOf" | "warm" | "companions">;
}

export function createSearchEngine(options: EngineOptions): SearchEngine {
  const { agents = [], domains = {}, server = () => undefined, learner, ...parts } = options;
  const finder = createFinder(parts);
  const router = createRouter({ agents, domains, embedder: parts.embedder, vectors: parts.vectors });

  return {
    ...finder,
    graph: router.graph,

    setTools(tools) {
      finder.setTools(tools);
      router.setTools(tools);
    },

    async warm() {
      await finder.warm();
      await router.warm();
    },

    async search({ tenant }, request) {
      const { query, admits, limit, without } = request;
      const usedTogether = without?.has("learning") ? undefined : learner?.companions?.lastRead(tenant);
      const [book, route] = await Promise.all([
        learner?.bookOf(tenant),
        without?.has("graph") ? undefined : router.route({ admits, limit, usedTogether }),
      ]);
      const signals: Signal[] = [...(request.signals ?? []), ...(route ? [route.signal] : [])];
      if (!without?.has("priors")) signals.push(...priorSignals({ query, server, tally: (id) => book?.tally(id) }));
      if (book && !without?.has("learning")) signals.push({ name: "learning", forText: (text) => book.boosts(text) });

      const ranking = await finder.search({ ...request, signals });
      // The model is at hand now.
      if (ranking.mode === "hybrid") void learner?.warm(tenant);
      return route?.extend(ranking) ?? ranking;
    },
  };
}
