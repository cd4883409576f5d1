import type { Tool } from "../../domain/tool.js";
import { forEachInSlices } from "../../lib/async.js";
import { type Analyser, FIELD_BITS, FIELD_MASK } from "./analyser.js";
import { FIELDS } from "./fields.js";

/** An inverted index of raw occurrences. Weights and statistics are left to each search, which sees only some tools. */
export interface Postings {
  termIds: ReadonlyMap<string, number>;
  /** Term `t` occurs at `occurrences[starts[t]]` and on, up to `starts[t + 1]`, in the order of the tools. */
  starts: Uint32Array;
  occurrences: Uint32Array;
  /** Each tool's occurrences, in the order of its text. */
  documents: readonly Uint32Array[];
  /** Terms in each field, tool by tool. */
  lengths: Uint16Array;
  /** How many of `termIds` occur in these tools. */
  termsInUse: number;
}

export async function buildPostings(tools: readonly Tool[], analyser: Analyser): Promise<Postings> {
  const documents: Uint32Array[] = [];
  await forEachInSlices(tools, (tool) => documents.push(analyser.occurrencesIn(tool)));

  const starts = new Uint32Array(analyser.termIds.size + 1);
  const lengths = new Uint16Array(tools.length * FIELDS.length);
  await forEachInSlices(documents, (document, position) => {
    for (let at = 0; at < document.length; at++) {
      const occurrence = document[at] ?? 0;
      const next = (occurrence >>> FIELD_BITS) + 1;
      const cell = position * FIELDS.length + (occurrence & FIELD_MASK);
      starts[next] = (starts[next] ?? 0) + 1;
      lengths[cell] = (lengths[cell] ?? 0) + 1;
    }
  });

  let total = 0;
  let termsInUse = 0;
  starts.forEach((count, term) => {
    if (count > 0) termsInUse++;
    total += count;
    starts[term] = total;
  });

  const occurrences = new Uint32Array(total);
  const cursors = starts.slice();
  await forEachInSlices(documents, (document, position) => {
    for (let at = 0; at < document.length; at++) {
      const occurrence = document[at] ?? 0;
      const term = occurrence >>> FIELD_BITS;
      const cursor = cursors[term] ?? 0;
      occurrences[cursor] = (position << FIELD_BITS) | (occurrence & FIELD_MASK);
      cursors[term] = cursor + 1;
    }
  });
  return { termIds: analyser.termIds, starts, occurrences, documents, lengths, termsInUse };
}

const NONE = new Uint32Array();

export function occurrencesOf({ termIds, starts, occurrences }: Postings, term: string): Uint32Array {
  const id = termIds.get(term) ?? starts.length;
  // A later set of tools may have numbered terms that this index has never seen.
  return id + 1 < starts.length ? occurrences.subarray(starts[id], starts[id + 1]) : NONE;
}
