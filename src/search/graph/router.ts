import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import type { Embedder } from "../../models/embedder.js";
import type { VectorStore } from "../../store/derived.js";
import type { SearchRequest } from "../ranking/types.js";
import { type Graph, ToolSet, toAgent, type UsedTogether } from "./graph.js";
import { GroupIndex, GroupVectors, groupText } from "./groups.js";
import { Prerequisites } from "./prerequisites.js";
import { createRoute, type Route } from "./route.js";
import { wholeGraph } from "./whole-graph.js";

export interface RouterOptions extends Pick<Config, "agents" | "domains"> {
  /** With both, the descriptions of agents and domains match by meaning as well as by word. */
  embedder?: Embedder | undefined;
  vectors?: VectorStore;
}

export interface RouteRequest extends Pick<SearchRequest, "admits" | "limit"> {
  /** Of the caller's tenant. It is indexed by identity, so pass the same array until it changes. */
  usedTogether?: readonly UsedTogether[];
}

/**
 * The tool graph's part in a search:
 *
 *     const route = await router.route({ admits, limit, usedTogether });
 *     return route.extend(await finder.search({ ...request, signals: [route.signal] }));
 */
export interface Router {
  /** The whole current set. Nothing is derived until a search needs it. */
  setTools(tools: readonly Tool[]): void;
  /** For one search. It never rejects, and waits only the first time, briefly, for the descriptions' vectors. */
  route(request: RouteRequest): Promise<Route>;
  /** Embeds the descriptions of agents and domains. Rejects with `model_unavailable`. */
  warm(): Promise<void>;
  /** Derives every edge, in time that grows with the catalog. */
  graph(usedTogether?: readonly UsedTogether[]): Graph;
}

const pairKey = (first: string, second: string) => `${first} ${second}`;

export function createRouter({ domains, embedder, vectors, ...options }: RouterOptions): Router {
  const agents = options.agents.map(toAgent);
  const texts = [...agents, ...Object.entries(domains).map(([name, domain]) => ({ name, ...domain }))].flatMap(
    ({ name, description }) => (description ? groupText(name, description) : []),
  );
  const meanings = embedder && vectors && texts.length > 0 ? new GroupVectors(texts, embedder, vectors) : undefined;
  const pairCounts = new WeakMap<readonly UsedTogether[], Map<string, number>>();
  let latestParents: GroupIndex | undefined;

  function stateOf(tools: readonly Tool[]) {
    const set = new ToolSet(tools);
    let own: GroupIndex | undefined;
    function parents(): GroupIndex {
      own ??= new GroupIndex(set, agents, domains, latestParents);
      latestParents = own;
      return own;
    }
    return { set, prerequisites: new Prerequisites(set), parents };
  }
  let state = stateOf([]);

  function countsOf(pairs: readonly UsedTogether[]): Map<string, number> {
    const counts =
      pairCounts.get(pairs) ?? new Map(pairs.map((pair) => [pairKey(pair.first, pair.second), pair.count]));
    pairCounts.set(pairs, counts);
    return counts;
  }

  return {
    setTools(tools) {
      const known = state.set.tools;
      if (tools.length !== known.length || tools.some((tool, at) => tool !== known[at])) state = stateOf([...tools]);
    },

    async route({ admits, limit, usedTogether }) {
      await meanings?.ready();
      const { set, prerequisites, parents } = state;
      return createRoute({
        set,
        agents,
        prerequisites,
        admits,
        limit,
        matchParents: ({ text, vector }) => parents().match(text, vector && meanings?.closenessTo(vector)),
        timesUsed: (first, second) => (usedTogether && countsOf(usedTogether).get(pairKey(first.id, second.id))) ?? 0,
      });
    },

    async warm() {
      await meanings?.load();
    },

    graph: (usedTogether = []) => wholeGraph({ ...state, agents, domains, usedTogether }),
  };
}
