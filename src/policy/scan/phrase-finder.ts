/** Finds where the vocabulary's phrases may be in undisguised text, by hashing its words rather than cutting them out. */
import { unitsOf } from "./fold.js";
import { phrasesOf } from "./phrases.js";
import type { Term } from "./vocabulary.js";
import { IDEOGRAPHS, LETTERS } from "./words.js";

const LETTER = 1;
const IDEOGRAPH = 2;
/** What some words may be: the first of a phrase, or all of it. */
const OPENING = 1;
const WHOLE = 2;
/** Phrases are kept in a Bloom filter, in which the high and the low bits of a hash each name a place. */
const PLACES = 0x100000;
const highPlace = (hash: number) => hash >>> 12;
const lowPlace = (hash: number) => hash & 0xfffff;

const addLetter = (hash: number, code: number) => (Math.imul(hash, 31) + code) | 0;
const addWord = (hash: number, word: number) => Math.imul((hash >>> 7) ^ hash ^ word, 0x9e3779b1);

function characterKinds(): Uint8Array {
  const kinds = new Uint8Array(0x10000);
  for (const [ranges, kind] of [
    [LETTERS, LETTER],
    [IDEOGRAPHS, IDEOGRAPH],
  ] as const) {
    for (const [range] of ranges.matchAll(/.-./g)) kinds.fill(kind, range.charCodeAt(0), range.charCodeAt(2) + 1);
  }
  return kinds;
}

function filterOf(terms: readonly Term[]): Uint8Array {
  const filter = new Uint8Array(PLACES);
  for (const words of terms.flatMap(phrasesOf)) {
    let hash = 0;
    words.forEach((word, at) => {
      let letters = 0;
      for (let unit = 0; unit < word.length; unit++) letters = addLetter(letters, word.charCodeAt(unit));
      hash = addWord(hash, letters);
      const mark = at === words.length - 1 ? WHOLE : OPENING;
      filter[highPlace(hash)] = (filter[highPlace(hash)] as number) | mark;
      filter[lowPlace(hash)] = (filter[lowPlace(hash)] as number) | mark;
    });
  }
  return filter;
}

/** The finder gives a place in each phrase of these terms, in order. It misses none, and now and then gives one too many. */
export function phraseFinder(terms: readonly Term[]): (plain: string) => number[] {
  const kinds = characterKinds();
  const filter = filterOf(terms);
  return (plain) => {
    const units = unitsOf(plain);
    const places: number[] = [];
    // The hashes of the phrases that may be under way. The last is of no words, as any word may begin one.
    const open = [0];
    for (let at = 0, last = 0; at < units.length; at++) {
      let word = units[at] as number;
      const kind = kinds[word];
      if (!kind) continue;
      while (kind === LETTER && at + 1 < units.length && kinds[units[at + 1] as number] === kind) {
        word = addLetter(word, units[++at] as number);
      }
      let kept = 0;
      for (let phrase = 0; phrase <= last; phrase++) {
        const hash = addWord(open[phrase] as number, word);
        const marks = (filter[highPlace(hash)] as number) & (filter[lowPlace(hash)] as number);
        if (marks & WHOLE) places.push(at);
        if (marks & OPENING) open[kept++] = hash;
      }
      open[kept] = 0;
      last = kept;
    }
    return places;
  };
}
