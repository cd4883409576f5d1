import { expect, test } from "vitest";
import { unitVector } from "../../src/models/embedder.js";
import { VectorTable } from "../../src/search/vector/table.js";

const vectorOf = (seed, length) => unitVector(Array.from({ length }, (_, at) => Math.sin(seed * 7.3 + at * at * seed)));
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

test.each([3, 384, 1000, 4096])("cosines in %i dimensions are the exact ones, through growth and reuse", (length) => {
  const table = new VectorTable();
  const seeds = (from, count) => Array.from({ length: count }, (_, at) => from + at);
  const query = vectorOf(150, length);
  for (const current of [seeds(1, 200), seeds(101, 300)]) {
    table.keepOnly(new Set(current.map(String)));
    for (const seed of current) if (!table.has(`${seed}`)) table.set(`${seed}`, vectorOf(seed, length));
    const cosines = table.cosines(query, Int32Array.from(current.map((seed) => table.rowOf(`${seed}`))));
    for (const [at, seed] of current.entries()) expect(cosines[at]).toBeCloseTo(dot(query, vectorOf(seed, length)), 2);
  }
});

test("the largest possible product doesn't overflow", () => {
  const flat = unitVector(new Array(4096).fill(1));
  const table = new VectorTable();
  table.set("flat", flat);
  expect(table.cosines(flat, Int32Array.of(0))[0]).toBeCloseTo(1, 4);
});
