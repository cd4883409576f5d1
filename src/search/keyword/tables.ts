/** The tables of terms and names over a set of tools. After a small change, only the new tools get tables of their own. */
import type { Tool } from "../../domain/tool.js";
import { sum } from "../../lib/collections.js";
import { type KeptRun, keptRuns } from "../../lib/incremental.js";
import { createLookUp, type LookUp } from "./names.js";
import { type Analyser, buildPostings, FIELD_BITS, FIELD_MASK, FIELDS, type Postings } from "./postings.js";

/** Once this share of the tools has come or gone, all are indexed again. */
const MAX_CHANGED_SHARE = 1 / 16;
const GONE = -1;
/** Comparing this many tools takes less time than looking one up. */
const NEAR = 64;

export interface Tables {
  tools: readonly Tool[];
  postings: Postings;
  lookUp: LookUp;
}

interface Change {
  tools: readonly Tool[];
  kept: KeptRun[];
}

/** Tables, with where each of their tools stands in a later set. */
type Layer = [Tables, Int32Array];

export async function buildTables(tools: readonly Tool[], analyser: Analyser): Promise<Tables> {
  return { tools, postings: await buildPostings(tools, analyser), lookUp: createLookUp(tools) };
}

/** The positions of some of the tables' tools, ascending. It is quick where they come in the tables' order. */
export function positionsOf(some: readonly Tool[], { tools, lookUp }: Tables): Uint32Array {
  const positions = new Uint32Array(some.length);
  let [count, next, isAscending] = [0, 0, true];
  for (const tool of some) {
    let at: number | undefined = next;
    while (at < next + NEAR && !Object.is(tools[at], tool)) at++;
    if (at === next + NEAR) at = lookUp("id", tool.id).find((other) => tools[other] === tool);
    if (at === undefined) continue;
    isAscending &&= at >= next;
    positions[count++] = at;
    next = at + 1;
  }
  return isAscending ? positions.subarray(0, count) : positions.subarray(0, count).sort();
}

/** Nothing, if much has changed. */
export function smallChange(base: Tables, tools: readonly Tool[]): Change | undefined {
  const kept = keptRuns(base.tools, tools);
  const changed = base.tools.length + tools.length - 2 * sum(kept.map(({ length }) => length));
  return changed <= tools.length * MAX_CHANGED_SHARE ? { tools, kept } : undefined;
}

/** The runs of new tools between those that were kept. `from` counts among the new tools alone. */
function addedRuns({ tools, kept }: Change): KeptRun[] {
  let [from, to] = [0, 0];
  return [...kept, { to: tools.length, length: 0 }].map((next) => {
    const run = { from, to, length: next.to - to };
    from += run.length;
    to = next.to + next.length;
    return run;
  });
}

function toLayer(tables: Tables, runs: readonly KeptRun[]): Layer {
  const places = new Int32Array(tables.tools.length).fill(GONE);
  for (const { from, to, length } of runs) for (let step = 0; step < length; step++) places[from + step] = to + step;
  return [tables, places];
}

/** `analyser` must be the one that `base` was built with. */
export async function patchTables(base: Tables, change: Change, analyser: Analyser): Promise<Tables> {
  const { tools, kept } = change;
  const added = addedRuns(change);
  const fresh = await buildTables(
    added.flatMap(({ to, length }) => tools.slice(to, to + length)),
    analyser,
  );
  const layers = [toLayer(base, kept), toLayer(fresh, added)];
  const lookUp: LookUp = (key, text) =>
    layers
      .flatMap(([tables, places]) => tables.lookUp(key, text).map((at) => places[at] as number))
      .filter((position) => position !== GONE)
      .sort((a, b) => a - b);

  const documentAt = (position: number) => tools[position] && analyser.occurrencesIn(tools[position]);
  const lengths = new Uint16Array(tools.length * FIELDS.length);
  function copy({ postings }: Tables, { from, to, length }: KeptRun): void {
    lengths.set(postings.lengths.subarray(from * FIELDS.length, (from + length) * FIELDS.length), to * FIELDS.length);
  }
  for (const run of kept) copy(base, run);
  for (const run of added) copy(fresh, run);

  const joined = new Map<string, Uint32Array>();
  function occurrencesOf(term: string): Uint32Array {
    const occurrences = joined.get(term) ?? joinOccurrences(layers, term);
    if (occurrences.length > 0) joined.set(term, occurrences);
    return occurrences;
  }
  const termsInUse = base.postings.termsInUse + fresh.postings.termsInUse;
  return { tools, lookUp, postings: { termIds: analyser.termIds, occurrencesOf, documentAt, lengths, termsInUse } };
}

function joinOccurrences(layers: readonly Layer[], term: string): Uint32Array {
  const parts = layers.map(([{ postings }, places]) => ({ occurrences: postings.occurrencesOf(term), places }));
  const joined = new Uint32Array(parts.reduce((sum, { occurrences }) => sum + occurrences.length, 0));
  let count = 0;
  for (const { occurrences, places } of parts) {
    for (let at = 0; at < occurrences.length; at++) {
      const occurrence = occurrences[at] as number;
      const position = places[occurrence >>> FIELD_BITS] as number;
      if (position !== GONE) joined[count++] = (position << FIELD_BITS) | (occurrence & FIELD_MASK);
    }
  }
  return joined.subarray(0, count).sort();
}
