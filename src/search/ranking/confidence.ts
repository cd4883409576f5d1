/** Estimates how likely it is that the best tool fits, which sets a hit's score and whether a search is `confident`. */
import type { KeywordScorer } from "../keyword/bm25.js";
import type { Details } from "./details.js";
import type { Spread } from "./fusion.js";
import type { QueryTerms } from "./query-terms.js";

export const CONFIDENT_FROM = 0.5;

/**
 * Weights on the log-odds that the best tool fits. A terse query uses documentation's words, so a tool that fits has
 * nearly all of them. A person's own sentence shares few words even with the right tool.
 */
const LOG_ODDS = {
  terse: {
    base: -3.85,
    cosine: 4.7,
    lead: 0.6,
    met: 0.9,
    allMet: 0.5,
    name: 0.9,
    otherServer: -1,
    unknown: -1.5,
    toolCount: -0.4,
  },
  sentence: {
    base: -2.5,
    cosine: 3.5,
    lead: 1,
    met: 0.3,
    allMet: 0,
    name: 0,
    otherServer: 0,
    unknown: 0,
    toolCount: 0,
  },
};
const SENTENCE = /\b(?:i|me|my|we|our|us|you|your|it|the|please|can|could|will|what|who|how|is|are)\b|[?.!]$/i;
/** The more tools there are, the likelier it is that one seems to fit by chance, up to about this many. */
const MAX_TOOL_COUNT = 2000;
const MAX_LEAD = 3;
const MAX_MET = 4;
/** A one-word text that the tool fully matches counts as this many matched terms. */
const LEAST_IF_ALL_MET = 2;
const MAX_UNKNOWN_SHARE = 0.45;
const OUTSTANDING_Z_SCORE = 3;

/** What is known of the best tool for a text. */
export interface Evidence {
  terms: QueryTerms;
  details: Details;
  /** Where the tool has a term of the text, or another form or a synonym of it. */
  placeOf(term: string): "server" | "own" | undefined;
  /** Its lead over the runner-up, in fused score. */
  lead: number;
  /** How many tools it was chosen from. */
  toolCount: number;
  spread: Spread | undefined;
  cosine: number | undefined;
}

const logistic = (x: number) => 1 / (1 + Math.exp(-x));

/** From 0 to 1: how likely it is that the best tool fits the text. */
export function estimateFit(evidence: Evidence, keywords: KeywordScorer, calibrated: boolean): number {
  const { terms, details, placeOf, lead, spread, cosine } = evidence;
  const byWords = logistic(8 * (MAX_UNKNOWN_SHARE - terms.unknownShare));
  if (!spread || cosine === undefined) return byWords;
  // Each model has its own range of cosines, so for another model only a tool that stands out says anything.
  if (!calibrated)
    return Math.max(byWords, logistic((spread.best - spread.mean) / spread.deviation - OUTSTANDING_Z_SCORE));

  // A server's name suits all its tools, so it says nothing of whether the action exists.
  const places = [...new Set(terms.sequence)].map(placeOf).filter((place) => place !== "server");
  const met = places.filter(Boolean).length;
  const allMet = met === places.length && terms.sequence.length > 0;
  const [first = ""] = terms.sequence;
  const odds = SENTENCE.test(terms.text) ? LOG_ODDS.sentence : LOG_ODDS.terse;
  return logistic(
    odds.base +
      odds.cosine * cosine +
      odds.lead * Math.min(lead, MAX_LEAD) +
      odds.met * Math.min(allMet ? Math.max(met, LEAST_IF_ALL_MET) : met, MAX_MET) +
      odds.allMet * Number(allMet) +
      odds.name * (Math.sqrt(details.nameTerms) + details.nameSynonyms) +
      odds.unknown * terms.unknownShare +
      odds.toolCount * Math.log(Math.min(evidence.toolCount, MAX_TOOL_COUNT)) +
      odds.otherServer * Number(placeOf(first) !== "server" && keywords.isInServerName(first)),
  );
}
