/** Sums, grouping by key, since `Map.groupBy` needs Node 21, and joining the pages of a list. */

import { asArray, isJsonObject, type JsonObject } from "./json/values.js";

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export function addToGroup<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** The value under a key, which is made and added if there is none. */
export function getOrAdd<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: (key: K) => V,
): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make(key);
    map.set(key, value);
  }
  return value;
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) addToGroup(groups, keyOf(value), value);
  return groups;
}

/** The first `count` values in an order, without sorting them all. */
export function firstSorted<V>(values: Iterable<V>, count: number, compare: (a: V, b: V) => number): V[] {
  let kept: V[] = [];
  let last: V | undefined;
  for (const value of values) {
    if (last !== undefined && compare(value, last) > 0) continue;
    if (kept.push(value) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

const MAX_PAGES = 100;

/** The items under `key` in all the pages of an MCP list. A cursor that never ends is followed only so far. */
export async function allPages(send: (params: JsonObject) => Promise<JsonObject>, key: string): Promise<JsonObject[]> {
  const pages: JsonObject[] = [];
  const cursors = new Set<unknown>();
  for (
    let cursor: unknown;
    !cursors.has(cursor) && pages.length < MAX_PAGES;
    cursor = pages.at(-1)?.nextCursor ?? undefined
  ) {
    cursors.add(cursor);
    pages.push(await send({ cursor }));
  }
  return pages.flatMap((page) => asArray(page[key]).filter(isJsonObject));
}
