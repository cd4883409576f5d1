/** The keyword and name indexes of one set of tools, and the part of them that a caller may see. */
import { LRUCache } from "lru-cache";
import type { Tool } from "../../domain/tool.js";
import type { DerivedPartStore } from "../../store/derived-parts.js";
import type { SearchRequest } from "../ranking/types.js";
import { KeywordScorer } from "./bm25.js";
import { NameIndex } from "./names.js";
import { Analyser, type Postings } from "./postings.js";
import { restoreTerms } from "./stored-terms.js";
import { buildTables, patchTables, positionsOf, smallChange, type Tables } from "./tables.js";

type Admits = SearchRequest["admits"];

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
function createSelector(tables: Tables): (admits: Admits) => Selection {
  const recent = new LRUCache<Admits, Selection>({ max: MAX_SELECTIONS });
  return (admits) => {
    let selection = recent.get(admits);
    if (!selection) {
      const positions =
        "tools" in admits ? positionsOf(admits.tools(), tables) : positionsAdmitted(tables.tools, admits);
      const same = recent.find((other) => asBytes(other.positions).equals(asBytes(positions)));
      selection = same ?? { positions, keywords: new KeywordScorer(tables.postings, positions) };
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

interface Indexer {
  /** Gives the index of a set of tools, building it only when the set is not the last one asked for. */
  (tools: readonly Tool[]): Promise<ToolIndex>;
  /** Resolves once the store is no longer in use. */
  close(): Promise<void>;
}

/** Gateways in one process that have the same tools have the same array, and build its index once. */
const built = new WeakMap<readonly Tool[], Tables>();

/** With a store, the first set of tools is read from it, and what it lacked is stored for the next start. */
export function createIndexer(store?: DerivedPartStore): Indexer {
  let analyser = new Analyser();
  let base: Tables | undefined;
  let last: { tools: readonly Tool[]; index: Promise<ToolIndex> } | undefined;
  let restored: ReturnType<typeof restoreTerms> | undefined;
  let saved: Promise<void> | undefined;

  /** A set that differs little from the last one to be indexed whole is read through that one's tables. */
  async function tablesOf(tools: readonly Tool[]): Promise<Tables> {
    const reusable = base?.postings.termIds === analyser.termIds ? base : undefined;
    const change = reusable && smallChange(reusable, tools);
    if (change) return patchTables(reusable, change, analyser);
    base = await buildTables(tools, analyser);
    return base;
  }

  async function build(tools: readonly Tool[]): Promise<Tables> {
    if (store && tools.length > 0) restored ??= restoreTerms(tools, analyser, store);
    const save = await restored;
    const { postings, lookUp } = await tablesOf(tools);
    saved ??= save?.();
    if (postings.termIds.size - postings.termsInUse > MAX_UNUSED_TERMS) analyser = new Analyser();
    return { tools, postings, lookUp };
  }

  async function open(tools: readonly Tool[]): Promise<ToolIndex> {
    const tables = built.get(tools) ?? (await build(tools));
    built.set(tools, tables);
    const { postings, lookUp } = tables;
    return { tools, postings, names: new NameIndex(tools, lookUp), select: createSelector(tables) };
  }

  function indexOf(tools: readonly Tool[]): Promise<ToolIndex> {
    if (last?.tools !== tools) last = { tools, index: open(tools) };
    return last.index;
  }
  return Object.assign(indexOf, { close: async () => saved });
}
