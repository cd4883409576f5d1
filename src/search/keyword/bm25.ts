/** Keyword scoring with BM25F, which is BM25 with a weight for each field. */
import { FIELD_BITS, FIELD_MASK, FIELDS, type Postings, SERVER_FIELD } from "./postings.js";

const K1 = 1.2;
const B = 0.5;
/** Saying a word more often than this in one field adds nothing. */
const MAX_REPEATS = 3;
const WEIGHTS = Float64Array.from(FIELDS, ({ weight }) => weight);

/** Terms, each with how much it counts. */
export type WeightedTerms = ReadonlyMap<string, number>;

/**
 * Each field's mean length, among the tools that have it. Counting the rest would make the few with tags or questions
 * seem wordy.
 */
function meanFieldLengths({ lengths }: Postings, admitted: Uint32Array): Float64Array {
  const width = FIELDS.length;
  const totals = new Float64Array(width);
  const counts = new Uint32Array(width);
  for (let at = 0; at < admitted.length; at++) {
    const row = (admitted[at] ?? 0) * width;
    for (let field = 0; field < width; field++) {
      const length = lengths[row + field] ?? 0;
      if (length === 0) continue;
      totals[field] = (totals[field] ?? 0) + length;
      counts[field] = (counts[field] ?? 0) + 1;
    }
  }
  return totals.map((total, field) => total / (counts[field] ?? 1));
}

/** What one term adds to the admitted tools that have it, at a weight of 1. */
interface Impacts {
  rarity: number;
  positions: Uint32Array;
  /** Beside `positions`, and still to be multiplied by the rarity. */
  saturations: Float32Array;
}

/** Its statistics come from the admitted tools alone, so that hidden tools can't be detected from the scores. */
export class KeywordScorer {
  readonly #postings: Postings;
  readonly #isAdmitted: Uint8Array;
  readonly #admittedCount: number;
  readonly #meanLengths: Float64Array;
  /** Cached, since the same common terms come in search after search, and they have the longest postings. */
  readonly #impacts = new Map<string, Impacts>();

  constructor(postings: Postings, admitted: Uint32Array) {
    this.#postings = postings;
    this.#admittedCount = admitted.length;
    this.#isAdmitted = new Uint8Array(postings.lengths.length / FIELDS.length);
    for (let at = 0; at < admitted.length; at++) this.#isAdmitted[admitted[at] ?? 0] = 1;
    this.#meanLengths = meanFieldLengths(postings, admitted);
  }

  admits(position: number): boolean {
    return this.#isAdmitted[position] === 1;
  }

  /** Whether an admitted tool has the term. */
  knows(term: string): boolean {
    return this.#postings.occurrencesOf(term).some((occurrence) => this.admits(occurrence >>> FIELD_BITS));
  }

  isInServerName(term: string): boolean {
    return this.#postings
      .occurrencesOf(term)
      .some((occurrence) => (occurrence & FIELD_MASK) === SERVER_FIELD && this.admits(occurrence >>> FIELD_BITS));
  }

  /**
   * Where a tool has a term: "server" if the first of these is in its server's name, or "own" if it has any of them
   * anywhere.
   */
  placeOf(terms: readonly string[], position: number): "server" | "own" | undefined {
    const ids = terms.map((term) => this.#postings.termIds.get(term) ?? -1);
    const document = this.#postings.documentAt(position);
    if (document?.includes(((ids[0] ?? -1) << FIELD_BITS) | SERVER_FIELD)) return "server";
    return document?.some((occurrence) => ids.includes(occurrence >>> FIELD_BITS)) ? "own" : undefined;
  }

  /** By position in the catalog. Zero for a tool with none of the terms, or not admitted. */
  score(terms: WeightedTerms): Float32Array {
    const scores = new Float32Array(this.#isAdmitted.length);
    for (const [term, weight] of terms) add(this.#termImpacts(term), weight, scores);
    return scores;
  }

  #termImpacts(term: string): Impacts {
    let impacts = this.#impacts.get(term);
    if (!impacts) {
      impacts = this.#measure(this.#postings.occurrencesOf(term));
      if (impacts.positions.length > 0) this.#impacts.set(term, impacts);
    }
    return impacts;
  }

  #measure(occurrences: Uint32Array): Impacts {
    const positions = new Uint32Array(Math.min(occurrences.length, this.#admittedCount));
    const saturations = new Float32Array(positions.length);
    const count = this.#saturate(occurrences, positions, saturations);
    const rarity = Math.log(1 + (this.#admittedCount - count + 0.5) / (count + 0.5));
    return { rarity, positions: positions.slice(0, count), saturations: saturations.slice(0, count) };
  }

  /** Writes down each admitted tool among the occurrences, and gives their number. */
  #saturate(occurrences: Uint32Array, positions: Uint32Array, saturations: Float32Array): number {
    const { lengths } = this.#postings;
    const width = FIELDS.length;
    let count = 0;
    let frequency = 0;
    for (let at = 0; at < occurrences.length; at++) {
      const occurrence = occurrences[at] ?? 0;
      const position = occurrence >>> FIELD_BITS;
      if (!this.#isAdmitted[position]) continue;
      if (at < MAX_REPEATS || occurrences[at - MAX_REPEATS] !== occurrence) {
        const field = occurrence & FIELD_MASK;
        const relativeLength = (lengths[position * width + field] ?? 0) / (this.#meanLengths[field] ?? 1);
        frequency += (WEIGHTS[field] ?? 0) / (1 - B + B * relativeLength);
      }
      if (at + 1 < occurrences.length && (occurrences[at + 1] ?? 0) >>> FIELD_BITS === position) continue;
      positions[count] = position;
      saturations[count++] = frequency / (K1 + frequency);
      frequency = 0;
    }
    return count;
  }
}

function add({ rarity, positions, saturations }: Impacts, weight: number, scores: Float32Array): void {
  const factor = weight * rarity;
  for (let at = 0; at < positions.length; at++) {
    const position = positions[at] as number;
    scores[position] = (scores[position] as number) + factor * (saturations[at] as number);
  }
}
