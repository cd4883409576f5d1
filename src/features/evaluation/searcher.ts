import type { Caller } from "../../domain/caller.js";
import type { Feature } from "../../search/features.js";
import type { Candidates } from "./candidates.js";
import type { JudgedQuery } from "./data-set.js";
import type { Workbench } from "./workbench.js";

/** Search waits only a second for the model, but keeps a late answer. Asking again keeps load out of the figures. */
const ATTEMPTS = 3;

export interface Answer extends JudgedQuery {
  ranked: string[];
  confident: boolean;
  degraded?: string;
}

export interface SearcherDeps {
  workbench: Workbench;
  caller: Caller;
  candidates: Candidates;
  signal?: AbortSignal;
}

export type Searcher = (query: JudgedQuery, limit: number, without?: Feature) => Promise<Answer>;

export function createSearcher({ workbench, caller, candidates, signal }: SearcherDeps): Searcher {
  const ids = new Map([...candidates].map(([id, tool]) => [tool.id, id]));
  return async (judged, limit, without) => {
    const search = () =>
      workbench.search(caller, {
        query: judged.query,
        context: judged.context,
        limit,
        admits: (tool) => ids.has(tool.id),
        without: without && new Set([without]),
        signal,
      });
    let ranking = await search();
    for (let attempt = 1; attempt < ATTEMPTS && ranking.degraded && !without; attempt++) ranking = await search();
    const { hits, confident, degraded } = ranking;
    return { ...judged, ranked: hits.map(({ tool }) => ids.get(tool.id) ?? tool.id), confident, degraded };
  };
}
