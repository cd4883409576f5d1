import type { ProgressListener } from "../../lib/log.js";
import { FEATURES, type Feature } from "../../search/features.js";
import { topOf } from "../../search/top.js";
import { type Baseline, plainBm25, plainCosine } from "./baselines.js";
import type { Candidates } from "./candidates.js";
import type { JudgedQuery } from "./data-set.js";
import type { Searcher } from "./searcher.js";
import type { Workbench } from "./workbench.js";

/** A way to rank that search is compared with. */
export interface Rival {
  name: string;
  description: string;
  rank(query: JudgedQuery): Promise<string[]>;
}

interface BaselineDeps extends Pick<Workbench, "embedder" | "vectors"> {
  candidates: Candidates;
  k: number;
  signal?: AbortSignal;
  onProgress?: ProgressListener;
}

export async function baselineRivals({ candidates, k, embedder, ...deps }: BaselineDeps): Promise<Rival[]> {
  const active = [...candidates].filter(([, tool]) => tool.status === "active");
  const tools = active.map(([, tool]) => tool);
  const rival = (name: string, description: string, score: Baseline): Rival => ({
    name,
    description,
    async rank({ query }) {
      const scores = await score(query);
      const matches = [...scores.keys()].filter((at) => (scores[at] ?? 0) > 0);
      return topOf(matches, scores, k, tools).flatMap((at) => active[at]?.[0] ?? []);
    },
  });
  return [
    rival("bm25", "Plain BM25", plainBm25(tools)),
    ...(embedder ? [rival("cosine", "Plain cosine", await plainCosine(tools, { embedder, ...deps }))] : []),
  ];
}

export function ablationRivals(search: Searcher, limit: number): Rival[] {
  return (Object.keys(FEATURES) as Feature[]).map((name) => ({
    name,
    description: FEATURES[name],
    rank: async (query) => (await search(query, limit, name)).ranked,
  }));
}
