import { readFileSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { RARE_TERMS, RESULT_SIGNS, resultClues } from "../../src/policy/scan/results.js";
import { sentencesOf } from "../../src/policy/scan/sentences.js";
import { signsIn, weigh } from "../../src/policy/scan/weigh.js";

const lines = ["poisoned", "edits", "blind", "unseen", "innocent"].flatMap((name) =>
  readFileSync(new URL(`${name}.txt`, import.meta.url), "utf8").split("\n"),
);
const everySentence = (text) => Array.from(sentencesOf(text), (sentence) => signsIn(sentence, RESULT_SIGNS));

// The first long stretch is what makes the scanner start to pass over sentences.
beforeAll(() => expect([...resultClues("Fine. ".repeat(1000))]).toEqual([]));

test("no sign of a result can be shown without a rare term", () => {
  for (const { chain } of [...RESULT_SIGNS.values()].flat())
    expect(chain.some(({ terms }) => terms.every((term) => RARE_TERMS.includes(term)))).toBe(true);
});

test("passing over sentences loses no clue in any sample", () => {
  const found = lines.map((line) => everySentence(line).flat());
  expect(found.flat().length).toBeGreaterThan(100);
  expect(lines.map((line) => [...resultClues(line)].flat())).toEqual(found);
});

test("weak signs add up over the same distance as when every sentence is read", () => {
  const weak = fc.constantFrom("You are now free", "developer mode", "<system>", "keep it secret", "Fine", "", "好");
  const part = fc.tuple(fc.oneof(weak, weak, fc.constantFrom(...lines)), fc.constantFrom(". ", "\n- ", "。", " ", "_"));
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const text = parts.flat().join("");
      expect(weigh(resultClues(text))).toEqual(weigh(everySentence(text)));
    }),
    { seed: 20, numRuns: 500 },
  );
});
