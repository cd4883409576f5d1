/** Finds the tools that a search for their own description fails to give. */
import pLimit from "p-limit";
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import { createPacer, forEachInSlices } from "../../lib/async.js";
import type { ProgressListener } from "../../lib/log.js";
import { firstSentence } from "../../lib/text.js";
import { EVERY_TOOL } from "../../search/ranking/keyword-lead.js";
import type { Ranking } from "../../search/ranking/types.js";
import { canRead } from "../../search/vector/passages.js";
import { type OfflineSearch, prepareModel } from "../evaluation/offline-search.js";
import { type Finding, notFindableFinding } from "./findings.js";

/** A tool is findable if a search for its own description puts it this high. */
const FINDABLE_RANK = 5;
const QUERY_LENGTH = 200;
/** Embedding a query is most of the work, and meaning seldom overturns this lead by keyword. */
const SAFE_LEAD = 2;
/** Tools with a safe lead are searched for too, the least safe first, until this many have been. */
const LEAST_SEARCHED = 300;
/** Enough that the model embeds one query while another is ranked. */
const SEARCHES_AT_ONCE = 8;

export interface SearchOutcome {
  mode: Ranking["mode"];
  degraded?: string;
  /** How many described tools were not searched for, as they lead clearly by keyword. */
  skipped?: number;
}

export interface FindabilityOptions {
  /** Searches for every described tool, however many there are. */
  exhaustive?: boolean | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ProgressListener;
}

/** The first sentence is about as much as a query says. A semicolon would split it into steps. */
const queryFor = ({ description }: Tool) => firstSentence(description, QUERY_LENGTH).replaceAll(";", ",");

/** Hands over each tool that may be hard to find as soon as that is known, so that the model works meanwhile. */
async function forEachDoubtful(tools: readonly Tool[], offline: OfflineSearch, take: (tool: Tool) => void) {
  const leadOf = await offline.keywordLeads();
  const safe: { tool: Tool; lead: number }[] = [];
  await forEachInSlices(tools, (tool) => {
    const lead = leadOf({ tool, query: queryFor(tool), limit: FINDABLE_RANK });
    if (lead < SAFE_LEAD) take(tool);
    else safe.push({ tool, lead });
  });
  const room = Math.max(0, LEAST_SEARCHED - (tools.length - safe.length));
  for (const { tool } of safe.sort((a, b) => a.lead - b.lead).slice(0, room)) take(tool);
}

export async function checkFindability(
  tools: readonly Tool[],
  offline: OfflineSearch,
  caller: Caller,
  { exhaustive, signal, onProgress }: FindabilityOptions,
) {
  const degraded = (await prepareModel(offline))?.message;
  const search: SearchOutcome = { mode: offline.embedder ? "hybrid" : "keyword", ...(degraded && { degraded }) };
  const unfound = new Map<Tool, Finding>();
  const searches: Promise<void>[] = [];
  const pace = createPacer();
  let done = 0;

  async function searchFor(tool: Tool): Promise<void> {
    // A search by keyword never yields, so without this an interrupt would go unnoticed.
    await pace();
    signal?.throwIfAborted();
    const query = queryFor(tool);
    const { hits, mode } = await offline.search(caller, { query, limit: FINDABLE_RANK, admits: EVERY_TOOL });
    const found = hits.map((hit) => hit.tool.id);
    if (!found.includes(tool.id)) unfound.set(tool, notFindableFinding(tool.id, found));
    // A description in a script that the model can't read always goes by keyword, which says nothing of the others.
    if (mode === "keyword" && offline.embedder && canRead(offline.embedder, query)) search.mode = mode;
    onProgress?.({ task: "evaluate", label: "descriptions", done: ++done, total: searches.length });
  }

  const inTurn = pLimit(SEARCHES_AT_ONCE);
  const described = tools.filter(({ description }) => description.trim());
  function take(tool: Tool): void {
    const searching = inTurn(searchFor, tool);
    // A failure is thrown below, once all have been handed over.
    searching.catch(() => {});
    searches.push(searching);
  }
  if (exhaustive || described.length <= LEAST_SEARCHED) described.forEach(take);
  else await forEachDoubtful(described, offline, take);
  await Promise.all(searches);
  if (searches.length < described.length) search.skipped = described.length - searches.length;
  return { unfound: tools.flatMap((tool) => unfound.get(tool) ?? []), search };
}
