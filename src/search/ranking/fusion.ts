/** The first pass of scoring: adds each tool's keyword and vector scores into one. */
import type { KeywordScorer, WeightedTerms } from "../keyword/bm25.js";
import type { QueryTerms } from "./query-terms.js";

/**
 * What a unit of each piece of evidence adds to a tool's fused score, whose own unit is about one standard deviation of
 * the cosine.
 */
export const WEIGHTS = {
  // The first pass, over every tool.
  meaning: 1,
  keyword: 0.95,
  synonyms: 0.25,
  expansion: 0.6,
  context: 0.25,
  // The second pass, over the best few dozen.
  nameTerms: 0.4,
  nameWords: 0.35,
  nameSynonyms: 0.5,
  coverage: 0.45,
  namePhrases: 0.25,
  descriptionPhrases: 0.35,
  verb: 0.15,
  effect: 0.35,
  schema: 0.25,
  described: 0.35,
};

/** How the default model's cosines spread. Taken as given, it keeps scores comparable between queries and catalogs. */
const USUAL_DEVIATION = 0.1;
/**
 * For another model the deviation is measured. A few tools say little, so the estimate starts from this many with the
 * usual one.
 */
const PRIOR_TOOLS = 8;
/**
 * A tool that shares no word with the text still matches if its cosine is this high, or this many deviations above the
 * mean.
 */
const EVIDENT_COSINE = 0.25;
const EVIDENT_Z_SCORE = 1.5;

export interface Spread {
  mean: number;
  deviation: number;
  best: number;
}

interface FusionInput {
  admitted: Uint32Array;
  keywords: KeywordScorer;
  terms: QueryTerms;
  /** Terms that documentation is likely to use for the text, with the probability of each. */
  likely: WeightedTerms;
  cosines: Float32Array | undefined;
  calibrated: boolean;
}

/** How every admitted tool answers one text. The arrays go by position in the catalog. */
interface Fused {
  /** Only differences between admitted tools have meaning. */
  scores: Float32Array;
  /** Whether a word or the meaning matches at all. */
  isEvident(position: number): boolean;
  /** How the cosines are distributed. Absent when vectors took no part. */
  spread: Spread | undefined;
  /** What a tool's score is the sum of. */
  partsAt(position: number): Record<string, number>;
}

function measureSpread(cosines: Float32Array, { admitted, calibrated }: FusionInput): Spread {
  let count = 0;
  let sum = 0;
  let squares = 0;
  let best = -1;
  for (let at = 0; at < admitted.length; at++) {
    const cosine = cosines[admitted[at] ?? 0] ?? Number.NaN;
    if (Number.isNaN(cosine)) continue;
    count++;
    sum += cosine;
    squares += cosine * cosine;
    if (cosine > best) best = cosine;
  }
  const mean = sum / count;
  const variance = (squares - sum * mean + PRIOR_TOOLS * USUAL_DEVIATION ** 2) / (count + PRIOR_TOOLS);
  return { mean, deviation: calibrated ? USUAL_DEVIATION : Math.sqrt(variance), best };
}

function largestScore(scores: Float32Array): number {
  let largest = 0;
  for (let at = 0; at < scores.length; at++) if ((scores[at] ?? 0) > largest) largest = scores[at] ?? 0;
  return largest;
}

function meaningScores(cosines: Float32Array, spread: Spread, stated: Float32Array, bestStated: number): Float32Array {
  const { mean, deviation, best } = spread;
  const perCosine = WEIGHTS.meaning / deviation;
  // A tool that awaits its vector is taken to match in meaning as well as it does in words.
  const perWord = (best - mean) / deviation / (bestStated || 1);
  const scores = new Float32Array(cosines.length);
  for (let at = 0; at < scores.length; at++) {
    const cosine = cosines[at] as number;
    scores[at] = Number.isNaN(cosine) ? perWord * (stated[at] as number) : perCosine * (cosine - mean);
  }
  return scores;
}

interface Part {
  values: Float32Array;
  weight: number;
}

function addWeighted(scores: Float32Array, { values, weight }: Part): void {
  for (let at = 0; at < scores.length; at++) scores[at] = (scores[at] as number) + weight * (values[at] as number);
}

/** Fuses by score, not by rank, so that a clear win on one signal outweighs a narrow loss on the other. */
export function fuse(input: FusionInput): Fused {
  const { keywords, terms, likely, cosines } = input;
  const stated = keywords.score(terms.stated);
  const synonyms = keywords.score(terms.synonyms);
  const unstated = [...likely].filter(([term]) => !terms.stated.has(term));
  const expansion = keywords.score(new Map(unstated.map(([term, probability]) => [term, Math.sqrt(probability)])));
  const spread = cosines && measureSpread(cosines, input);
  const bestStated = largestScore(stated);
  // Dividing by the best score would inflate a weak match, and not dividing would let a long query drown its meaning.
  const scale = 1 / Math.sqrt(Math.max(1, bestStated));

  const meaning = spread ? meaningScores(cosines, spread, stated, bestStated) : new Float32Array(stated.length);
  const weighted: Record<string, Part> = {
    keyword: { values: stated, weight: WEIGHTS.keyword * scale },
    meaning: { values: meaning, weight: 1 },
    synonyms: { values: synonyms, weight: WEIGHTS.synonyms * scale },
    expansion: { values: expansion, weight: WEIGHTS.expansion },
  };
  const scores = new Float32Array(stated.length);
  for (const part of Object.values(weighted)) addWeighted(scores, part);

  return {
    scores,
    spread,
    isEvident: (position) =>
      (stated[position] ?? 0) > 0 ||
      (synonyms[position] ?? 0) > 0 ||
      (meaning[position] ?? 0) >= EVIDENT_Z_SCORE ||
      (cosines?.[position] ?? 0) >= EVIDENT_COSINE,
    partsAt: (position) =>
      Object.fromEntries(
        Object.entries(weighted).map(([name, { values, weight }]) => [name, weight * (values[position] ?? 0)]),
      ),
  };
}
