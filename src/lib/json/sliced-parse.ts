/** Parses large JSON a slice at a time, letting the event loop turn, so that it holds up no other request. */
import { setImmediate } from "node:timers/promises";
import { LIMITS } from "../limits.js";
import { makeRoomForLargeMessage } from "../v8-flags.js";
import { endOfString, parseJson } from "./exact.js";
import { SLICE_CHARACTERS } from "./sliced.js";
import { type JsonObject, nestsDeeper } from "./values.js";

const [SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [32, 34, 44, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
const MEMBER_FOLLOWS = /\s*[^\s,\]}]/y;
const CAN_BE_CUT = /^\s*(?:[[{"]|$)/;
/** How much text is taken in at a time, and how much beyond a slice is at hand for finding a cut. */
const STEP = SLICE_CHARACTERS / 8;
const LONGEST_ESCAPE = String.raw`\u0000`.length;

export interface Parsed {
  value: unknown;
  /** It nests deeper than a message may. */
  isTooDeep: boolean;
}

/** An array, object or string that is still open at a cut. Within an object, `keyAt` is where its key starts. */
interface Open {
  opener: number;
  keyAt: number;
  key?: string;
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

/** Each cut costs the square of its depth, so none is made past the limit. */
const isShallow = (open: readonly Open[]) => open.length <= LIMITS.nesting;

interface Scan {
  /** A comma between two members, or a place in a long string. Undefined if the text has none. */
  cut?: number;
  open: Open[];
  isTooDeep: boolean;
}

/** Reads on from the last cut to the first one after `least` characters. Throws if the text is plainly not one value. */
function scanToCut(text: string, openBefore: readonly Open[], least: number): Scan {
  const open = [...openBefore];
  let isTooDeep = false;
  let keyAt = 0;
  let at = 0;
  if (open.at(-1)?.opener === QUOTE) {
    at = endOfString(text, -1);
    if (at === text.length) return { cut: outsideEscape(text, 0, at - 1), open, isTooDeep };
    open.pop();
  }
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    // Most of the text outside strings is digits.
    if (code > COMMA && code < OPEN_ARRAY) continue;
    if (code === QUOTE) {
      const end = endOfString(text, at);
      if (
        end === text.length &&
        isShallow(open) &&
        (open.at(-1)?.opener !== OPEN_OBJECT || codeBefore(text, at) === COLON)
      ) {
        open.push({ opener: code, keyAt });
        return { cut: outsideEscape(text, at + 1, Math.max(at + 1, end - 1)), open, isTooDeep };
      }
      keyAt = at;
      at = end - 1;
    } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (open.push({ opener: code, keyAt }) > LIMITS.nesting) isTooDeep = true;
    } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
      open.pop();
      if (open.length === 0 && text.slice(at + 1).trim()) throw new SyntaxError("Text follows the value.");
    } else if (code === COMMA && at >= least && isShallow(open)) {
      if (open.length === 0) throw new SyntaxError("Text follows the value.");
      // A cut at a stray comma would hide it from the parser.
      MEMBER_FOLLOWS.lastIndex = at + 1;
      const followsMember = ![OPEN_ARRAY, OPEN_OBJECT, COMMA].includes(codeBefore(text, at));
      if (followsMember && MEMBER_FOLLOWS.test(text)) return { cut: at, open, isTooDeep };
    }
  }
  return { open, isTooDeep };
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

/** The key of each open member below the outermost. An array's item has the empty one. */
function keysOf(open: readonly Open[], text: string): string[] {
  return open.slice(1).map((member, at) => {
    const { keyAt } = member;
    member.key ??= open[at]?.opener === OPEN_ARRAY ? "" : JSON.parse(text.slice(keyAt, endOfString(text, keyAt)));
    return member.key as string;
  });
}

function* inSteps(texts: Iterable<string>, step: number): Generator<string> {
  for (const text of texts) for (let at = 0; at < text.length; at += step) yield text.slice(at, at + step);
}

/** Each slice is made whole JSON, by reopening what the last left open and closing what it leaves open itself. */
async function parseSlices(texts: Iterable<string>, parse: typeof parseJson, least: number) {
  // The key under which a member goes on. Its own could be repeated later in the slice.
  const resumed = crypto.randomUUID();
  const step = Math.min(STEP, least + 2 * LONGEST_ESCAPE);
  const source = inSteps(texts, step);
  const parsed: Parsed = { value: undefined, isTooDeep: false };
  let open: Open[] = [];
  let keys: string[] = [];
  let text = "";
  for (let wanted = least + step, isLast = false; ; ) {
    const parts = [text];
    for (let { length } = text; !isLast && length < wanted; ) {
      const { done, value = "" } = source.next();
      isLast = done === true;
      length += value.length;
      parts.push(value);
    }
    // Unlike `+`, `join` gives a flat string, which is quicker to scan.
    text = parts.join("");
    if (!isLast && open.length === 0 && !CAN_BE_CUT.test(text)) return undefined;
    const scan = scanToCut(text, open, isLast ? text.length : least);
    if (!isLast && scan.cut === undefined) {
      wanted *= 2;
      continue;
    }
    const opening = open.map(({ opener }, at) =>
      opener === OPEN_OBJECT && open[at + 1] ? `{"${resumed}":` : String.fromCharCode(opener),
    );
    const rest = isLast ? [text] : [text.slice(0, scan.cut), ...scan.open.map(closer).reverse()];
    const slice = parse([...opening, ...rest].join(""));
    parsed.value = open.length === 0 ? slice : merge(parsed.value, slice, keys, resumed);
    parsed.isTooDeep ||= scan.isTooDeep;
    if (isLast) return parsed;
    if (open.length === 0) makeRoomForLargeMessage();
    open = scan.open;
    keys = keysOf(open, text);
    text = text.slice(Number(scan.cut) + (open.at(-1)?.opener === QUOTE ? 0 : 1));
    wanted = least + step;
    await setImmediate();
  }
}

export function parseWhole(text: string): Parsed {
  const value = parseJson(text);
  return { value, isTooDeep: nestsDeeper(value, LIMITS.nesting) };
}

/**
 * What `parseWhole` gives for a text that comes in pieces, which are never joined. Undefined if it is not JSON, or is
 * long and neither an array, an object nor a string. Only `parseWhole` can then say where the fault is.
 */
export function parseInSlices(
  texts: readonly string[] | Generator<string>,
  parse = parseJson,
  least = SLICE_CHARACTERS,
): Promise<Parsed | undefined> {
  return parseSlices(texts, parse, least).catch(() => undefined);
}
