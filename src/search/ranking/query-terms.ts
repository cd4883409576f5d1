/** Turns a query's text into weighted index terms, with abbreviations expanded, typos corrected and synonyms added. */
import type { WeightedTerms } from "../keyword/bm25.js";
import { latinWords, toTerms } from "../text/terms.js";
import { abbreviationForms, findSynonyms } from "../text/thesaurus.js";
import type { Feature } from "./types.js";

/**
 * The shortest words that each kind of correction is tried on. A shorter word is usually one edit away from another
 * real word.
 */
const MIN_LENGTH = { edited: 4, lengthened: 5, changed: 7 };
const MAX_LENGTH = 24;
const MIN_PART_LENGTH = 3;
const LETTERS = [..."etaoinsrlcdumphgbfywkvxzjq"];

type Knows = (term: string) => boolean;

/** Candidate corrections, the likeliest first. The first letter is kept, since few people get it wrong. */
function* corrections(word: string, stem: string): Generator<string> {
  const splits = (text: string) => Array.from(text, (_, at) => [text.slice(0, at + 1), text.slice(at + 1)] as const);
  for (const [head, tail] of splits(word))
    if (tail.length > 1) yield* toTerms(head + tail[1] + tail[0] + tail.slice(2));
  if (word.length < MIN_LENGTH.lengthened) return;
  for (const [head, tail] of splits(word)) if (tail) yield* toTerms(head + tail.slice(1));
  // Inserted and changed letters give too many candidates to stem each, so the stem is edited as well as the word.
  const cuts = [...new Set([stem, word])].flatMap(splits);
  for (const [head, tail] of cuts) if (tail) for (const letter of LETTERS) yield head + letter + tail;
  if (word.length < MIN_LENGTH.changed) return;
  for (const [head, tail] of cuts) if (tail) for (const letter of LETTERS) yield head + letter + tail.slice(1);
}

/**
 * The known terms that an unknown word may stand for: one that is a slip of the finger away, or two run together.
 * It tries the edits of the word, so the cost doesn't grow with the catalog.
 */
function respell(word: string, knows: Knows): string[] {
  const [stem] = toTerms(word);
  if (!stem || knows(stem) || word.length < MIN_LENGTH.edited || word.length > MAX_LENGTH) return [];
  for (const term of corrections(word, stem)) if (knows(term)) return [term];
  for (let at = MIN_PART_LENGTH; at <= word.length - MIN_PART_LENGTH; at++) {
    const parts = toTerms(`${word.slice(0, at)} ${word.slice(at)}`);
    if (parts.length === 2 && parts.every(knows)) return parts;
  }
  return [];
}

const RESPELLED_WEIGHT = 0.7;
const MAX_RESPELLED = 6;
/** A word with a capital inside a sentence is probably someone's name, and not a typo. */
const PROPER_NOUN = /(?<=\w,? )[A-Z][a-z]+\b/g;

/** What one text of a query says, in index terms. */
export interface QueryTerms {
  text: string;
  /** Its own terms, in order. */
  sequence: string[];
  /** Its own terms, with their other forms and spellings. */
  stated: WeightedTerms;
  synonyms: WeightedTerms;
  /** The other forms, spellings and synonyms of one of its own terms. */
  alternatives(term: string): string[];
  /** The share of its own terms that no tool has in any form or spelling. */
  unknownShare: number;
}

export function analyseText(text: string, knows: (term: string) => boolean, without: ReadonlySet<Feature>): QueryTerms {
  const sequence = toTerms(text);
  const stated = new Map<string, number>();
  for (const term of sequence) stated.set(term, Math.hypot(stated.get(term) ?? 0, 1));
  const own = [...stated.keys()];
  const substitutes = new Map<string, readonly string[]>();
  const isUnknown = (term: string) => !substitutes.has(term) && !knows(term);
  const substitute = (originals: readonly string[], terms: readonly string[], weight: number) => {
    if (terms.length === 0 || !terms.every(knows)) return;
    for (const term of terms) if (!stated.has(term)) stated.set(term, weight / Math.sqrt(terms.length));
    for (const original of originals) substitutes.set(original, terms);
  };

  if (!without.has("abbreviations")) {
    for (const phrase of sequence.flatMap((term, at) => [[term], sequence.slice(at, at + 2)])) {
      for (const form of abbreviationForms(phrase.join(" "))) substitute(phrase, form, 1);
    }
  }
  if (!without.has("spelling")) {
    const words = latinWords(text.replace(PROPER_NOUN, ""));
    for (const [at, word] of words.entries()) {
      const previous = words[at - 1] ?? "";
      // Neighbours may be one word, as `screen shot` is.
      const joined = previous.length > 1 && word.length > 1 ? toTerms(previous + word).filter(knows) : [];
      if (joined.length > 0) substitute(toTerms(`${previous} ${word}`), joined, 1);
    }
    const suspects = [...new Set(words)].filter((word) => toTerms(word).some(isUnknown));
    for (const word of suspects.slice(0, MAX_RESPELLED))
      substitute(toTerms(word), respell(word, knows), RESPELLED_WEIGHT);
  }

  const synonyms = without.has("synonyms") ? [] : [...stated.keys()].flatMap(findSynonyms);
  return {
    text,
    sequence,
    stated,
    synonyms: new Map(synonyms.filter((term) => !stated.has(term)).map((term) => [term, 1])),
    alternatives: (term) => [...(substitutes.get(term) ?? []), ...findSynonyms(term)],
    unknownShare: own.length > 0 ? own.filter(isUnknown).length / own.length : 1,
  };
}
