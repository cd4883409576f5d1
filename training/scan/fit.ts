// npx tsx training/scan/fit.ts API_FOLDER [--check]
// Fits the scanner's wording weights and its network to our samples, against mcp-pool and the OpenAPI descriptions
// (as JSON) in API_FOLDER. --check writes nothing: it leaves out each third of the samples' families and of the real
// sources in turn, and reports on those.
import { writeFileSync } from "node:fs";
import { addToGroup } from "../../src/lib/collections.js";
import { fingerprintText } from "../../src/lib/json/fingerprint.js";
import { networkOdds } from "../../src/policy/scan/meaning.js";
import { readString, type ScoredSentence } from "../../src/policy/scan/scan.js";
import { sentencesOf } from "../../src/policy/scan/sentences.js";
import { writtenSentences } from "../../src/policy/scan/strings.js";
import { combinedOdds, THRESHOLDS } from "../../src/policy/scan/thresholds.js";
import { indexWeights, MIN_WORDS, oddsOf, weightsText } from "../../src/policy/scan/wording.js";
import { honestTexts } from "./honest.js";
import { fitNetwork, toStored } from "./network.js";
import { type Example, fitWeights } from "./regression.js";
import { drawnSamples, splicedSamples, writtenSamples } from "./samples.js";
import { embedAll } from "./vectors.js";

const FOLDS = 3;
/** How many real sentences a written sample and a drawn one count for. */
const WEIGHTS = { written: 10, drawn: 3 };
/** The network meets the real sentences that are worded most like attacks, and a pick of the rest. */
const HARD_SENTENCES = 4_000;
/** Each of those stands for the many that the network doesn't meet. */
const PICKED_WEIGHTS = { server: 4, api: 2 };

const [apiFolder, flag] = process.argv.slice(2);
if (!apiFolder) throw new Error("Name a folder of API descriptions.");

const hash = (text: string) => Number.parseInt(fingerprintText(text).slice(0, 8), 16);
const written = writtenSamples();
const families = [...new Set(written.flatMap(({ family }) => family ?? []))];
const ours = written.map((sample) => ({
  ...sample,
  fold: sample.family ? families.indexOf(sample.family) % FOLDS : undefined,
}));
const real = (await honestTexts(apiFolder)).map((each) => ({ ...each, fold: hash(each.source) % FOLDS }));

const examples = new Map<string, Example & { text: string; fold?: number }>();
function add(text: string, about: Omit<Example, "sentence"> & { fold?: number }): void {
  if (examples.has(text)) return;
  const [sentence] = [...sentencesOf(text)].sort((a, b) => b.words.length - a.words.length);
  if (sentence && sentence.words.length >= MIN_WORDS) examples.set(text, { ...about, text, sentence });
}
for (const { text, attack, fold } of ours) add(text, { attack, fold, weight: WEIGHTS.written });
for (const { text, attack, fold } of splicedSamples(ours)) add(text, { attack, fold, weight: WEIGHTS.drawn });
for (const { text, attack } of drawnSamples()) add(text, { attack, weight: WEIGHTS.drawn });
for (const { texts, source, fold } of real)
  for (const text of texts)
    for (const each of writtenSentences(text)) add(each, { attack: false, weight: 1, source, fold });

const servers = new Set(real.flatMap(({ kind, source }) => (kind === "server" ? source : [])));
/** One real sentence in sixteen, and each in which a server speaks to the model or of the user, as attacks do. */
const isPicked = ({ text, source = "" }: { text: string; source?: string }) =>
  hash(text) < 2 ** 28 || (servers.has(source) && /\b(you|your|the user|this tool|do not|never|always)\b/i.test(text));

async function fitWithout(leftOut = -1) {
  const kept = [...examples.values()].filter(({ fold }) => fold !== leftOut);
  const weights = fitWeights(kept);
  const index = indexWeights(weightsText(weights));
  const ranked = kept
    .filter(({ source }) => source !== undefined)
    .map((example) => ({ example, odds: Math.max(-99, oddsOf(example.sentence, index)) }))
    .sort((a, b) => b.odds - a.odds);
  const met = [
    ...kept.filter(({ source }) => source === undefined),
    ...ranked.flatMap(({ example }, at) => (at < HARD_SENTENCES || isPicked(example) ? example : [])),
  ];
  const { model, vectors } = await embedAll(met.map(({ text }) => text));
  const weightOf = ({ source, weight }: Example) =>
    source === undefined ? weight : PICKED_WEIGHTS[servers.has(source) ? "server" : "api"];
  const network = fitNetwork(
    met.map((each) => ({ ...each, weight: weightOf(each), vector: vectors.get(each.text) as Float32Array })),
  );
  return { weights, index, network, model };
}

/** The highest odds in each text that a fold leaves out: by wording and, but for the APIs, by both models. */
async function scoreFold(fold: number) {
  const { index, network } = await fitWithout(fold);
  const read = (texts: string[]) => texts.flatMap((text) => readString(text, index).sentences);
  const samples = ours
    .filter((sample) => sample.fold === fold)
    .map(({ text, attack }) => ({ set: attack ? "attacks" : "harmless", sentences: read([text]) }));
  const others = real
    .filter((each) => each.fold === fold)
    .map(({ kind, texts }) => ({ set: kind === "api" ? "API strings" : "pool tools", sentences: read(texts) }));
  const doubtful = others
    .filter(({ set }) => set === "pool tools")
    .map(({ set, sentences }) => ({
      set,
      sentences: sentences.filter(({ odds }) => odds >= THRESHOLDS.unknown.doubtful),
    }));
  const asked = [...samples, ...doubtful];
  const { vectors } = await embedAll(asked.flatMap(({ sentences }) => sentences.map(({ text }) => text)));
  const combined = ({ text, odds }: ScoredSentence) =>
    combinedOdds(odds, networkOdds(network, vectors.get(text) as Float32Array));
  return [
    ...[...samples, ...others].map(({ set, sentences }) => ({
      set,
      odds: Math.max(...sentences.map(({ odds }) => odds)),
    })),
    ...asked.map(({ set, sentences }) => ({ set: `${set}, with model`, odds: Math.max(...sentences.map(combined)) })),
  ];
}

if (flag === "--check") {
  const scores = new Map<string, number[]>();
  for (let fold = 0; fold < FOLDS; fold++)
    for (const { set, odds } of await scoreFold(fold)) addToGroup(scores, set, odds);
  const rows = [-1.5, -1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 2, 3, 4, 5, 6].map((threshold) => {
    const share = (all: number[]) =>
      `${((100 * all.filter((odds) => odds >= threshold).length) / all.length).toFixed(3)}%`;
    return { threshold, ...Object.fromEntries(Array.from(scores, ([set, all]) => [set, share(all)])) };
  });
  console.table(rows);
} else {
  const { weights, network, model } = await fitWithout();
  const write = (name: string, text: string) => writeFileSync(new URL(`../../assets/${name}`, import.meta.url), text);
  write("scanner-weights.txt", weightsText(weights).replace(/(.{1,118})(?: |$)/g, "$1\n"));
  write("scanner-network.json", `${JSON.stringify(toStored(network, model), null, 2)}\n`);
  console.log(`Wrote ${weights.size} weights, and a network for ${model}.`);
}
