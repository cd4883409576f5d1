/**
 * Derives data from a list that changes a little at a time. Lists and their items are never changed in place, so
 * comparing two lists by identity finds what is new without reading any item, and only that is worked on.
 */

/** Items that stand together in both of two lists: at `from` in the earlier, and at `to` in the later. */
export interface KeptRun {
  from: number;
  to: number;
  length: number;
}

type List = readonly object[];

/** The nearest places, from these on, at which the two lists have the same item. Their ends, if there are none. */
function nextShared(before: List, after: List, from: number, to: number): [from: number, to: number] {
  const ends: [number, number] = [before.length, after.length];
  if (from === before.length || to === after.length) return ends;
  const [inBefore, inAfter] = [new Map<unknown, number>(), new Map<unknown, number>()];
  for (; from < before.length || to < after.length; from++, to++) {
    const [old, next] = [before[from], after[to]];
    if (old) inBefore.set(old, from);
    if (next) inAfter.set(next, to);
    if (inBefore.has(next)) return [inBefore.get(next) as number, to];
    if (inAfter.has(old)) return [from, inAfter.get(old) as number];
  }
  return ends;
}

/** In the order of both lists. An item that has moved past others may be left out, as if it had gone and come again. */
export function keptRuns(before: List, after: List): KeptRun[] {
  const runs: KeptRun[] = [];
  let [from, to] = nextShared(before, after, 0, 0);
  while (from < before.length) {
    const most = Math.min(before.length - from, after.length - to);
    let length = 1;
    // V8 reads an object to compare it with `===`, which takes eight times as long when it is not in the cache.
    while (length < most && Object.is(before[from + length], after[to + length])) length++;
    runs.push({ from, to, length });
    [from, to] = nextShared(before, after, from + length, to + length);
  }
  return runs;
}

export const isSameList = (one: List, other: List): boolean =>
  one.length === other.length && one.every((item, at) => Object.is(item, other[at]));

/** The items outside the kept runs. One that has moved may be in both lists, so apply `removed` first. */
export function listChanges<Item extends object>(before: readonly Item[], after: readonly Item[]) {
  const [removed, added]: [Item[], Item[]] = [[], []];
  let [from, to] = [0, 0];
  for (const run of [...keptRuns(before, after), { from: before.length, to: after.length, length: 0 }]) {
    for (; from < run.from; from++) removed.push(before[from] as Item);
    for (; to < run.to; to++) added.push(after[to] as Item);
    from += run.length;
    to += run.length;
  }
  return { removed, added };
}

/**
 * A `flatMap` that calls `derive` only for the items that its last list lacked, so an item's result must not change,
 * whatever the context. The same list gives the same array.
 */
export function incrementalFlatMap<Item extends object, Result, Context = void>(
  derive: (item: Item, context: Context) => readonly Result[],
): (items: readonly Item[], context: Context) => readonly Result[] {
  /** An item's results run from its place in `starts` to the next item's. */
  let last = { items: [] as readonly Item[], results: [] as Result[], starts: new Uint32Array(1) };
  return (items, context) => {
    if (items === last.items) return last.results;
    const starts = new Uint32Array(items.length + 1);
    const fresh: Result[] = [];
    const pieces: [source: Result[], start: number, end: number][] = [];
    let at = 0;
    for (const { from, to, length } of [...keptRuns(last.items, items), { from: 0, to: items.length, length: 0 }]) {
      const start = fresh.length;
      for (; at < to; at++) {
        const own = derive(items[at] as Item, context);
        for (const result of own) fresh.push(result);
        starts[at + 1] = (starts[at] as number) + own.length;
      }
      const kept = last.starts.subarray(from, from + length + 1);
      const shift = (starts[at] as number) - (kept[0] as number);
      for (let step = 1; step <= length; step++) starts[++at] = (kept[step] as number) + shift;
      pieces.push([fresh, start, fresh.length], [last.results, kept[0] as number, kept[length] as number]);
    }
    const results = new Array<Result>(starts[items.length] as number);
    let count = 0;
    for (const [source, start, end] of pieces) {
      for (let place = start; place < end; place++) results[count++] = source[place] as Result;
    }
    last = { items, results, starts };
    return results;
  };
}

/** The same for `filter`. */
export const incrementalFilter = <Item extends object>(test: (item: Item) => unknown) =>
  incrementalFlatMap((item: Item) => (test(item) ? [item] : []));
