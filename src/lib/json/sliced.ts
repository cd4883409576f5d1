/** Decodes, walks and writes large JSON a slice at a time, letting the event loop turn, so that it holds up no other request. */
import { setImmediate } from "node:timers/promises";
import { createPacer } from "../async.js";
import { characterBoundary } from "../text.js";
import { makeRoomForLargeMessage } from "../v8-flags.js";
import { exactDigits, stringifyJson } from "./exact.js";
import { isSameJson, type JsonObject } from "./values.js";

/** About 3 ms of work on the densest JSON. */
export const SLICE_CHARACTERS = 64 * 1024;
/** What a value counts for, beside its strings. */
const VALUE_CHARACTERS = 12;

/** The same bytes, in pieces of a slice at most. */
export const byteSlices = (chunks: readonly Uint8Array[]): Uint8Array[] =>
  chunks.flatMap((chunk) =>
    Array.from({ length: Math.ceil(chunk.length / SLICE_CHARACTERS) }, (_, at) =>
      chunk.subarray(at * SLICE_CHARACTERS, (at + 1) * SLICE_CHARACTERS),
    ),
  );

/** The text of these bytes, a slice at a time as it is asked for. */
export function* decodedSlices(chunks: readonly Uint8Array[], decoder = new TextDecoder()): Generator<string> {
  for (const slice of byteSlices(chunks)) yield decoder.decode(slice, { stream: true });
  yield decoder.decode();
}

/** What is left of `room` after a value's text, roughly. It counts no further once that is below zero. */
function roomAfter(value: unknown, room: number): number {
  let left = room - VALUE_CHARACTERS;
  if (typeof value === "string") return left - value.length;
  if (typeof value !== "object" || value === null || "toJSON" in value) return left;
  if (Array.isArray(value)) for (let at = 0; at < value.length && left >= 0; at++) left = roomAfter(value[at], left);
  else {
    for (const key in value) {
      if (left < 0) break;
      left = roomAfter((value as JsonObject)[key], left);
    }
  }
  return left;
}

/** Whether a value is an array or object of more than a slice. */
export const needsSlices = (value: unknown, most = SLICE_CHARACTERS): value is object =>
  typeof value === "object" && roomAfter(value, most) < 0;

/**
 * Gives `replace` each part of a large array or object that needs no slices itself, and `rename` the keys on the way to
 * those. Parts with nothing to replace are shared, not copied.
 */
export async function mapInSlices(
  value: object,
  replace: (part: unknown, key: string | number, holder: object) => unknown,
  rename = (key: string) => key,
  pace = createPacer(),
): Promise<unknown> {
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const given: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let items = given;
  for (let at = 0; at < given.length; at++) {
    const item = given[at];
    let mapped = needsSlices(item) ? mapInSlices(item, replace, rename, pace) : replace(item, keys?.[at] ?? at, value);
    if (mapped instanceof Promise) mapped = await mapped;
    if (!Object.is(mapped, item)) {
      if (items === given) items = given.slice();
      items[at] = mapped;
    }
    const pause = at % 16 === 0 && pace();
    if (pause) await pause;
  }
  if (!keys) return items;
  const names = keys.map(rename);
  const isSame = items === given && names.every((name, at) => name === keys[at]);
  return isSame ? value : Object.fromEntries(names.map((name, at) => [name, items[at]]));
}

/** What `isSameJson` says of the values. */
export async function isSameInSlices(a: unknown, b: unknown, pace = createPacer()): Promise<boolean> {
  if (!needsSlices(a) || !needsSlices(b)) return isSameJson(a, b);
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  const size = (value: object) => (Array.isArray(value) ? value : Object.keys(value)).length;
  if (size(a) !== size(b)) return false;
  for (const key of Array.isArray(a) ? a.keys() : Object.keys(a)) {
    if (!Object.hasOwn(b, key)) return false;
    const [ours, theirs] = [(a as JsonObject)[key], (b as JsonObject)[key]];
    if (!(needsSlices(ours) ? await isSameInSlices(ours, theirs, pace) : isSameJson(ours, theirs))) return false;
    const pause = pace();
    if (pause) await pause;
  }
  return true;
}

function* stringPieces(text: string, most: number): Generator<string> {
  yield '"';
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = characterBoundary(text, start + most);
    yield JSON.stringify(text.slice(start, end)).slice(1, -1);
  }
  yield '"';
}

function* jsonPieces(value: unknown, most: number): Generator<string> {
  if (typeof value === "string" && exactDigits(value) === undefined) return yield* stringPieces(value, most);
  if (!needsSlices(value, most)) return yield stringifyJson(value);
  const keys = Array.isArray(value) ? undefined : Object.keys(value);
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  yield keys ? "{" : "[";
  for (let start = 0, end = 0, comma = ""; start < items.length; start = end) {
    for (let room = most; end < items.length; end++) {
      room = roomAfter(items[end], room);
      if (room < 0) break;
    }
    if (end > start) {
      const slice = items.slice(start, end);
      const named = keys && Object.fromEntries(slice.map((item, at) => [keys[start + at], item]));
      const members = stringifyJson(named ?? slice).slice(1, -1);
      if (!members) continue;
      yield comma + members;
    } else {
      yield keys ? `${comma}${JSON.stringify(keys[end])}:` : comma;
      yield* jsonPieces(items[end++], most);
    }
    comma = ",";
  }
  yield keys ? "}" : "]";
}

/** Gives `take` the text of a value, which must not change meanwhile, in pieces of whole characters. */
async function writeInSlices(value: unknown, take: (piece: string) => void, most = SLICE_CHARACTERS): Promise<void> {
  if (!needsSlices(value, most)) return take(stringifyJson(value));
  makeRoomForLargeMessage();
  let text = "";
  for (const piece of jsonPieces(value, most)) {
    text += piece;
    if (text.length < most / VALUE_CHARACTERS) continue;
    take(text);
    text = "";
    await setImmediate();
  }
  if (text) take(text);
}

/** What `stringifyJson` gives for the value. */
export async function stringifyInSlices(value: unknown, most?: number): Promise<string> {
  let text = "";
  await writeInSlices(value, (piece) => (text += piece), most);
  return text;
}

/** Likewise as UTF-8, in pieces that are never joined, since that would take one long step and another copy. */
export async function encodeInSlices(value: unknown): Promise<Buffer[]> {
  const pieces: Buffer[] = [];
  await writeInSlices(value, (piece) => pieces.push(Buffer.from(piece)));
  return pieces;
}
