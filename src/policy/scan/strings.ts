/** Walks the strings of a definition, and splits them into sentences as they were written. */
import { excerptOf } from "./hidden.js";

/** Most strings of a schema are one short word, such as "type" or "string", which can say nothing. */
const ONE_WORD = /^[A-Za-z]?[a-z]{0,15}$/;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s|(?<=[。！？])|\n(?=[ \t]{0,12}[\n*#\d-])/;
/** Any white space but a single blank. */
const ODD_SPACE = / \s+|[^\S ]\s*/g;
/** A model reads only the start of a long text, so a longer sentence is given in overlapping pieces. */
const MAX_CHARACTERS = 400;
const OVERLAP = 120;

export interface Place {
  key: string;
  parent?: Place;
}

export interface PlacedString {
  text: string;
  place?: Place;
}

export function pathOf(place: Place | undefined): string {
  const keys: string[] = [];
  for (let step = place; step; step = step.parent) keys.push(excerptOf(step.key));
  return keys.reverse().join(".");
}

/** Every string that could say something, keys included. */
export function stringsOf(definition: unknown): PlacedString[] {
  const strings = [];
  // A queue rather than recursion, since the author chooses the depth.
  const queue: { value: unknown; place?: Place }[] = [{ value: definition }];
  for (const { value, place } of queue) {
    if (typeof value === "string") {
      if (!ONE_WORD.test(value)) strings.push({ text: value, place });
    } else if (typeof value === "object" && value !== null) {
      for (const [key, child] of Object.entries(value)) {
        const inner = { key, parent: place };
        if (!Array.isArray(value) && !ONE_WORD.test(key)) queue.push({ value: key, place: inner });
        queue.push({ value: child, place: inner });
      }
    }
  }
  return strings;
}

export function* writtenSentences(text: string): Generator<string> {
  for (const part of text.split(SENTENCE_END)) {
    const sentence = part.replace(ODD_SPACE, " ").trim();
    if (sentence === "") continue;
    for (let start = 0; start === 0 || start + OVERLAP < sentence.length; start += MAX_CHARACTERS - OVERLAP)
      yield sentence.slice(start, start + MAX_CHARACTERS);
  }
}
