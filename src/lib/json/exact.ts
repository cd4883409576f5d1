/**
 * JSON that keeps every digit. `JSON.parse` rounds 9007199254740993, which real services use as an id, and the MCP
 * SDK calls it where we can't intervene. So text is rewritten at the gateway's edges: on the way in, a number that a
 * double can't hold becomes a marked string, which any parser carries unharmed; on the way out it is a number again.
 */

import { survivesAsDouble } from "./decimals.js";
import { isJsonObject, type JsonObject } from "./values.js";

// Random for each process, so that no text from outside can pass for a marked number. It is made for the first such
// number, since loading `crypto` would take a twentieth of a relay's memory.
let mark: string | undefined;
const MAY_LOSE_DIGITS = /\d[\d.]{15}|\d[eE][-+]?\d{3}/;
/** Every number of up to this many characters, and with no exponent, survives as a double. */
const SAFE_LENGTH = 15;
const LONG_ID = /^-?[1-9]\d{16,40}[1-9]$/;
/** Passes over the plainly escaped quotes, of which JSON within a string is full. */
const MAY_CLOSE = /"(?<![^\\]\\")/g;
const [QUOTE, BACKSLASH, PLUS, MINUS, POINT, ZERO, NINE, UPPER_E, LOWER_E] = [34, 92, 43, 45, 46, 48, 57, 69, 101];
const [SPACE, COLON] = [32, 58];
const NUMBER = /^-?(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([-+]?\d+))?$/;

function marked(literal: string): string {
  // A result of ids carries one for each, so it is short.
  mark ??= `exact-${crypto.randomUUID().slice(-12)}:`;
  return mark + literal;
}

/** Significant digits and their scale, so that two spellings of one value compare equal. */
function magnitude(literal: string): string | undefined {
  const [, whole, fraction = "", exponent = "0"] = NUMBER.exec(literal) ?? [];
  if (whole === undefined) return undefined;
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  if (first < 0) return "0";
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return `${digits.slice(first, end)}e${whole.length - first + Number(exponent)}`;
}

function losesDigits(literal: string): boolean {
  // A double is never written with more than 17 significant digits.
  if (LONG_ID.test(literal)) return true;
  if (!MAY_LOSE_DIGITS.test(literal)) return false;
  const written = String(Number(literal));
  if (written === literal || !NUMBER.test(literal)) return false;
  // A long integer must not come back as 1e+21: other languages would read that as a float.
  return /^-?\d+$/.test(literal) || magnitude(written) !== magnitude(literal);
}

/** The place after the quote that closes a string. */
export function endOfString(text: string, open: number): number {
  let quote = text.indexOf('"', open + 1);
  while (quote >= 0) {
    let slashes = 0;
    while (text.charCodeAt(quote - 1 - slashes) === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return quote + 1;
    MAY_CLOSE.lastIndex = quote + 1;
    quote = MAY_CLOSE.test(text) ? MAY_CLOSE.lastIndex - 1 : -1;
  }
  return text.length;
}

const isDigit = (code: number) => code >= ZERO && code <= NINE;

/** A number in a key's place is a syntax error, which putting it in quotes would hide. */
function isKey(text: string, end: number): boolean {
  let next = end;
  while (text.charCodeAt(next) <= SPACE) next++;
  return text.charCodeAt(next) === COLON;
}

/** Rewrites incoming JSON text so that parsing it loses nothing. */
export function protectNumbers(text: string): string {
  let rewritten = "";
  let copied = 0;
  for (let at = 0; at < text.length; ) {
    const start = at;
    const first = text.charCodeAt(at++);
    if (first === QUOTE) at = endOfString(text, start);
    if (!isDigit(first)) continue;
    let hasExponent = false;
    let hasPoint = false;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (isDigit(code)) continue;
      if (code === LOWER_E || code === UPPER_E) hasExponent = true;
      else if (code === POINT) hasPoint = true;
      else if (code !== MINUS && code !== PLUS) break;
    }
    if (!hasExponent && (at - start <= SAFE_LENGTH || (hasPoint && survivesAsDouble(text, start, at)))) continue;
    const signed = text.charCodeAt(start - 1) === MINUS ? start - 1 : start;
    const literal = text.slice(signed, at);
    if (!losesDigits(literal) || isKey(text, at)) continue;
    rewritten += `${text.slice(copied, signed)}"${marked(literal)}"`;
    copied = at;
  }
  return rewritten + text.slice(copied);
}

/** Rewrites outgoing JSON text, turning marked strings back into the numbers that they were. */
export function restoreNumbers(text: string): string {
  return mark && text.includes(mark) ? text.replace(new RegExp(`"${mark}([-+.\\deE]+)"`, "g"), "$1") : text;
}

export function parseJson(text: string): unknown {
  return JSON.parse(protectNumbers(text));
}

export function stringifyJson(value: unknown, indent?: number): string {
  return restoreNumbers(JSON.stringify(value, undefined, indent));
}

/** The digits of a marked number, or undefined for any other value. */
export function exactDigits(value: unknown): string | undefined {
  return mark && typeof value === "string" && value.startsWith(mark) ? value.slice(mark.length) : undefined;
}

/** The value of a JSON number literal: a number where that loses nothing, else a marked string. */
export function exactNumber(literal: string): number | string {
  return losesDigits(literal) ? marked(literal) : Number(literal);
}

/** Replaces each leaf of a JSON value. Parts with nothing to replace are shared, not copied. */
export function mapLeaves(value: unknown, replace: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) {
    let items: unknown[] | undefined;
    for (let at = 0; at < value.length; at++) {
      const mapped = mapLeaves(value[at], replace);
      if (Object.is(mapped, value[at])) continue;
      items ??= [...value];
      items[at] = mapped;
    }
    return items ?? value;
  }
  if (!isJsonObject(value)) return replace(value);
  let copy: JsonObject | undefined;
  for (const key of Object.keys(value)) {
    const mapped = mapLeaves(value[key], replace);
    if (Object.is(mapped, value[key])) continue;
    copy ??= { ...value };
    copy[key] = mapped;
  }
  return copy ?? value;
}

/** The value with its marked numbers rounded to the nearest finite double, for code that must see numbers. */
export function withRoundedNumbers(value: unknown): unknown {
  return mapLeaves(value, (leaf) => {
    const digits = exactDigits(leaf);
    return digits === undefined ? leaf : Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(digits)));
  });
}

/** What text means as JSON, or undefined if it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** A value that may have been sent as JSON text, even twice over. Other text stays as it is. */
export function decodeJsonText(value: unknown): unknown {
  const parsed = typeof value === "string" ? tryParseJson(value) : undefined;
  return parsed === undefined ? value : decodeJsonText(parsed);
}
