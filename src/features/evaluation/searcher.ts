/** Runs one judged query through search, and explains a miss. */
import type { Caller } from "../../domain/caller.js";
import type { Feature } from "../../search/ranking/types.js";
import type { EvaluationTools, JudgedQuery } from "./data-set.js";
import { unmetNeeds } from "./metrics.js";
import type { OfflineSearch } from "./offline-search.js";

/**
 * A search waits only a second for the model, but caches a late answer. Asking again keeps a busy machine from lowering
 * the figures.
 */
const ATTEMPTS = 3;

export interface Answer extends JudgedQuery {
  ranked: string[];
  confident: boolean;
  degraded?: string;
}

export interface SearcherDeps {
  offline: OfflineSearch;
  caller: Caller;
  candidates: EvaluationTools;
  signal?: AbortSignal;
}

export type Searcher = (query: JudgedQuery, limit: number, without?: Feature) => Promise<Answer>;

export function createSearcher({ offline, caller, candidates, signal }: SearcherDeps): Searcher {
  const ids = new Map([...candidates].map(([id, tool]) => [tool.id, id]));
  return async (judged, limit, without) => {
    const search = () =>
      offline.search(caller, {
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

/** How far down a missed tool is looked for. */
export const MISS_DEPTH = 50;

export interface Miss extends Pick<Answer, "id" | "query" | "kind" | "confident"> {
  /** Each need that was not met, and the rank of its best tool, unless that is beyond `MISS_DEPTH`. */
  wanted: { tools: readonly string[]; rank?: number }[];
  /** The top k. */
  got: string[];
}

export async function findMiss(k: number, answer: Answer, search: Searcher): Promise<Miss | undefined> {
  const unmet = unmetNeeds(k, answer);
  if (unmet.length === 0) return undefined;
  // A longer list may be ordered otherwise, so it only continues the one that was scored.
  const ranked = [...new Set([...answer.ranked, ...(await search(answer, MISS_DEPTH)).ranked])];
  const wanted = unmet.map((tools) => ({ tools, rank: ranked.findIndex((id) => tools.includes(id)) + 1 || undefined }));
  const { id, query, kind, confident } = answer;
  return { id, query, kind, confident, wanted, got: ranked.slice(0, k) };
}
