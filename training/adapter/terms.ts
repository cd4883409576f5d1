import type { Embedder } from "../../src/models/embedder.js";
import { toTerms } from "../../src/search/text/terms.js";
import { DIMENSION, type Row } from "../../src/search/vector/adapter.js";
import { addScaled, descend, dot } from "./algebra.js";
import { embedAsQueries, type Pair } from "./pairs.js";

const MIN_USES = 3;
/** A term starts as this multiple of its word's own embedding, so that a rare one needs few examples. */
const HEAD_START = 12;
const EPOCHS = 3;
const RATE = 1;
const BIAS_RATE = 0.1;
const NEGLIGIBLE_ERROR = 0.002;

/** Each term that several searches use, with a word that gives it. */
function vocabularyOf(pairs: readonly Pair[]): { term: string; word: string; uses: number }[] {
  const entries = new Map<string, { term: string; word: string; uses: number }>();
  for (const word of pairs.flatMap(({ searchText }) => searchText.toLowerCase().match(/\b[a-z]{2,}\b/g) ?? [])) {
    for (const term of toTerms(word)) {
      const entry = entries.get(term) ?? { term, word, uses: 0 };
      entries.set(term, { ...entry, uses: entry.uses + 1 });
    }
  }
  return [...entries.values()].filter(({ uses }) => uses >= MIN_USES);
}

/** Fits a logistic regression for each term: given a request's vector, does its search have the term? */
export async function fitTerms(pairs: readonly Pair[], embedder: Embedder): Promise<Map<string, Row>> {
  const vocabulary = vocabularyOf(pairs);
  const words = await embedAsQueries(
    vocabulary.map(({ word }) => word),
    embedder,
  );
  const mean = new Float32Array(DIMENSION);
  for (const word of words) addScaled(mean, 1 / words.length, word);
  const rows = new Map(
    vocabulary.map(({ term, uses }, at) => {
      const weights = (words[at] as Float32Array).map((value, axis) => HEAD_START * (value - (mean[axis] as number)));
      return [term, { weights, bias: Math.log(uses / pairs.length) - 1 }];
    }),
  );

  // A query may already be in documentation's words, so the searches are examples too.
  const examples = pairs.flatMap(({ request, search, searchText }) =>
    [request, search].map((input) => ({ input, wanted: new Set(toTerms(searchText)) })),
  );
  descend(examples, EPOCHS, ({ input, wanted }, left) => {
    for (const [term, row] of rows) {
      const error = 1 / (1 + Math.exp(-dot(row.weights, input) - row.bias)) - Number(wanted.has(term));
      row.bias -= BIAS_RATE * left * error;
      if (Math.abs(error) > NEGLIGIBLE_ERROR) addScaled(row.weights, -RATE * left * error, input);
    }
  });
  return rows;
}
