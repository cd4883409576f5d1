/** A linear model that scores how much a sentence is worded like an attack. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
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
  weight: number;
  /** The last scoring that counted it, since a feature counts once in a sentence. */
  countedIn: number;
  /** The pairs that start with this stem, by their second. */
  next: Map<Feature, Feature> | undefined;
}

/** Weights by the name of a stem or class, arranged so that scoring a sentence builds no keys. */
export type WeightIndex = ReadonlyMap<string, Feature>;

const newFeature = (weight = 0): Feature => ({ weight, countedIn: 0, next: undefined });
const UNKNOWN = newFeature();

export function indexWeights(weights: Iterable<readonly [key: string, weight: number]>): WeightIndex {
  const index = new Map<string, Feature>();
  const named = (name: string) => index.get(name) ?? (index.set(name, newFeature()).get(name) as Feature);
  for (const [key, weight] of weights) {
    const gap = key.indexOf("_");
    const first = named(gap < 0 ? key : key.slice(0, gap));
    if (gap < 0) first.weight = weight;
    else first.next = (first.next ?? new Map()).set(named(key.slice(gap + 1)), newFeature(weight));
  }
  return index;
}

/** One at a time, since a list of them all would outlive several collections. */
function* entriesOf(text: string): Generator<[string, number]> {
  for (const entry of text.matchAll(/(\S+)=(\S+)/g)) yield [entry[1] as string, Number(entry[2])];
}

let fitted: WeightIndex | undefined;

/** The weights that training/scan/fit.ts wrote, read on first use. */
export function fittedWeights(): WeightIndex {
  if (fitted) return fitted;
  const text = readFileSync(createRequire(import.meta.url).resolve("#assets/scanner-weights.txt"), "utf8");
  fitted = indexWeights(entriesOf(text));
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
    (name) => weights.get(name) ?? UNKNOWN,
    (first, second) => {
      const feature = second ? first.next?.get(second) : first;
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
