/** Takes secrets out of text: `redact` for what is logged or stored, and `redactExact` for what a caller is sent. */
import { LRUCache } from "lru-cache";
import { createPacer } from "./async.js";
import { mapInSlices, needsSlices, SLICE_CHARACTERS } from "./json/sliced.js";
import type { JsonObject } from "./json/values.js";
import { markedSecrets, randomWords } from "./secret-patterns.js";

export const REDACTED = "[redacted]";

/** Replacing every `1` or `abc` would garble text and protect nothing. */
const SHORTEST_SECRET = 4;
const SHORTEST_IN_BASE64 = 6;
/** A secret that may be part of an innocent word or number is sought only as a whole one. */
const WORD_LIKE = /^(?:\w{1,5}|[A-Za-z][a-z]{1,11}|\d{1,11})$/;
/** Defaults, placeholders and the protocol's own words. Anyone can guess them, and results are full of them. */
const NO_SECRET =
  /^(?:true|false|none|null|empty|dummy|unused|placeholder|example|default|local|test|demo|pass|password|secret|token|changeme|admin|root|user|guest|postgres|mysql|redis|mongo|neo4j|elastic|ollama|text|image|resource|object|string)$/i;
/** How far past a cut to look, to recognise a secret's pattern that starts before it. */
const PATTERN_ROOM = 600;
/** Percent-encoding, the longest spelling, takes up to this many characters for one. */
const ENCODED_LENGTH = 9;
const NOT_BASE64 = /[^A-Za-z\d+/=]|=[^=]/;

const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const percentEscape = (unit: string) => `%${unit.charCodeAt(0).toString(16).toUpperCase()}`;
const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** A secret as the encoders of common languages write it in JSON, a URL or a form. */
function escapedSpellings(secret: string): string[] {
  const json = inJson(secret);
  // A round trip through bytes replaces half of a surrogate pair, which can't be percent-encoded.
  const wellFormed = Buffer.from(secret).toString();
  const url = encodeURIComponent(wellFormed);
  return [
    ...[secret, wellFormed, json, inJson(json), json.replaceAll("/", "\\/")],
    ...[/[^ -~]/g, /[<>&]/g].map((escaped) => json.replace(escaped, unicodeEscape)),
    ...[url, url.replace(/[!'()*]/g, percentEscape), encodeURI(wellFormed)],
    new URLSearchParams([["", secret]]).toString().slice(1),
  ];
}

function base64Spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return (["base64", "base64url"] as const).flatMap((alphabet) => [
    bytes.toString(alphabet),
    // Within a longer text, such as `user:password`, it may start at any byte of a group of three.
    ...[0, 1, 2].map((shift) =>
      Buffer.concat([Buffer.alloc(shift), bytes])
        .toString(alphabet)
        .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
    ),
  ]);
}

/** Spellings are cached, since a list of many secrets is prepared again whenever a token joins it. */
const spellingCache = new LRUCache<string, string[]>({
  maxSize: 1024 * 1024,
  sizeCalculation: (_, secret) => secret.length,
  memoMethod: (secret) => [
    ...new Set([
      ...(WORD_LIKE.test(secret) ? [] : escapedSpellings(secret)),
      ...(secret.length < SHORTEST_IN_BASE64 ? [] : base64Spellings(secret)),
    ]),
  ],
});

interface SecretMatcher {
  /** Longest first, so that a whole value goes before its parts. */
  spellings: string[];
  words: RegExp | undefined;
  shortest: number;
}

const prepared = new WeakMap<readonly string[], SecretMatcher>();

function prepare(list: readonly string[]): SecretMatcher {
  const secrets = list.filter((secret) => secret.length >= SHORTEST_SECRET && !NO_SECRET.test(secret));
  const words = secrets.filter((secret) => WORD_LIKE.test(secret));
  const spellings = new Set(secrets.flatMap((secret) => spellingCache.memo(secret)));
  const matcher = {
    spellings: [...spellings].sort((a, b) => b.length - a.length),
    // A word may also start after an escape, such as `\n` or `%20`.
    words: words.length > 0 ? new RegExp(`(?:${words.map(asWholeWord).join("|")})(?!\\w)`, "g") : undefined,
    shortest: secrets.reduce((least, { length }) => Math.min(least, length), Number.POSITIVE_INFINITY),
  };
  prepared.set(list, matcher);
  return matcher;
}

const asWholeWord = (word: string) => String.raw`${word}(?<=(?:^|\W|\\[nrt]|%[\dA-F]{2})${word})`;

function replaceKnown(text: string, { spellings, words, shortest }: SecretMatcher): string {
  if (text.length < shortest) return text;
  let shown = text;
  for (const spelling of spellings) if (shown.includes(spelling)) shown = shown.replaceAll(spelling, REDACTED);
  return words ? shown.replace(words, REDACTED) : shown;
}

/** Binary content must stay base64, or a client would refuse the whole result. */
function replaceInBytes(base64: string, matcher: SecretMatcher): string {
  const asBytes = (spelling: string) => Buffer.from(spelling).toString("latin1");
  const bytes = Buffer.from(base64, "base64").toString("latin1");
  const shown = replaceKnown(bytes, { ...matcher, spellings: matcher.spellings.map(asBytes) });
  return shown === bytes ? base64 : Buffer.from(shown, "latin1").toString("base64");
}

const isBinary = (item: unknown, key: string | number, holder: object): item is string =>
  (key === "blob" ? "uri" in holder : key === "data" && "mimeType" in holder) &&
  typeof item === "string" &&
  /^[A-Za-z\d+/=]*$/.test(item.slice(0, 100));

function replaceWithin(value: unknown, matcher: SecretMatcher, inKeys: SecretMatcher): unknown {
  if (typeof value === "string") return replaceKnown(value, matcher);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    let items: unknown[] | undefined;
    for (let at = 0; at < value.length; at++) {
      const shown = replaceWithin(value[at], matcher, inKeys);
      if (Object.is(shown, value[at])) continue;
      items ??= [...value];
      items[at] = shown;
    }
    return items ?? value;
  }
  let entries: [string, unknown][] | undefined;
  const keys = Object.keys(value);
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] as string;
    const item = (value as JsonObject)[key];
    const name = replaceKnown(key, inKeys);
    const shown = isBinary(item, key, value) ? replaceInBytes(item, matcher) : replaceWithin(item, matcher, inKeys);
    if (name === key && Object.is(shown, item)) continue;
    entries ??= Object.entries(value);
    entries[at] = [name, shown];
  }
  return entries ? Object.fromEntries(entries) : value;
}

/**
 * Text or JSON without these secrets, in any usual spelling. Nothing else changes, and parts with no secret are shared.
 * The work of spelling them is done once for each array, so pass the same one, and never change it.
 */
export function redactExact<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0) return value;
  const matcher = prepared.get(secrets) ?? prepare(secrets);
  // A key that is a plain word is part of the value's structure.
  return replaceWithin(value, matcher, { ...matcher, words: undefined }) as T;
}

/** Searches a long text in slices that overlap by more than any spelling. Few hold a secret, and only those take a long step. */
async function replaceInLongText(text: string, overlap: number, replace: (text: string) => string): Promise<string> {
  const pace = createPacer();
  for (let start = 0; start < text.length; start += SLICE_CHARACTERS) {
    const slice = text.slice(start, start + SLICE_CHARACTERS + overlap);
    if (replace(slice) !== slice) return replace(text);
    await pace();
  }
  return text;
}

/** `redactExact`, for a result of any size. */
export async function redactResult<T extends object>(result: T, secrets: readonly string[]): Promise<T> {
  if (secrets.length === 0 || !needsSlices(result)) return redactExact(result, secrets);
  const matcher = prepared.get(secrets) ?? prepare(secrets);
  const inKeys = { ...matcher, words: undefined };
  const overlap = 2 * redactionLookahead(secrets);
  function replace(part: unknown, key: string | number, holder: object): unknown {
    if (typeof part !== "string") return replaceWithin(part, matcher, inKeys);
    const replaceText = isBinary(part, key, holder) ? replaceInBytes : replaceKnown;
    // A line break would put a slice of base64 out of step with its groups of four.
    const isSliced = part.length > SLICE_CHARACTERS && (replaceText === replaceKnown || !NOT_BASE64.test(part));
    return isSliced
      ? replaceInLongText(part, overlap, (text) => replaceText(text, matcher))
      : replaceText(part, matcher);
  }
  return (await mapInSlices(result, replace, (key) => replaceKnown(key, inKeys))) as T;
}

/** How far past a cut `redact` must see, to recognise a secret that starts before it. */
export const redactionLookahead = (secrets: readonly string[]) =>
  secrets.reduce((most, { length }) => Math.max(most, ENCODED_LENGTH * length), PATTERN_ROOM);

/** The first `length` characters of a text, without these secrets or anything that looks like one. */
export function redact(text: string, secrets: readonly string[] = [], length = Number.POSITIVE_INFINITY): string {
  const start = text.length > length ? text.slice(0, length + redactionLookahead(secrets)) : text;
  // Half of a surrogate pair can't be stored.
  const known = redactExact(Buffer.from(start).toString(), secrets).slice(0, length + PATTERN_ROOM);
  let shown = "";
  let end = 0;
  for (const [from, to] of [...markedSecrets(known), ...randomWords(known)].sort(([a], [b]) => a - b)) {
    if (from > end || shown === "") shown += known.slice(end, from) + REDACTED;
    end = Math.max(end, to);
  }
  return (shown + known.slice(end)).slice(0, length);
}
