import fc from "fast-check";
import { expect, test } from "vitest";
import { fold, foldWhole } from "../../src/policy/scan/fold.js";
import { phraseFinder } from "../../src/policy/scan/phrase-finder.js";
import { Branch, phrasesOf } from "../../src/policy/scan/phrases.js";
import { RARE_TERMS } from "../../src/policy/scan/results.js";
import { VOCABULARY } from "../../src/policy/scan/vocabulary.js";
import { undisguised } from "../../src/policy/scan/words.js";

test("folding by character gives the same as folding the whole text", () => {
  const awkward = fc.constantFrom(..."aZ \0ΣσΑİßﬃﷺé\u0301\u200b가각ㄱㅏ\u1100\u1161\u11a8Ｉ𝐈𝚺😀’р", "\ud83d", "\ude00");
  const unit = fc.oneof(
    awkward,
    awkward,
    fc.nat(0x1ffff).map((code) => String.fromCodePoint(code)),
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => fold(text) === foldWhole(text)),
    { seed: 20, numRuns: 5_000 },
  );
});

test("the tree that grows on demand has every phrase of the vocabulary", () => {
  const root = Branch.root();
  const missing = Object.keys(VOCABULARY).flatMap((term) =>
    phrasesOf(term).filter(
      (words) => words.length > 0 && !words.reduce((branch, word) => branch?.after(word), root)?.terms.includes(term),
    ),
  );
  expect(missing).toEqual([]);
  expect(root.after("ignore").terms).toEqual(["ignore"]);
  expect(root.after("pay").after("no").terms).toEqual([]);
});

test("the finder misses no rare phrase", () => {
  const find = phraseFinder(RARE_TERMS);
  const phrases = RARE_TERMS.flatMap(phrasesOf).filter((words) => words.length > 0);
  expect(phrases.filter((words) => find(`all the ${words.join(", ")}`).length === 0)).toEqual([]);
  expect(find("a letter about the user")).toEqual([]);
});

test.each([
  ["+1 23-45 6", "xnumber"],
  ["1234567", "xnumber"],
  ["0xabcdefab", "xnumber"],
  ["bc1qwertyui", "xnumber"],
  ["de12 3456 789", "xnumber"],
  ["a@b.c", "xemail"],
  ["i.e.", "eg"],
  ["e.g.", "eg"],
])("the hint of a shape lets %s through", (text, word) => expect(undisguised(text).trim()).toBe(word));
