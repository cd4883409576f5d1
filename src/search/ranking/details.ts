/** The second pass of scoring: a closer look at the name, word order and arguments of the best few dozen tools. */
import type { Tool } from "../../domain/tool.js";
import type { KeywordScorer, WeightedTerms } from "../keyword/bm25.js";
import {
  ARGUMENT_NAMES_FIELD,
  DESCRIPTION_FIELD,
  FIELD_BITS,
  FIELD_MASK,
  FIELDS,
  NAME_FIELD,
  SERVER_FIELD,
} from "../keyword/postings.js";
import type { ToolIndex } from "../keyword/tool-index.js";
import { latinWords, toTerms } from "../text/terms.js";
import { actionGroup } from "../text/thesaurus.js";
import { WEIGHTS } from "./fusion.js";
import type { QueryTerms } from "./query-terms.js";
import type { Feature } from "./types.js";

/** How each kind of data looks in a query, and what the arguments that take it are called. */
const DATA_KINDS = (
  [
    [/:\/\/|\bwww\./i, "url uri link"],
    [/\w@[\w-]+\.\w/, "email recipient cc"],
    [/(?:^|\s)(?:[~.]?\/|[a-z]:\\)\w|(?:^|\s)[\w-]+\.(?!com|org|net|io)[a-z]{2,4}\b/i, "path file filename filepath"],
    [/\d{4}-\d\d|\b(?:tomorrow|(?:to|yester|mon|tues|wednes|thurs|fri|satur|sun)day)\b|\d ?[ap]m\b/i, "date time"],
  ] as const
).map(([pattern, names]) => ({ pattern, terms: toTerms(names) }));

/** For each kind of data in a text, the terms of an argument's name that would show a place for it. */
function dataKindTerms(text: string): string[][] {
  return DATA_KINDS.filter(({ pattern }) => pattern.test(text)).map(({ terms }) => terms);
}

const READING_ACTIONS = ["get", "list"].map(actionGroup);
/** Keeps the share of reading among the likely actions near a half when none is likely. */
const ACTION_PRIOR = 0.1;
/** Word order is read only where a description says what the tool does, at its start. */
const OPENING_TERMS = 60;
const SIEVE_SIZE = 1024;

/** How one tool matches one text. Each figure is from 0 to 1, except the counts and `effect`. */
export interface Details {
  /** The share of the name, less the server's, that the text has: as terms, letter for letter, and as synonyms. */
  nameTerms: number;
  nameWords: number;
  nameSynonyms: number;
  /** The share of the text's terms, by rarity, that the tool has anywhere. */
  coverage: number;
  /** The root of the count of neighbouring terms that are neighbours in the tool too. */
  namePhrases: number;
  descriptionPhrases: number;
  /** How likely it is that the text asks for the kind of operation that the name's verb is. */
  verb: number;
  /** Above 0 if the text and the tool agree on reading or changing things, and below if they don't. */
  effect: number;
  /** The count of the kinds of data in the text for which the tool has an argument. */
  schema: number;
  /** How much its description says, up to a few sentences. A terse one is close to many texts by chance. */
  described: number;
}

interface Name {
  words: { word: string; term: string }[];
  action: number | undefined;
}

const names = new WeakMap<Tool, Name>();

function analyseName(tool: Tool): Name {
  let name = names.get(tool);
  if (!name) {
    const ofServer = new Set(toTerms(tool.server));
    const all = [...new Set(latinWords(tool.name))].flatMap((word) => toTerms(word).map((term) => ({ word, term })));
    const own = all.filter(({ term }) => !ofServer.has(term));
    const verbs = [...all.map(({ term }) => term), ...toTerms(tool.description.slice(0, 20)).slice(0, 1)];
    name = { words: own.length > 0 ? own : all, action: verbs.map(actionGroup).find((action) => action !== undefined) };
    names.set(tool, name);
  }
  return name;
}

const addNew = (items: number[], item: number) => !items.includes(item) && items.push(item) > 0;

function likelyActions(likely: WeightedTerms): { chances: Map<number | undefined, number>; reads: number } {
  const chances = new Map<number | undefined, number>();
  let [reading, all] = [ACTION_PRIOR, 2 * ACTION_PRIOR];
  for (const [term, probability] of likely) {
    const action = actionGroup(term);
    if (action === undefined) continue;
    chances.set(action, Math.min(1, (chances.get(action) ?? 0) + probability));
    all += probability;
    if (READING_ACTIONS.includes(action)) reading += probability;
  }
  return { chances, reads: reading / all };
}

export function createDetailer(
  { tools, postings }: ToolIndex,
  keywords: KeywordScorer,
  { text, sequence, stated, synonyms }: QueryTerms,
  likely: WeightedTerms,
): (position: number) => Details {
  const termId = (term: string) => postings.termIds.get(term) ?? -1;
  const pairKey = (first: number, second: number) => first * 2 ** 26 + second;
  const known = [...stated.keys()].filter((term) => keywords.knows(term));
  const rarities = new Map(known.map((term) => [termId(term), keywords.rarityOf(term)]));
  const totalRarity = [...rarities.values()].reduce((total, rarity) => total + rarity, 0);
  // Nearly all of a tool's terms are absent from the text, and this bitmap rules them out faster than the map can.
  const mayBeStated = new Uint8Array(SIEVE_SIZE);
  for (const id of rarities.keys()) mayBeStated[id % SIEVE_SIZE] = 1;
  const pairs = new Set(sequence.slice(1).map((term, at) => pairKey(termId(sequence[at] as string), termId(term))));
  const words = new Set(latinWords(text));
  const dataKinds = dataKindTerms(text).map((terms) =>
    terms.map((term) => (termId(term) << FIELD_BITS) | ARGUMENT_NAMES_FIELD),
  );
  const { chances, reads } = likelyActions(likely);

  return (position) => {
    const tool = tools[position] as Tool;
    const document = postings.documents[position] as Uint32Array;
    const covered: number[] = [];
    const inName: number[] = [];
    const inDescription: number[] = [];
    let rarity = 0;
    for (let at = 0; at < document.length; at++) {
      const id = (document[at] ?? 0) >>> FIELD_BITS;
      const own = mayBeStated[id % SIEVE_SIZE] ? rarities.get(id) : undefined;
      if (own === undefined) continue;
      if (addNew(covered, id)) rarity += own;
      const field = (document[at] ?? 0) & FIELD_MASK;
      const next = document[at + 1] ?? SERVER_FIELD;
      if (at >= OPENING_TERMS || (next & FIELD_MASK) !== field) continue;
      const pair = pairKey(id, next >>> FIELD_BITS);
      if (field === NAME_FIELD && pairs.has(pair)) addNew(inName, pair);
      if (field === DESCRIPTION_FIELD && pairs.has(pair)) addNew(inDescription, pair);
    }

    const descriptionLength = postings.lengths[position * FIELDS.length + DESCRIPTION_FIELD] ?? 0;
    const name = analyseName(tool);
    const shareOfName = (isSaid: (part: Name["words"][number]) => boolean) =>
      name.words.filter(isSaid).length / (name.words.length || 1);
    return {
      nameTerms: shareOfName(({ term }) => stated.has(term)) ** 2,
      nameWords: shareOfName(({ word }) => words.has(word)),
      nameSynonyms: shareOfName(({ term }) => synonyms.has(term)),
      coverage: rarity / (totalRarity || 1),
      namePhrases: Math.sqrt(inName.length),
      descriptionPhrases: Math.sqrt(inDescription.length),
      verb: chances.get(name.action) ?? 0,
      effect: tool.safety === "read" ? reads - 0.5 : 0.5 - reads,
      schema: dataKinds.filter((places) => places.some((place) => document.includes(place))).length,
      described: Math.log1p(Math.min(descriptionLength, OPENING_TERMS)) / Math.log1p(OPENING_TERMS),
    };
  };
}

/** What the details add to a fused score, by the feature that each belongs to. */
export const DETAIL_FEATURES: readonly { feature: Feature; weigh(details: Details): number }[] = [
  {
    feature: "name",
    weigh: (d) =>
      WEIGHTS.nameTerms * d.nameTerms + WEIGHTS.nameWords * d.nameWords + WEIGHTS.nameSynonyms * d.nameSynonyms,
  },
  { feature: "coverage", weigh: (d) => WEIGHTS.coverage * d.coverage },
  {
    feature: "phrases",
    weigh: (d) => WEIGHTS.namePhrases * d.namePhrases + WEIGHTS.descriptionPhrases * d.descriptionPhrases,
  },
  { feature: "action", weigh: (d) => WEIGHTS.verb * d.verb + WEIGHTS.effect * d.effect },
  { feature: "schema", weigh: (d) => WEIGHTS.schema * d.schema },
  { feature: "described", weigh: (d) => WEIGHTS.described * d.described },
];
