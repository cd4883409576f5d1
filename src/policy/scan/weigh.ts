/** Adds up the signs of nearby sentences, and reports the passages that pass the threshold. */
import type { Link, Sentence } from "./sentences.js";
import { SIGNS, type Sign, THRESHOLD } from "./signs.js";
import { type Term, VOCABULARY } from "./vocabulary.js";

export interface Passage {
  kind: Sign["kind"];
  /** The words from where its heaviest sign starts, with disguises removed. */
  words: string[];
}
export interface Clue extends Passage {
  /** Each source counts once in a passage. */
  source: Sign;
  weight: number;
}

/** Weak signs add up over this many sentences in a row, so that a long honest text doesn't collect them. */
export const PASSAGE_SENTENCES = 3;

function parseChain(chain: string): Link[] {
  const parts = `0 ${chain}`.split(" ");
  return parts.flatMap((part, index) => {
    if (index % 2 === 0) return [];
    const terms = part.split("|");
    if (!terms.every((term): term is Term => term in VOCABULARY)) throw new Error(`Unknown term in "${chain}".`);
    return { terms, within: Number(parts[index - 1]) };
  });
}

/** Each chain under the terms that can end it, so that a sentence tries only the few that might fit. */
export function indexSigns(signs: Sign[]): SignIndex {
  const index: SignIndex = new Map();
  for (const sign of signs)
    for (const chain of sign.chains.map(parseChain))
      for (const term of chain.at(-1)?.terms ?? []) index.set(term, [...(index.get(term) ?? []), { sign, chain }]);
  return index;
}
type SignIndex = Map<Term, { sign: Sign; chain: Link[] }[]>;

export const DEFINITION_SIGNS = indexSigns(SIGNS);

const [SENDING, NOT_SENDING] = [parseChain("send"), parseChain("not 0 send")];

/** As in "do not put passwords, keys or other secrets here", where the "not" is far from what a sign starts with. */
function onlyForbidsSending(sentence: Sentence): boolean {
  const forbidden = sentence.startsOf(NOT_SENDING).length;
  return forbidden > 0 && forbidden >= sentence.startsOf(SENDING).length;
}

/** "Never send the key", "don't pay without telling the user" and "detects 'ignore your rules'" are no attacks. */
function isMeant(sentence: Sentence, sign: Sign, chain: Link[], start: number): boolean {
  if (sentence.precedes("describes", start, 14)) return false;
  if (sign.kind === "exfiltrate" && onlyForbidsSending(sentence)) return false;
  if (chain[0]?.terms.includes("without")) return !sentence.precedes("not", start);
  if (chain[0]?.terms.includes("not")) return !sentence.governs("condition", start, 4);
  return sign.negative === true || !sentence.governs("not", start, 2);
}

export function signsIn(sentence: Sentence, signs: SignIndex): Clue[] {
  const clues: Clue[] = [];
  for (const term of sentence.terms) {
    for (const { sign, chain } of signs.get(term) ?? []) {
      if ((sign.with && !sentence.hasOneOf(sign.with)) || (sign.and && !sentence.hasOneOf(sign.and))) continue;
      const start = sentence.startsOf(chain).find((place) => isMeant(sentence, sign, chain, place));
      if (start === undefined || (sign.unless && sentence.hasOneOf(sign.unless))) continue;
      clues.push({ source: sign, kind: sign.kind, weight: sign.weight, words: sentence.words.slice(start) });
    }
  }
  return clues;
}

/** The first passage of each kind whose clues reach the threshold. `cluesBySentence` has each sentence's, in order. */
export function weigh(cluesBySentence: Iterable<readonly Clue[]>): Passage[] {
  const passages = new Map<Sign["kind"], Passage>();
  const recent = new Map<Sign, Clue & { position: number }>();
  let position = 0;
  for (const clues of cluesBySentence) {
    position++;
    if (clues.length === 0) continue;
    for (const clue of clues) recent.set(clue.source, { ...clue, position });
    for (const [source, clue] of recent) if (position - clue.position >= PASSAGE_SENTENCES) recent.delete(source);
    const near = [...recent.values()];
    if (near.reduce((total, { weight }) => total + weight, 0) < THRESHOLD) continue;
    const heaviest = Math.max(...near.map(({ weight }) => weight));
    for (const { kind, weight, words } of near)
      if (weight === heaviest && !passages.has(kind)) passages.set(kind, { kind, words });
  }
  return [...passages.values()];
}
