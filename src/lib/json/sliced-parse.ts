/** Parses large JSON a slice at a time, letting the event loop turn, so that it holds up no other request. */
import { setImmediate } from "node:timers/promises";
import { makeRoomForLargeMessage } from "../heap.js";
import { LIMITS } from "../limits.js";
import { endOfString, parseJson } from "./exact.js";
import { SLICE_CHARACTERS } from "./sliced.js";
import { type JsonObject, nestsDeeper } from "./values.js";

const [SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [32, 34, 44, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
const MEMBER_FOLLOWS = /\s*[^\s\]}]/y;
const CAN_BE_CUT = /^\s*[[{"]/;
const LONGEST_ESCAPE = String.raw`\u0000`.length;

type Parse = (text: string) => unknown;

export interface Parsed {
  value: unknown;
  /** It nests deeper than a message may. */
  isTooDeep: boolean;
}

/** An array, object or string that is still open at a cut. Within an object, `keyAt` is where its key starts. */
interface Open {
  opener: number;
  keyAt: number;
}

function codeBefore(text: string, at: number): number {
  let before = at - 1;
  while (text.charCodeAt(before) <= SPACE) before--;
  return text.charCodeAt(before);
}

/** Moves a cut within a string back out of any escape. `start` is a place in that string which is outside one. */
function outsideEscape(text: string, start: number, cut: number): number {
  let after = cut;
  while (after > start && cut - after < LONGEST_ESCAPE && text.charCodeAt(after - 1) !== BACKSLASH) after--;
  let first = after;
  while (first > start && text.charCodeAt(first - 1) === BACKSLASH) first--;
  return (after - first) % 2 === 1 ? after - 1 : cut;
}

/** Finds the places to cut a text, one after another. */
class Cutter {
  readonly open: Open[] = [];
  isTooDeep = false;

  constructor(
    readonly text: string,
    readonly least: number,
  ) {}

  get inString(): boolean {
    return this.open.at(-1)?.opener === QUOTE;
  }

  /** A comma between two members or a place in a long string, about a slice after `start`, or else the end. */
  next(start: number): number {
    const { text, least, open } = this;
    // The search for a string's end stops with this, so that it takes no longer than a slice.
    const within = text.slice(0, start + least + least / 16 + 2 * LONGEST_ESCAPE);
    let keyAt = 0;
    let at = start;
    if (this.inString) {
      at = endOfString(within, start - 1);
      if (at === within.length && at < text.length) return outsideEscape(text, start, at - 1);
      open.pop();
    }
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      // Most of the text outside strings is digits.
      if (code > COMMA && code < OPEN_ARRAY) continue;
      if (code === QUOTE) {
        let end = endOfString(within, at);
        if (end === within.length && end < text.length) {
          if (open.at(-1)?.opener !== OPEN_OBJECT || codeBefore(text, at) === COLON) {
            open.push({ opener: code, keyAt });
            return outsideEscape(text, at + 1, Math.max(at + 1, end - 1));
          }
          end = endOfString(text, at);
        }
        keyAt = at;
        at = end - 1;
      } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
        if (open.push({ opener: code, keyAt }) > LIMITS.nesting) this.isTooDeep = true;
      } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
        open.pop();
        if (open.length === 0 && text.slice(at + 1).trim()) throw new SyntaxError("Text follows the value.");
      } else if (code === COMMA && at - start >= least && open.length <= LIMITS.nesting) {
        // A cut at a stray comma would hide it from the parser.
        MEMBER_FOLLOWS.lastIndex = at + 1;
        const followsMember = ![OPEN_ARRAY, OPEN_OBJECT, COMMA].includes(codeBefore(text, at));
        if (open.length > 0 && followsMember && MEMBER_FOLLOWS.test(text)) return at;
        throw new SyntaxError("A comma is out of place.");
      }
    }
    return text.length;
  }
}

/** Adds a slice to the value so far. At each level, its first member goes on with the one that `keys` names. */
function merge(whole: unknown, slice: unknown, keys: readonly string[], resumed: string): unknown {
  const [key, ...inner] = keys;
  if (typeof whole === "string") return whole + slice;
  if (Array.isArray(whole) && Array.isArray(slice)) {
    if (key !== undefined) whole[whole.length - 1] = merge(whole.at(-1), slice[0], inner, resumed);
    for (let at = key === undefined ? 0 : 1; at < slice.length; at++) whole.push(slice[at]);
    return whole;
  }
  const object = whole as JsonObject;
  const { [resumed]: rest, ...members } = slice as JsonObject;
  if (key !== undefined) object[key] = merge(object[key], rest, inner, resumed);
  // Assignment would take a new "__proto__" for the prototype.
  return Object.defineProperties(object, Object.getOwnPropertyDescriptors(members));
}

const closer = ({ opener }: Open) => (opener === OPEN_ARRAY ? "]" : opener === OPEN_OBJECT ? "}" : '"');

/** Each slice is made whole JSON, by reopening what the last left open and closing what it leaves open itself. */
async function parseSlices(text: string, parse: Parse, least: number): Promise<Parsed> {
  if (text.length > least) makeRoomForLargeMessage();
  // The key under which a member goes on. Its own could be repeated later in the slice.
  const resumed = crypto.randomUUID();
  const cutter = new Cutter(text, least);
  const { open } = cutter;
  let value: unknown;
  let opening = "";
  let keys: string[] = [];
  for (let start = 0; ; ) {
    const cut = cutter.next(start);
    const isLast = cut === text.length;
    const slice = parse(opening + text.slice(start, cut) + (isLast ? "" : open.map(closer).reverse().join("")));
    value = start === 0 ? slice : merge(value, slice, keys, resumed);
    if (isLast) return { value, isTooDeep: cutter.isTooDeep };
    opening = open
      .map(({ opener }, at) =>
        opener === OPEN_OBJECT && open[at + 1] ? `{"${resumed}":` : String.fromCharCode(opener),
      )
      .join("");
    keys = open
      .slice(1)
      .map(({ keyAt }, at) =>
        open[at]?.opener === OPEN_ARRAY ? "" : JSON.parse(text.slice(keyAt, endOfString(text, keyAt))),
      );
    start = cutter.inString ? cut : cut + 1;
    await setImmediate();
  }
}

export function parseWhole(text: string): Parsed {
  const value = parseJson(text);
  return { value, isTooDeep: nestsDeeper(value, LIMITS.nesting) };
}

/** What `parseWhole` gives for the text, or throws. */
export async function parseInSlices(text: string): Promise<Parsed> {
  if (text.length <= SLICE_CHARACTERS) return parseWhole(text);
  // Only the whole text gives a fault's true position.
  return parseSlices(text, parseJson, SLICE_CHARACTERS).catch(() => parseWhole(text));
}

/** Undefined if the text is not JSON. A long one that is neither an array, an object nor a string counts as none. */
export async function tryParseInSlices(
  text: string,
  parse: Parse = parseJson,
  least = SLICE_CHARACTERS,
): Promise<Parsed | undefined> {
  if (text.length > SLICE_CHARACTERS && !CAN_BE_CUT.test(text)) return undefined;
  return parseSlices(text, parse, least).catch(() => undefined);
}
