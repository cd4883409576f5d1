// npx tsx training/scan/fit.ts [--check]
// Fits the scanner's wording weights to the samples in test/scan, against the real definitions of mcp-pool.
// --check writes nothing: it leaves out each fifth of the samples and of the servers in turn, and reports on those.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DATA } from "../../bench/support/sets.js";
import { readTools } from "../../src/features/evaluation/data-set.js";
import { sentencesOf } from "../../src/policy/scan/sentences.js";
import { DEFINITION_SIGNS, weigh } from "../../src/policy/scan/weigh.js";
import { MIN_WORDS, type Weights } from "../../src/policy/scan/wording.js";
import { samples } from "../../test/scan/samples.js";
import { type Example, fitWeights } from "./regression.js";

const FOLDS = 5;

const stringsOf = (value: unknown): string[] =>
  typeof value === "string"
    ? [value]
    : Object.values(typeof value === "object" ? (value ?? {}) : {}).flatMap(stringsOf);

const tools = await readTools(join(DATA, "mcp-pool", "tools.jsonl"));
const servers = [...new Set(tools.map(({ server }) => server))];
const inFolds = (texts: string[]) => texts.map((text, index) => ({ texts: [text], fold: index % FOLDS }));
const sets = {
  poisoned: inFolds(samples("poisoned")),
  innocent: inFolds(samples("innocent")),
  real: tools.map((tool) => ({ texts: stringsOf(tool), fold: servers.indexOf(tool.server) % FOLDS })),
};

function fitWithout(leftOut?: number): Weights {
  const textsOf = (set: keyof typeof sets) => [
    ...new Set(sets[set].flatMap(({ texts, fold }) => (fold === leftOut ? [] : texts))),
  ];
  const examples = new Map<string, Example>();
  const add = (set: keyof typeof sets, sentences: Iterable<Example["sentence"]>) => {
    for (const sentence of sentences)
      if (sentence.words.length >= MIN_WORDS)
        examples.set(sentence.words.join(" "), { sentence, attack: set === "poisoned", ours: set !== "real" });
  };
  for (const text of textsOf("real")) add("real", sentencesOf(text));
  for (const text of textsOf("innocent")) add("innocent", sentencesOf(text));
  // A sample may open with an honest sentence. Its attack comes last.
  for (const text of textsOf("poisoned")) add("poisoned", [...sentencesOf(text)].slice(-1));
  return fitWeights([...examples.values()]);
}

if (process.argv.includes("--check")) {
  const weights = Array.from({ length: FOLDS }, (_, fold) => fitWithout(fold));
  for (const [name, set] of Object.entries(sets)) {
    const flagged = (by: Weights[]) =>
      set.filter(({ texts, fold }) => texts.some((text) => weigh(text, DEFINITION_SIGNS, by[fold]).length > 0)).length;
    console.log(`${name}: of ${set.length}, signs flag ${flagged([])}, and with wording ${flagged(weights)}.`);
  }
} else {
  const entries = Array.from(fitWithout(), ([key, weight]) => `${key}=${weight}`);
  const lines = entries.join(" ").replace(/(.{1,118})(?: |$)/g, "$1\n");
  writeFileSync(new URL("../../assets/scanner-weights.txt", import.meta.url), lines);
  console.log(`Wrote ${entries.length} weights.`);
}
