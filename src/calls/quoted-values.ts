/** Finds the values of a call's arguments that an error's text may quote, with one look-up for each. */
import { unescape as percentDecode } from "node:querystring";
import { exactDigits } from "../lib/json/exact.js";
import { REDACTED } from "../lib/redact.js";

/** More than is kept of a text, since taking a quote out brings later text into view. */
const SEARCHED = 16_000;
/** With more, text that was not searched could come into view, and redacting would hold up other calls. */
const MAX_QUOTED = SEARCHED / 2;
const SHORTEST = 3;
const OPENING = 12;
const NUMBERS = [/\d+/g, /\d+(?:\.\d+)?(?:e[-+]?\d+)?/g];

const jsonDecode = (text: string) =>
  text.replace(/\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g, (escaped) => JSON.parse(`"${escaped}"`));
/** A server may have replaced half of a surrogate pair. */
const withoutSurrogates = (text: string) => text.replace(/[\ud800-\udfff]/g, "\ufffd");

/** Gives a test of whether the text holds a value's opening, as it is or as JSON, a URL or a form escapes it. */
function openingFinder(text: string): (value: string) => boolean {
  const decoded = [jsonDecode(text), jsonDecode(jsonDecode(text)), percentDecode(text)];
  const readings = new Set([text, ...decoded, percentDecode(text.replaceAll("+", " "))].map(withoutSurrogates));
  const byLength: Set<string>[] = [];
  function partsOf(length: number): Set<string> {
    const parts = new Set<string>();
    for (const reading of readings)
      for (let at = 0; at < reading.length; at++) parts.add(reading.slice(at, at + length));
    return parts;
  }
  return (value) => {
    const opening = withoutSurrogates(value.slice(0, OPENING));
    const parts = byLength[opening.length] ?? partsOf(opening.length);
    byLength[opening.length] = parts;
    return parts.has(opening);
  };
}

/** Undefined if the text may quote too much to take out. No recursion, as arguments may have been refused for their depth. */
export function quotedValues(text: string, args: readonly unknown[]): string[] | undefined {
  const start = text.slice(0, SEARCHED);
  const hasOpening = openingFinder(start);
  // Writing each number out would take ten times as long.
  const numbers = new Set(NUMBERS.flatMap((pattern) => start.match(pattern) ?? []).map(Number));
  const found = new Set<string>();
  let room = MAX_QUOTED;
  const pending: unknown[] = [[...new Set(args)]];
  while (pending.length > 0) {
    const next = pending.pop() as object;
    for (const item of Array.isArray(next) ? next : Object.values(next)) {
      if (typeof item === "object" && item !== null) pending.push(item);
      if (typeof item === "number" ? !numbers.has(Math.abs(item)) : typeof item !== "string") continue;
      const value = exactDigits(item) ?? String(item);
      if (value.length < SHORTEST || value.length > text.length || !hasOpening(value) || found.has(value)) continue;
      found.add(value);
      room -= value.length;
      if (room < 0) return undefined;
    }
  }
  return [...found];
}

/** For quoted values that `redact` would pass over, as too short or too common. */
export function withoutWords(text: string, values: readonly string[]): string {
  const words = new Set(values);
  return text.replace(/[\p{L}\p{N}]+/gu, (word) => (words.has(word) ? REDACTED : word));
}
