/** What anyone would try first, on names and descriptions. They share no scoring with search, so they stay put. */

import type { Tool } from "../../domain/tool.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { ProgressListener } from "../../lib/log.js";
import type { Embedder } from "../../models/embedder.js";
import { bestPositions } from "../../search/ranking/top.js";
import { FEATURES, type Feature } from "../../search/ranking/types.js";
import { asWords } from "../../search/text/terms.js";
import type { VectorStore } from "../../store/derived.js";
import type { EvaluationTools, JudgedQuery } from "./data-set.js";
import { sum } from "./metrics.js";
import type { OfflineSearch } from "./offline-search.js";
import type { Searcher } from "./searcher.js";

/** A score for each tool, in their order. */
export type Baseline = (query: string) => Promise<Float32Array>;

const K1 = 1.2;
const B = 0.75;
const BATCH = 64;

const plainWords = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Textbook BM25: no fields, stems or stop words. */
export function plainBm25(tools: readonly Tool[]): Baseline {
  const postings = new Map<string, Map<number, number>>();
  const lengths = tools.map((tool, at) => {
    const words = plainWords(`${asWords(tool.name)} ${tool.description}`);
    for (const word of words) {
      const counts = postings.get(word) ?? new Map<number, number>();
      postings.set(word, counts.set(at, (counts.get(at) ?? 0) + 1));
    }
    return words.length;
  });
  const meanLength = sum(lengths) / lengths.length;
  return async (query) => {
    const scores = new Float32Array(tools.length);
    for (const word of new Set(plainWords(query))) {
      const counts = postings.get(word) ?? new Map<number, number>();
      const rarity = Math.log(1 + (tools.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [at, count] of counts) {
        const norm = 1 - B + (B * (lengths[at] ?? 0)) / meanLength;
        scores[at] = (scores[at] ?? 0) + (rarity * count) / (count + K1 * norm);
      }
    }
    return scores;
  };
}

interface CosineDeps {
  embedder: Embedder;
  vectors: VectorStore;
  signal?: AbortSignal;
  onProgress?: ProgressListener;
}

async function embedOnce(texts: string[], { embedder, vectors, signal, onProgress }: CosineDeps) {
  const known = await vectors.get(embedder.id, texts.map(fingerprintText));
  const missing = [...new Set(texts)].filter((text) => !known.has(fingerprintText(text)));
  for (let done = 0; done < missing.length; done += BATCH) {
    const batch = missing.slice(done, done + BATCH);
    const embedded = await embedder.embedDocuments(batch, signal);
    const fresh = new Map(embedded.map((vector, at) => [fingerprintText(batch[at] ?? ""), vector]));
    for (const [key, vector] of fresh) known.set(key, vector);
    // A store that refuses writes only costs the next run some time.
    await vectors.put(embedder.id, fresh).catch(() => {});
    onProgress?.({ task: "embed", label: embedder.label, done: done + batch.length, total: missing.length });
  }
  return texts.map((text) => known.get(fingerprintText(text)) as Float32Array);
}

/** The cosine between the query as it stands and one vector for each tool. */
export async function plainCosine(tools: readonly Tool[], deps: CosineDeps): Promise<Baseline> {
  const texts = tools.map(({ name, description }) => `${name}: ${description}`);
  const documents = await embedOnce(texts, deps);
  return async (query) => {
    const [asked] = (await deps.embedder.embedQueries([query], deps.signal)) as [Float32Array];
    return Float32Array.from(documents, (document) => {
      let product = 0;
      for (let at = 0; at < asked.length; at++) product += (asked[at] ?? 0) * (document[at] ?? 0);
      return product;
    });
  };
}

/** A way to rank that search is compared with. */
export interface Alternative {
  name: string;
  description: string;
  rank(query: JudgedQuery): Promise<string[]>;
}

interface BaselineDeps extends Pick<OfflineSearch, "embedder" | "vectors"> {
  candidates: EvaluationTools;
  k: number;
  signal?: AbortSignal;
  onProgress?: ProgressListener;
}

export async function createBaselines({ candidates, k, embedder, ...deps }: BaselineDeps): Promise<Alternative[]> {
  const active = [...candidates].filter(([, tool]) => tool.status === "active");
  const tools = active.map(([, tool]) => tool);
  const rival = (name: string, description: string, score: Baseline): Alternative => ({
    name,
    description,
    async rank({ query }) {
      const scores = await score(query);
      const matches = [...scores.keys()].filter((at) => (scores[at] ?? 0) > 0);
      return bestPositions(matches, scores, k, tools).flatMap((at) => active[at]?.[0] ?? []);
    },
  });
  return [
    rival("bm25", "Plain BM25", plainBm25(tools)),
    ...(embedder ? [rival("cosine", "Plain cosine", await plainCosine(tools, { embedder, ...deps }))] : []),
  ];
}

export function createAblations(search: Searcher, limit: number): Alternative[] {
  return (Object.keys(FEATURES) as Feature[]).map((name) => ({
    name,
    description: FEATURES[name],
    rank: async (query) => (await search(query, limit, name)).ranked,
  }));
}
