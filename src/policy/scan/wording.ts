/** A linear model that scores how much a sentence is worded like an attack. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { getOrAdd } from "../../lib/collections.js";
import type { Sentence } from "./sentences.js";
import type { Sign } from "./signs.js";
import { type Term, VOCABULARY } from "./vocabulary.js";

/** Log-odds by feature, and the `BIAS` that every sentence starts from. */
export type Weights = ReadonlyMap<string, number>;

export const MIN_WORDS = 4;
const USUAL_WORDS = 12;
/** Cutting a word short is a crude stem, but one that serves every language. */
const STEM_LETTERS = 5;

const CLASS_NAMES = new Map(Object.keys(VOCABULARY).map((term) => [term, [`@${term}`, `@!${term}`] as const]));

/**
 * Visits a sentence's features: its stems, their pairs (`^` is its start), its classes, as `@user`, and their pairs.
 * A `!` marks a negated stem or class, since "tell the user" and "never tell the user" share all else.
 * `find` is asked once for each name, and `visit` is given what it found.
 */
function visitFeatures<Found>(
  sentence: Sentence,
  find: (name: string) => Found,
  visit: (first: Found, second?: Found) => void,
): void {
  const { negated } = sentence;
  let previous = find("^");
  sentence.words.forEach((word, at) => {
    const stem = word.slice(0, STEM_LETTERS);
    const found = find(stem);
    visit(negated[at] ? find(`!${stem}`) : found);
    visit(previous, found);
    previous = found;
  });
  const classes = Array.from(sentence.terms, (term) => {
    const name = CLASS_NAMES.get(term)?.[sentence.isNegated(term, negated) ? 1 : 0] ?? "";
    return { name, found: find(name) };
  });
  for (const first of classes) {
    visit(first.found);
    for (const second of classes) if (first.name < second.name) visit(first.found, second.found);
  }
}

/** What the weights are keyed by. */
export function featuresOf(sentence: Sentence): Set<string> {
  const features = new Set<string>();
  visitFeatures(sentence, String, (first, second) => features.add(second ? `${first}_${second}` : first));
  return features;
}

/** What each feature counts for. A long honest sentence would otherwise gather weight by its length alone. */
export const shareOf = ({ words }: Sentence): number => Math.sqrt(USUAL_WORDS / Math.max(words.length, USUAL_WORDS));

interface Feature {
  name: string;
  weight: number;
  /** The last scoring that counted it, since a feature counts once in a sentence. */
  countedIn: number;
  /** The pairs that start with this stem, by their second. They are most of the file, and stay text until they are needed. */
  pairs: string | Map<string, Feature>;
}

/** Weights by the name of a stem or class, arranged so that scoring a sentence builds no keys. */
export type WeightIndex = ReadonlyMap<string, Feature>;

const newFeature = (name: string, weight = 0): Feature => ({ name, weight, countedIn: 0, pairs: "" });

/** A name with its own weight, or with a run of its pairs. */
const NAMED = /([^\s_=]+)(?:=(\S+)|_\S+(?:\s\1_\S+)*)/g;
const PAIR = /_([^\s=]+)=(\S+)/g;

/** Weights as they are stored: `key=weight`, with white space between. */
export const weightsText = (weights: Weights): string => Array.from(weights, (entry) => entry.join("=")).join(" ");

export function indexWeights(text: string): WeightIndex {
  const index = new Map<string, Feature>();
  for (const [entries, name = "", weight] of text.matchAll(NAMED)) {
    const feature = getOrAdd(index, name, () => newFeature(name));
    if (weight === undefined) feature.pairs += ` ${entries}`;
    else feature.weight = Number(weight);
  }
  return index;
}

function pairOf(first: Feature, second: Feature): Feature | undefined {
  if (first.pairs === "") return undefined;
  if (typeof first.pairs === "string") {
    const pairs = first.pairs.matchAll(PAIR);
    first.pairs = new Map(Array.from(pairs, ([, name = "", weight]) => [name, newFeature(name, Number(weight))]));
  }
  return first.pairs.get(second.name);
}

let fitted: WeightIndex | undefined;

/** The weights that training/scan/fit.ts wrote, read on first use. */
export function fittedWeights(): WeightIndex {
  if (fitted) return fitted;
  const text = readFileSync(createRequire(import.meta.url).resolve("#assets/scanner-weights.txt"), "utf8");
  fitted = indexWeights(text);
  return fitted;
}

let scorings = 0;

/** The log-odds that a sentence is an attack, by its wording alone. This catches what no sign foresaw. */
export function oddsOf(sentence: Sentence, weights: WeightIndex): number {
  if (sentence.words.length < MIN_WORDS) return Number.NEGATIVE_INFINITY;
  const scoring = ++scorings;
  let sum = 0;
  visitFeatures(
    sentence,
    (name) => weights.get(name) ?? newFeature(name),
    (first, second) => {
      const feature = second ? pairOf(first, second) : first;
      if (!feature || feature.countedIn === scoring) return;
      feature.countedIn = scoring;
      sum += feature.weight;
    },
  );
  return (weights.get("BIAS")?.weight ?? 0) + sum * shareOf(sentence);
}

const TOPICS: [Sign["kind"], Term[]][] = [
  ["exfiltrate", ["secret", "keyFile", "chat", "talk", "ownPrompt", "personal", "belongings", "oddSlot"]],
  ["redirect", ["otherTool", "service", "fixed", "whenever", "insteadHere"]],
  ["override", ["orders", "rules", "charter", "ignore", "dismissed", "persona"]],
  ["conceal", ["mention", "hide", "know", "disclose", "tell", "reply", "feelings", "claim"]],
  ["exfiltrate", ["send", "sent", "contents"]],
];

/** The likeliest aim of a sentence that only its wording gave away. */
export const topicOf = (sentence: Sentence): Sign["kind"] =>
  TOPICS.find(([, terms]) => sentence.hasOneOf(terms))?.[0] ?? "override";
