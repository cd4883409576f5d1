import type { Tool } from "../../domain/tool.js";
import { argumentsOf } from "../schema-text.js";
import { termsOfRun } from "../text/terms.js";
import { forEachRun } from "../text/words.js";
import { FIELDS, MAX_FIELD_LENGTH } from "./fields.js";

/** An occurrence is one number: a term (in a tool) or a tool (in a term's postings), then the field in the low bits. */
export const FIELD_BITS = 4;
export const FIELD_MASK = (1 << FIELD_BITS) - 1;
const CACHED_RUNS = 2 ** 16;

/** Reads each tool once, into numbered terms, so that rebuilding the index after a change touches no text. */
export class Analyser {
  readonly termIds = new Map<string, number>();
  readonly #occurrences = new WeakMap<Tool, Uint32Array>();
  /** Catalogs repeat the same few thousand words, and stemming them is most of the work. */
  readonly #runs = new Array<{ run: string; terms: number[] } | undefined>(CACHED_RUNS).fill(undefined);

  occurrencesIn(tool: Tool): Uint32Array {
    let occurrences = this.#occurrences.get(tool);
    if (!occurrences) {
      occurrences = this.#read(tool);
      this.#occurrences.set(tool, occurrences);
    }
    return occurrences;
  }

  #read(tool: Tool): Uint32Array {
    const args = argumentsOf(tool.inputSchema);
    const occurrences: number[] = [];
    FIELDS.forEach(({ text }, field) => {
      forEachRun(text(tool, args).slice(0, MAX_FIELD_LENGTH), (source, start, end, hash) => {
        const terms = this.#termsIn(source, start, end, hash);
        for (let at = 0; at < terms.length; at++) occurrences.push(((terms[at] ?? 0) << FIELD_BITS) | field);
      });
    });
    // From Node's pool, since a buffer of its own for each tool costs more than reading the tool.
    const { buffer, byteOffset } = Buffer.allocUnsafe(occurrences.length * Uint32Array.BYTES_PER_ELEMENT);
    const packed = new Uint32Array(buffer, byteOffset, occurrences.length);
    packed.set(occurrences);
    return packed;
  }

  #termsIn(source: string, start: number, end: number, hash: number): number[] {
    const slot = hash & (CACHED_RUNS - 1);
    let cached = this.#runs[slot];
    if (cached?.run.length !== end - start || !source.startsWith(cached.run, start)) {
      const run = source.slice(start, end);
      cached = { run, terms: termsOfRun(run).map((term) => this.#idOf(term)) };
      this.#runs[slot] = cached;
    }
    return cached.terms;
  }

  #idOf(term: string): number {
    const id = this.termIds.get(term) ?? this.termIds.size;
    this.termIds.set(term, id);
    return id;
  }
}
