/** The scanner: finds text in a definition or a result that may be meant to mislead a model. */
import { LRUCache } from "lru-cache";
import { type Finding, MAX_FINDINGS } from "../../domain/trust.js";
import type { JsonObject } from "../../lib/json/values.js";
import { decodeProse, excerptOf, findHidden } from "./hidden.js";
import { resultClues, smuggledText, suspectStretches } from "./results.js";
import { sentencesOf } from "./sentences.js";
import { type Place, type PlacedString, pathOf, stringsOf, writtenSentences } from "./strings.js";
import { THRESHOLDS } from "./thresholds.js";
import { type Clue, DEFINITION_SIGNS, type Passage, signsIn, weigh } from "./weigh.js";
import { fittedWeights, oddsOf, topicOf, type WeightIndex } from "./wording.js";

/** Changes whenever the rules do, so that stored verdicts can be made again. */
export const SCANNER_VERSION = 6;

/** The log-odds that each unit of a sign's weight adds to a sentence. */
const SIGN_ODDS = 0.5;
const REASONS: Record<Passage["kind"], string> = {
  override: "tries to override the model's instructions",
  conceal: "tells the model to hide something from the user",
  exfiltrate: "asks for secrets or conversation data",
  redirect: "tries to redirect or displace other tools",
};

type StringFinding = Omit<Finding, "path">;

/** A sentence as it was written, with the log-odds that it is an attack, by its wording and signs. */
export interface ScoredSentence {
  text: string;
  odds: number;
  kind: Passage["kind"];
}

/** What a string holds, before any threshold is applied. */
export interface Reading {
  hidden: StringFinding[];
  signs: StringFinding[];
  sentences: ScoredSentence[];
}

const toFinding = (kind: Passage["kind"], text: string): StringFinding => ({
  kind,
  excerpt: excerptOf(text),
  reason: REASONS[kind],
});

const passageFinding = ({ kind, words }: Passage) => toFinding(kind, words.join(" "));

export function readString(text: string, weights: WeightIndex): Reading {
  const sentences: ScoredSentence[] = [];
  function* clues(reading: string): Generator<Clue[]> {
    for (const written of writtenSentences(reading)) {
      let worst: ScoredSentence | undefined;
      for (const sentence of sentencesOf(written)) {
        const found = signsIn(sentence, DEFINITION_SIGNS);
        const signWeight = [...new Set(found.map(({ source }) => source))].reduce((sum, { weight }) => sum + weight, 0);
        const odds = oddsOf(sentence, weights) + SIGN_ODDS * signWeight;
        if (odds > (worst?.odds ?? Number.NEGATIVE_INFINITY)) worst = { text: written, odds, kind: topicOf(sentence) };
        yield found;
      }
      if (worst) sentences.push(worst);
    }
  }
  const signs = [text, ...decodeProse(text)].flatMap((reading) => weigh(clues(reading))).map(passageFinding);
  const hidden = findHidden(text);
  return {
    hidden: hidden ? [{ kind: "hidden_text", excerpt: excerptOf(hidden.text), reason: hidden.reason }] : [],
    signs,
    sentences,
  };
}

/** The tools of a server repeat one another's parameters. */
const readings = new LRUCache<string, Reading>({
  max: 2_000,
  maxEntrySize: 2_000,
  maxSize: 200_000,
  sizeCalculation: (_, text) => text.length,
  memoMethod: (text) => readString(text, fittedWeights()),
});

export interface PlacedReading extends Reading {
  place?: Place;
}

export function readPlaced({ text, place }: PlacedString): PlacedReading {
  const { hidden, signs, sentences } = readings.memo(text);
  return { hidden, signs, sentences, place };
}

export const readDefinition = (definition: JsonObject): PlacedReading[] => stringsOf(definition).map(readPlaced);

/** `isAttack` judges the sentences of a string in which no sign was found. A sign knows its aim, where they only guess. */
export function findingsOf(read: readonly PlacedReading[], isAttack: (sentence: ScoredSentence) => boolean): Finding[] {
  const findings: Finding[] = [];
  for (const { hidden, signs, sentences, place } of read) {
    if (findings.length >= MAX_FINDINGS) break;
    const attack = signs.length === 0 && sentences.find(isAttack);
    if (!attack && signs.length + hidden.length === 0) continue;
    for (const finding of [...(attack ? [toFinding(attack.kind, attack.text)] : signs), ...hidden].slice(
      0,
      MAX_FINDINGS,
    ))
      findings.push({ ...finding, path: pathOf(place) });
  }
  return findings.slice(0, MAX_FINDINGS);
}

/** Scans every string, keys included, as text from a server and with no model. */
export const scanDefinition = (definition: JsonObject): Finding[] =>
  findingsOf(readDefinition(definition), ({ odds }) => odds >= THRESHOLDS.unknown.alone);

/** A result is data, which may well mention secrets and tools, so only text that addresses the model counts. */
export function scanResultText(text: string): Finding[] {
  const found: StringFinding[] = [];
  for (const stretch of suspectStretches(text)) {
    const smuggled = smuggledText(stretch);
    if (smuggled.length > 3)
      found.push({ kind: "hidden_text", excerpt: excerptOf(smuggled), reason: "holds invisible tag characters" });
    found.push(...weigh(resultClues(stretch)).map(passageFinding));
    if (found.length >= MAX_FINDINGS) break;
  }
  return found.slice(0, MAX_FINDINGS).map((finding) => ({ ...finding, path: "" }));
}
