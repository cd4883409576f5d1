import { expect, test } from "vitest";
import { METRICS } from "../../src/features/evaluation/metrics.js";
import { compare, estimate, summarise } from "../../src/features/evaluation/summary.js";

const near = (value) => expect.closeTo(value, 4);
const scores = (k, outcome) => Object.values(METRICS).map((metric) => metric(k, outcome));
const repeat = (count, value) => Array(count).fill(value);

// The discounts at ranks 1 to 4 are 1, .63093, .5 and .43068.
test.each([
  ["the one tool comes first", [["a"]], ["a", "x"], 5, [1, 1, 1, 1, 1]],
  ["the one tool comes third", [["a"]], ["x", "y", "a"], 5, [1, 0, 1, 0.5, 1 / 3]],
  ["the one tool is just past k", [["a"]], ["x", "y", "a"], 2, [0, 0, 0, 0, 0]],
  ["nothing is returned", [["a"]], [], 5, [0, 0, 0, 0, 0]],
  ["one of two that would each do", [["a", "b"]], ["x", "b"], 5, [1, 0, 0.5, 0.63093 / 1.63093, 0.5]],
  ["two of three needs", [["a"], ["b"], ["c"]], ["a", "x", "y", "c"], 4, [2 / 3, 1 / 3, 2 / 3, 1.43068 / 2.13093, 1]],
  ["more needs than places", [["a"], ["b"], ["c"]], ["c", "a", "b"], 2, [2 / 3, 1 / 3, 2 / 3, 1, 1]],
  ["one tool meets two needs", [["a"], ["a", "b"]], ["a"], 5, [1, 1, 0.5, 1 / 1.63093, 1]],
])("found, found@1, recall, nDCG and MRR when %s", (_, needs, ranked, k, expected) => {
  expect(scores(k, { needs, ranked })).toEqual(expected.map(near));
});

// The first two are 1 - .025^(1/10) and its complement; the others solve the binomial tails.
test.each([
  [0, 10, 0, 0.3085],
  [10, 10, 0.6915, 1],
  [5, 10, 0.1871, 0.8129],
  [90, 100, 0.8238, 0.951],
])("%i hits in %i get the Clopper-Pearson interval", (hits, total, low, high) => {
  const found = estimate([...repeat(hits, 1), ...repeat(total - hits, 0)]);
  expect(found.value).toBe(hits / total);
  expect(Math.abs(found.low - low)).toBeLessThan(0.015);
  expect(Math.abs(found.high - high)).toBeLessThan(0.015);
});

test("an interval repeats, whatever the order of the queries", () => {
  const values = [0.5, 1, 0, 0.25, 1];
  expect(estimate(values)).toEqual(estimate(values.toReversed()));
});

const hit = { needs: [["a"]], ranked: ["a"], confident: true };
const miss = { needs: [["a"]], ranked: ["x"], confident: false };

test("a query that nothing fits counts only towards confidence", () => {
  const none = { needs: [], ranked: ["x"], confident: false };
  expect(summarise(5, [hit, hit, hit, miss, none, { ...none, confident: true }])).toMatchObject({
    queries: 6,
    scores: { found: { value: 0.75 } },
    confident: { withNeed: { value: 0.75, queries: 4 }, withoutNeed: { value: 0.5, queries: 2 } },
  });
  expect(summarise(5, [none]).scores).toBeUndefined();
});

test("pairing shows a loss that the separate intervals would hide", () => {
  const full = [...repeat(60, hit), ...repeat(40, miss)];
  const { scores, difference, better, worse } = compare(5, full, [...repeat(50, hit), ...repeat(50, miss)]);
  expect([difference.found.value, better, worse]).toEqual([near(-0.1), 0, 10]);
  expect(scores.found.high).toBeGreaterThan(summarise(5, full).scores.found.low);
  expect(difference.found.high).toBeLessThan(0);
});
