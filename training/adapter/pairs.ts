import { readdirSync, readFileSync } from "node:fs";
import type { Embedder } from "../../src/models/embedder.js";
import { embedBlends, queryPassages } from "../../src/search/vector/passages.js";

const FOLDER = new URL("pairs/", import.meta.url);

/** A request in a person's words, and the search that an agent would write for it. */
export interface Pair {
  /** The number of its file. Each file is about one kind of service. */
  subject: number;
  searchText: string;
  request: Float32Array;
  search: Float32Array;
}

/** Embeds texts just as a search does. */
export function embedAsQueries(texts: readonly string[], embedder: Embedder): Promise<Float32Array[]> {
  return embedBlends(texts.map(queryPassages), (passages) => embedder.embedDocuments(passages));
}

export async function readPairs(embedder: Embedder): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (const [subject, file] of readdirSync(FOLDER).sort().entries()) {
    for (const line of readFileSync(new URL(file, FOLDER), "utf8").trim().split(/\r?\n/)) {
      const [requestText, searchText] = line.split("\t");
      if (!requestText || !searchText) throw new Error(`In ${file}, this is not two texts and a tab: ${line}`);
      const [request, search] = (await embedAsQueries([requestText, searchText], embedder)) as [
        Float32Array,
        Float32Array,
      ];
      pairs.push({ subject, searchText, request, search });
    }
  }
  return pairs;
}
