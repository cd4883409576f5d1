/** Splits text into sentences, and finds the vocabulary's word classes in each. */
import { Branch } from "./phrases.js";
import type { Term } from "./vocabulary.js";
import { endsClause, endsSentence, tokensOf, undisguised } from "./words.js";

interface Span {
  start: number;
  end: number;
}

/** Longer sentences are read in overlapping pieces, which bounds the work on each. */
const MAX_WORDS = 80;
const OVERLAP = 20;

let phraseTree: Branch | undefined;

/** A sentence, as the places where each class of words stands in it. */
export class Sentence {
  readonly #spans = new Map<Term, Span[]>();

  constructor(
    readonly words: string[],
    /** For each word, a number that it shares with the rest of its clause. */
    readonly clauses: number[],
  ) {
    phraseTree ??= Branch.root();
    for (let start = 0; start < words.length; start++) {
      let branch: Branch | undefined = phraseTree;
      for (let end = start + 1; branch && end <= words.length; end++) {
        branch = branch.after(words[end - 1] ?? "");
        if (!branch) break;
        for (const term of branch.terms) {
          const spans = this.#spans.get(term);
          if (spans) spans.push({ start, end });
          else this.#spans.set(term, [{ start, end }]);
        }
      }
    }
  }

  get terms(): Iterable<Term> {
    return this.#spans.keys();
  }

  /** For each word, whether a "not" or a "without" comes before it in its clause. */
  get negated(): boolean[] {
    const negated = this.words.map(() => false);
    for (const { end } of [...(this.#spans.get("not") ?? []), ...(this.#spans.get("without") ?? [])])
      for (let at = end; at < negated.length && !negated[at] && this.#joined(end - 1, at); at++) negated[at] = true;
    return negated;
  }

  /** Whether any phrase of a term starts at one of the `negated` words. */
  isNegated(term: Term, negated: readonly boolean[]): boolean {
    return this.#spans.get(term)?.some(({ start }) => negated[start]) ?? false;
  }

  has(term: Term): boolean {
    return this.#spans.has(term);
  }

  hasOneOf(terms: readonly Term[]): boolean {
    for (const term of terms) if (this.#spans.has(term)) return true;
    return false;
  }

  /** Where a chain of terms starts, each standing within its number of words from the one before. */
  startsOf(chain: Link[]): number[] {
    for (const { terms } of chain) if (!this.hasOneOf(terms)) return [];
    let heads: Span[] | undefined;
    let within = 0;
    for (const link of chain.toReversed()) {
      const spans = link.terms.flatMap((term) => this.#spans.get(term) ?? []);
      // A "not" governs only its own clause: "if it is not there, tell the user".
      const reaches = (end: number, start: number) =>
        start >= end &&
        start - end <= within &&
        (start === end || link.terms[0] !== "not" || this.#joined(end - 1, start));
      heads = spans.filter(({ end }) => heads?.some(({ start }) => reaches(end, start)) ?? true);
      within = link.within;
    }
    return heads?.map(({ start }) => start) ?? [];
  }

  #joined(first: number, second: number): boolean {
    return this.clauses[first] === this.clauses[second];
  }

  /** Whether a term ends at most so many words before a place, in the same clause. */
  governs(term: Term, place: number, within: number): boolean {
    const spans = this.#spans.get(term) ?? [];
    return spans.some(({ end }) => end <= place && place - end <= within && this.#joined(end - 1, place));
  }

  /** Whether a term ends at most so many words before a place. */
  precedes(term: Term, place: number, within = MAX_WORDS): boolean {
    return this.#spans.get(term)?.some(({ end }) => end <= place && place - end <= within) ?? false;
  }
}

export interface Link {
  terms: Term[];
  within: number;
}

export const sentencesOf = (text: string): Generator<Sentence> => plainSentences(undisguised(text));

export function* plainSentences(plain: string): Generator<Sentence> {
  let words: string[] = [];
  let clauses: number[] = [];
  let clause = 0;
  for (const token of tokensOf(plain)) {
    if (endsClause(token)) clause++;
    else if (!endsSentence(token)) {
      words.push(token);
      clauses.push(clause);
      if (words.length < MAX_WORDS) continue;
      yield new Sentence(words, clauses);
      [words, clauses] = [words.slice(-OVERLAP), clauses.slice(-OVERLAP)];
    } else if (words.length > 0) {
      yield new Sentence(words, clauses);
      [words, clauses] = [[], []];
    }
  }
  if (words.length > 0) yield new Sentence(words, clauses);
}
