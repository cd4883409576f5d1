import type { Tool } from "../domain/tool.js";
import { Analyser } from "./keyword/analyser.js";
import { buildPostings, type Postings } from "./keyword/postings.js";
import { NameIndex } from "./query/names.js";
import { createSelector } from "./selection.js";

/** Terms of departed tools stay numbered. Past this many, starting afresh is worth reading every tool again. */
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
