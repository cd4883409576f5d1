/** The keyword index: which fields of a tool it reads, and the inverted index of their terms. */
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices } from "../../lib/async.js";
import { runToTerms, splitRuns } from "../text/terms.js";
import {
  type ArgumentText,
  argumentTexts,
  conditionTexts,
  errorTexts,
  exampleRequests,
  toolLabels,
} from "../text/tool-text.js";

interface Field {
  weight: number;
  text(tool: Tool, args: readonly ArgumentText[]): string;
}

const MAX_FIELD_LENGTH = 4000;

const server: Field = {
  weight: 1.5,
  text: (tool) => (tool.domain === tool.server ? tool.server : `${tool.server} ${tool.domain}`),
};

/** What the keyword index reads of a tool. The index has room for 16 fields. */
export const FIELDS: readonly Field[] = [
  { weight: 2, text: (tool) => tool.name },
  server,
  {
    weight: 1,
    text: ({ title, description, metadata }) =>
      [metadata.toolDescription, metadata.summary, title, description].join(" "),
  },
  { weight: 0.6, text: (_, args) => args.map(({ name }) => name).join(" ") },
  {
    weight: 0.6,
    text: (_, args) => args.map(({ description, choices }) => `${description} ${choices.join(" ")}`).join(" "),
  },
  { weight: 1, text: (tool) => toolLabels(tool).join(" ") },
  { weight: 0.8, text: (tool) => exampleRequests(tool).join(" ") },
  { weight: 0.3, text: (tool) => [tool.serverDescription, ...errorTexts(tool)].join(" ") },
  { weight: 0.5, text: (tool) => conditionTexts(tool).join(" ") },
];

export const SERVER_FIELD = FIELDS.indexOf(server);

/** An occurrence is one number: a term (in a tool) or a tool (in a term's postings), then the field in the low bits. */
export const FIELD_BITS = 4;
export const FIELD_MASK = (1 << FIELD_BITS) - 1;
const CACHED_RUNS = 2 ** 16;

/** Reads each tool once, into numbered terms, so that rebuilding the index after a change touches no text. */
export class Analyser {
  readonly termIds = new Map<string, number>();
  /** By id. */
  readonly terms: string[] = [];
  readonly #occurrences = new WeakMap<Tool, Uint32Array>();
  /** The terms of recent runs. Catalogs repeat a few thousand words, and stemming them is most of the work. */
  readonly #runs = new Map<string, number[]>();

  occurrencesIn(tool: Tool): Uint32Array {
    let occurrences = this.#occurrences.get(tool);
    if (!occurrences) {
      occurrences = this.#read(tool);
      this.#occurrences.set(tool, occurrences);
    }
    return occurrences;
  }

  /** For occurrences that were read from the tool's text before. */
  remember(tool: Tool, occurrences: Uint32Array): void {
    this.#occurrences.set(tool, occurrences);
  }

  #read(tool: Tool): Uint32Array {
    const args = argumentTexts(tool.inputSchema);
    const occurrences: number[] = [];
    FIELDS.forEach(({ text }, field) => {
      for (const run of splitRuns(text(tool, args).slice(0, MAX_FIELD_LENGTH))) {
        for (const term of this.#runTerms(run)) occurrences.push((term << FIELD_BITS) | field);
      }
    });
    // The memory comes from Node's pool, since allocating a buffer for each tool costs more than reading the tool.
    const { buffer, byteOffset } = Buffer.allocUnsafe(occurrences.length * Uint32Array.BYTES_PER_ELEMENT);
    const packed = new Uint32Array(buffer, byteOffset, occurrences.length);
    packed.set(occurrences);
    return packed;
  }

  #runTerms(run: string): number[] {
    const known = this.#runs.get(run);
    if (known) return known;
    if (this.#runs.size >= CACHED_RUNS) this.#runs.clear();
    const terms = runToTerms(run).map((term) => this.termId(term));
    this.#runs.set(run, terms);
    return terms;
  }

  termId(term: string): number {
    let id = this.termIds.get(term);
    if (id === undefined) {
      id = this.terms.push(term) - 1;
      this.termIds.set(term, id);
    }
    return id;
  }
}

/** An inverted index of raw occurrences. Weights and statistics are left to each search, which sees only some tools. */
export interface Postings {
  termIds: ReadonlyMap<string, number>;
  /** Ascending, and so in the order of the tools. */
  occurrencesOf(term: string): Uint32Array;
  /** A tool's occurrences, in the order of its text. */
  documentAt(position: number): Uint32Array | undefined;
  /** Terms in each field, tool by tool. */
  lengths: Uint16Array;
  /** At most this many of `termIds` occur in these tools. */
  termsInUse: number;
}

const NONE = new Uint32Array();

export async function buildPostings(tools: readonly Tool[], analyser: Analyser): Promise<Postings> {
  const documents: Uint32Array[] = [];
  await forEachInSlices(tools, (tool) => documents.push(analyser.occurrencesIn(tool)));

  // Term `t` occurs at `occurrences[starts[t]]` and on, up to `starts[t + 1]`.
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

  const { termIds } = analyser;
  function occurrencesOf(term: string): Uint32Array {
    const id = termIds.get(term) ?? starts.length;
    // A later set of tools may have numbered terms that this index has never seen.
    return id + 1 < starts.length ? occurrences.subarray(starts[id], starts[id + 1]) : NONE;
  }
  return { termIds, occurrencesOf, documentAt: (position) => documents[position], lengths, termsInUse };
}
