import fc from "fast-check";
import { expect, test } from "vitest";
import { grep } from "../../src/calls/results/grep.js";
import { textOf } from "../support/clients.js";
import { resultsRig } from "./rig.js";

test("grep counts each match, however many share a line or an excerpt", async () => {
  const { hold, read } = await resultsRig();
  const rows = Array.from({ length: 3000 }, (_, id) => ({ id, state: id % 3 ? "ok" : "failed" }));
  const handle = await hold(JSON.stringify(rows));
  const [note, shown] = (await read(handle, { grep: "failed" })).content.map(({ text }) => text);
  const [, first, next] = /^1000 matches; these are the first (\d+)\. Next offset: (\d+)/.exec(note);
  expect(shown).toContain(`{"id":${3 * (Number(first) - 1)},"state":"failed`);
  expect(textOf(await read(handle, { grep: "failed", offset: next }))).toMatch(`${1000 - Number(first)} matches;`);
  for (const grep of [".*", ".+", "^", "$"]) expect(textOf(await read(handle, { grep }))).toMatch(/^1 match\./);
  expect(textOf(await read(await hold(`a a\n\nb\na${"\nb".repeat(20_000)}`), { grep: "a" }))).toMatch(
    /^3 matches\..*\n1:a a\n4:a$/,
  );
});

test("the count is that of a search of the whole text", async () => {
  const piece = fc.tuple(fc.constantFrom("ab", "a", "b", " ", "😀", "\n", "\r\n"), fc.constantFrom(1, 2, 700, 2047));
  const patterns = fc.constantFrom("ab", "a+", "b a", "\\ba", "^a", "b$", "😀");
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), patterns, async (pieces, pattern) => {
      const text = pieces.map(([unit, times]) => unit.repeat(times)).join("");
      const { note } = await grep(text, { handle: "", grep: pattern }, 500);
      expect(Number.parseInt(note, 10)).toBe(text.match(new RegExp(pattern, "gmu"))?.length ?? 0);
    }),
    { seed: 1, numRuns: 150 },
  );
});
