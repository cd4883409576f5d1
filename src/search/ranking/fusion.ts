/** Adds each tool's keyword and vector scores into one. */
import type { KeywordScorer } from "../keyword/bm25.js";
import type { QueryTerms } from "./query-terms.js";
import { KEYWORD_WEIGHTS, type ModelWeights } from "./weights.js";

/** A built-in model's cosines count in this unit, which keeps scores comparable between queries and catalogs. */
const USUAL_DEVIATION = 0.1;
/**
 * For another model the deviation is measured. A few tools say little, so the estimate starts from this many with the
 * usual one.
 */
const PRIOR_TOOLS = 8;
/** A tool that shares no word with the text still matches if its cosine is this many deviations above the mean. */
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
  cosines: Float32Array | undefined;
  model: ModelWeights;
}

function measureSpread(cosines: Float32Array, { admitted, model }: FusionInput): Spread {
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
  return { mean, deviation: model.fit ? USUAL_DEVIATION : Math.sqrt(variance), best };
}

// Each loop over the catalog has a function to itself. V8 compiles a long loop before what follows it has ever run,
// and may then throw that code away in search after search.
function highest(scores: Float32Array): number {
  let best = 0;
  for (let at = 0; at < scores.length; at++) if ((scores[at] as number) > best) best = scores[at] as number;
  return best;
}

function meaningScores(cosines: Float32Array, { mean, deviation, best }: Spread, stated: Float32Array): Float32Array {
  // A tool that awaits its vector is taken to match in meaning as well as it does in words.
  const perWord = (best - mean) / deviation / (highest(stated) || 1);
  const scores = new Float32Array(cosines.length);
  for (let at = 0; at < scores.length; at++) {
    const cosine = cosines[at] as number;
    scores[at] = Number.isNaN(cosine) ? perWord * (stated[at] as number) : (cosine - mean) / deviation;
  }
  return scores;
}

function weightedSum(
  keyword: Float32Array,
  synonyms: Float32Array,
  meaning: Float32Array | undefined,
  { keyword: ofKeyword, synonyms: ofSynonyms, meaning: ofMeaning }: ModelWeights["signals"],
): Float32Array {
  const scores = new Float32Array(keyword.length);
  for (let at = 0; at < scores.length; at++) {
    scores[at] =
      (meaning ? ofMeaning * (meaning[at] as number) : 0) +
      ofKeyword * (keyword[at] as number) +
      ofSynonyms * (synonyms[at] as number);
  }
  return scores;
}

/**
 * Fuses by score, not by rank, so that a clear win on one signal outweighs a narrow loss on the other. The scores go by
 * position in the catalog, and only differences between admitted tools have meaning.
 */
export function fuse(input: FusionInput) {
  const { keywords, terms, cosines, model } = input;
  const weights = cosines ? model.signals : KEYWORD_WEIGHTS;
  const keyword = keywords.score(terms.stated);
  const synonyms = keywords.score(terms.synonyms);
  const spread = cosines && measureSpread(cosines, input);
  const meaning = spread && meaningScores(cosines, spread, keyword);

  return {
    scores: weightedSum(keyword, synonyms, meaning, weights),
    spread,
    weights,
    /** Whether a word or the meaning matches at all. */
    isEvident: (position: number) =>
      (keyword[position] ?? 0) > 0 ||
      (synonyms[position] ?? 0) > 0 ||
      weights.meaning * (meaning?.[position] ?? 0) >= EVIDENT_Z_SCORE ||
      (cosines?.[position] ?? 0) >= model.evidentCosine,
    partsAt: (position: number) => ({
      keyword: weights.keyword * (keyword[position] ?? 0),
      meaning: weights.meaning * (meaning?.[position] ?? 0),
      synonyms: weights.synonyms * (synonyms[position] ?? 0),
    }),
  };
}
