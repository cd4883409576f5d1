/** The keyword and name indexes of one set of tools, and the part of them that a caller may see. */
import { LRUCache } from "lru-cache";
import type { Tool } from "../../domain/tool.js";
import { KeywordScorer } from "./bm25.js";
import { NameIndex } from "./names.js";
import { Analyser, buildPostings, type Postings } from "./postings.js";

type Admits = (tool: Tool) => boolean;

/** Few selections are cached, since each one's scorer can grow to about the size of the postings. */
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

const asBytes = ({ buffer, byteOffset, byteLength }: Uint32Array) => Buffer.from(buffer, byteOffset, byteLength);

/** Most searches admit the same tools as a recent one, and reuse its selection with all that its scorer has counted. */
function createSelector(tools: readonly Tool[], postings: Postings): (admits: Admits) => Selection {
  const recent = new LRUCache<Admits, Selection>({ max: MAX_SELECTIONS });
  return (admits) => {
    let selection = recent.get(admits);
    if (!selection) {
      const positions = positionsAdmitted(tools, admits);
      const same = recent.find((other) => asBytes(other.positions).equals(asBytes(positions)));
      selection = same ?? { positions, keywords: new KeywordScorer(postings, positions) };
      recent.set(admits, selection);
    }
    return selection;
  };
}

/** The terms of removed tools keep their numbers. Past this many, the index is rebuilt from the tools' text. */
const MAX_UNUSED_TERMS = 100_000;

/** One set of tools, ready to be searched by word and by name. Never changed. */
export interface ToolIndex {
  tools: readonly Tool[];
  postings: Postings;
  names: NameIndex;
  select: ReturnType<typeof createSelector>;
}

/** Gives the index of a set of tools, building it only when the set is not the last one asked for. */
export function createIndexer(): (tools: readonly Tool[]) => Promise<ToolIndex> {
  let analyser = new Analyser();
  let last: { tools: readonly Tool[]; index: Promise<ToolIndex> } | undefined;

  async function build(tools: readonly Tool[]): Promise<ToolIndex> {
    const postings = await buildPostings(tools, analyser);
    if (postings.termIds.size - postings.termsInUse > MAX_UNUSED_TERMS) analyser = new Analyser();
    return { tools, postings, names: new NameIndex(tools), select: createSelector(tools, postings) };
  }

  return (tools) => {
    if (last?.tools !== tools) last = { tools, index: build(tools) };
    return last.index;
  };
}
