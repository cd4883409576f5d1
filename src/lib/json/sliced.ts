/** Says how much JSON makes a slice, and goes through a larger value or its bytes a slice at a time. */
import { createPacer } from "../async.js";
import { LIMITS } from "../limits.js";
import { isSameJson, type JsonObject } from "./values.js";

/** About 3 ms of work on the densest JSON. */
export const SLICE_CHARACTERS = 64 * 1024;
/** What a value counts for, beside its strings. */
export const VALUE_CHARACTERS = 12;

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

/**
 * What is left of `room` after a value's text, roughly. It counts no further once that is below zero, and no deeper than
 * a message may nest, so any value is safe to ask about.
 */
export function roomAfter(value: unknown, room: number, levels: number = LIMITS.nesting): number {
  let left = room - VALUE_CHARACTERS;
  if (typeof value === "string") return left - value.length;
  if (typeof value !== "object" || value === null || levels === 0 || "toJSON" in value) return left;
  if (Array.isArray(value))
    for (let at = 0; at < value.length && left >= 0; at++) left = roomAfter(value[at], left, levels - 1);
  else {
    for (const key in value) {
      if (left < 0) break;
      left = roomAfter((value as JsonObject)[key], left, levels - 1);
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
