import { unmetNeeds } from "./metrics.js";
import type { Answer, Searcher } from "./searcher.js";

/** How far down a missed tool is looked for. */
export const MISS_DEPTH = 50;

export interface Miss extends Pick<Answer, "id" | "query" | "kind" | "confident"> {
  /** Each need that was not met, and the rank of its best tool, unless that is beyond `MISS_DEPTH`. */
  wanted: { tools: readonly string[]; rank?: number }[];
  /** The top k. */
  got: string[];
}

export async function missOf(k: number, answer: Answer, search: Searcher): Promise<Miss | undefined> {
  const unmet = unmetNeeds(k, answer);
  if (unmet.length === 0) return undefined;
  // A longer list may be ordered otherwise, so it only continues the one that was scored.
  const ranked = [...new Set([...answer.ranked, ...(await search(answer, MISS_DEPTH)).ranked])];
  const wanted = unmet.map((tools) => ({ tools, rank: ranked.findIndex((id) => tools.includes(id)) + 1 || undefined }));
  const { id, query, kind, confident } = answer;
  return { id, query, kind, confident, wanted, got: ranked.slice(0, k) };
}
