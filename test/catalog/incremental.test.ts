import fc from "fast-check";
import { expect, test } from "vitest";
import { firstSorted } from "../../src/lib/collections.js";
import { incrementalFlatMap, listChanges } from "../../src/lib/incremental.js";
import { oneOf } from "../policy/worlds.js";

const SEED = 20;

test("what is derived from a changing list is what a plain pass gives", () => {
  const items = Array.from({ length: 12 }, (_, number) => ({ number }));
  const derive = ({ number }) => Array(number % 3).fill(number);
  const lists = fc.array(fc.oneof(fc.subarray(items), fc.array(oneOf(items))));
  const property = fc.property(lists, (states) => {
    const derived = incrementalFlatMap(derive);
    states.forEach((list, at) => {
      expect(derived(list)).toEqual(list.flatMap(derive));
      const before = states[at - 1] ?? [];
      const { removed, added } = listChanges(before, list);
      const numbers = (...all) => all.flat().map(({ number }) => number);
      expect(numbers(before, added).sort()).toEqual(numbers(list, removed).sort());
    });
  });
  fc.assert(property, { seed: SEED });
});

test("only the items that a change brought are read", () => {
  const read = [];
  const derived = incrementalFlatMap(({ number }) => [read.push(number)]);
  const list = Array.from({ length: 50 }, (_, number) => ({ number }));
  derived(list);
  derived(list.toSpliced(40, 3).toSpliced(20, 1, { number: -2 }).toSpliced(0, 0, { number: -1 }));
  expect(read.slice(list.length)).toEqual([-1, -2]);
});

test("the first few of a list are the head of a whole sort", () => {
  const byValue = (a, b) => a - b;
  const property = fc.property(
    fc.array(fc.nat(30), { size: "medium" }),
    fc.integer({ min: 1, max: 9 }),
    (values, count) => {
      expect(firstSorted(values, count, byValue)).toEqual(values.toSorted(byValue).slice(0, count));
    },
  );
  fc.assert(property, { seed: SEED });
});
