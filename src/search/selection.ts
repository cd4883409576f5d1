import { LRUCache } from "lru-cache";
import type { Tool } from "../domain/tool.js";
import { KeywordScorer } from "./keyword/bm25.js";
import type { Postings } from "./keyword/postings.js";
import type { SearchRequest } from "./ranking.js";

type Admits = SearchRequest["admits"];

/** A selection's scorer can grow to about the size of the postings. */
const MAX_SELECTIONS = 4;

/** The tools that a search may see. */
export interface Selection {
  /** In the catalog, ascending. */
  positions: Uint32Array;
  keywords: KeywordScorer;
}

export function positionsAdmitted(tools: readonly Tool[], admits: Admits): Uint32Array {
  const positions = new Uint32Array(tools.length);
  let count = 0;
  tools.forEach((tool, position) => {
    if (admits(tool)) positions[count++] = position;
  });
  return positions.subarray(0, count);
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Uint32Array) => Buffer.from(buffer, byteOffset, byteLength);

/** Most searches admit the same tools as a recent one, and reuse its selection with all that its scorer has counted. */
export function createSelector(tools: readonly Tool[], postings: Postings): (admits: Admits) => Selection {
  const recent = new LRUCache<Admits, Selection>({ max: MAX_SELECTIONS });
  return (admits) => {
    let selection = recent.get(admits);
    if (!selection) {
      const positions = positionsAdmitted(tools, admits);
      const same = recent.find((other) => bytesOf(other.positions).equals(bytesOf(positions)));
      selection = same ?? { positions, keywords: new KeywordScorer(postings, positions) };
      recent.set(admits, selection);
    }
    return selection;
  };
}
