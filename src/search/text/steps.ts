/**
 * Splits a query into steps, each of which states one need. A caller marks them with `;`, or they are guessed from
 * prose.
 */
import { VERB_CLASS } from "../../policy/classify/words.js";
import { runToTerms, splitRuns } from "./terms.js";

const MIN_TERMS = 2;
const SURE_BREAK = /(?<=[.?!])\s+|(?<=[。？！])|\n|\s\+\s|,?\s(?:and then|and also|then|as well as|after that)\s/i;
/** These join the items of a list as often as they join two needs. */
const JOINT = /(,\s+(?:and\s+|or\s+)?|\s(?:and|or)\s+)/i;
const OPENER = /^(?:what|which|how|who|where|when|i|can|could|please|also|finally|if|take|give|tell|provide|extract)$/;

/** It stems only as many words as it must. */
function hasTerms(text: string, least: number): boolean {
  let count = 0;
  return splitRuns(text).some((run) => {
    count += runToTerms(run).length;
    return count >= least;
  });
}

const isSubstantial = (text: string) => hasTerms(text, MIN_TERMS);

function opensClause(text: string): boolean {
  const [word = ""] = text.toLowerCase().match(/^\w+/) ?? [];
  return (VERB_CLASS.has(word) || OPENER.test(word)) && isSubstantial(text);
}

function splitSentence(sentence: string): string[] {
  const [first = "", ...rest] = sentence.split(JOINT);
  const clauses = [first];
  for (let at = 0; at < rest.length; at += 2) {
    const [joint, next, last] = [rest[at], rest[at + 1] ?? "", clauses.pop() ?? ""];
    clauses.push(...(opensClause(next) && isSubstantial(last) ? [last, next] : [`${last}${joint}${next}`]));
  }
  return clauses;
}

/** The parts of a piece of prose that may each state a need: its sentences, cut again wherever a new verb starts. */
function splitClauses(prose: string): string[] {
  const clauses = prose.split(SURE_BREAK).flatMap(splitSentence);
  return [...new Set(clauses.map((clause) => clause.trim()))].filter(isSubstantial);
}

/** The texts that one search scores. */
export interface QuerySteps {
  whole: string;
  /** Empty when the query is one step. */
  steps: string[];
  /** True when the caller marked the steps with `;`, and false when they are a guess from prose. */
  marked: boolean;
  context?: string;
}

const MAX_QUERY_LENGTH = 2000;
const MAX_CONTEXT_LENGTH = 600;
const MAX_MARKED_STEPS = 16;
const MAX_PROSE_STEPS = 8;

/** Steps past the limit are joined to the last one, so that their words still count. */
function atMost(limit: number, steps: string[]): string[] {
  return steps.length > limit ? [...steps.slice(0, limit - 1), steps.slice(limit - 1).join(" ")] : steps;
}

function splitAtMarks(query: string): string[] {
  const parts = query.trim().slice(0, MAX_QUERY_LENGTH).split(/[;；]/);
  return [...new Set(parts.map((step) => step.trim()))].filter((step) => hasTerms(step, 1));
}

/** How many steps the caller marked, for choosing a limit. */
export const countSteps = (query: string): number => splitAtMarks(query).length;

export function splitSteps(query: string, context = ""): QuerySteps {
  const whole = query.trim().slice(0, MAX_QUERY_LENGTH);
  const markedSteps = splitAtMarks(whole);
  const marked = markedSteps.length > 1;
  const steps = marked ? atMost(MAX_MARKED_STEPS, markedSteps) : atMost(MAX_PROSE_STEPS, splitClauses(whole));
  // The end of a conversation is the part that led to this search.
  const recent = context.trim().slice(-MAX_CONTEXT_LENGTH);
  return { whole, steps: steps.length > 1 ? steps : [], marked, ...(recent && { context: recent }) };
}

export function textsToScore({ whole, steps, context }: QuerySteps): string[] {
  return [whole, ...steps, ...(context ? [context] : [])];
}
