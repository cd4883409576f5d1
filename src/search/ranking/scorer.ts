/** Scores every admitted tool against one text: the whole query, or one of its steps. */
import type { Tool } from "../../domain/tool.js";
import type { KeywordScorer } from "../keyword/bm25.js";
import type { ToolIndex } from "../keyword/tool-index.js";
import type { QuerySteps } from "../text/steps.js";
import type { QueryVectors } from "../vector/query-embedder.js";
import type { Evidence } from "./confidence.js";
import { fuse } from "./fusion.js";
import { analyseText, shareOfName } from "./query-terms.js";
import { bestPositions } from "./top.js";
import type { Feature, Signal } from "./types.js";
import { CONTEXT_WEIGHT, type ModelWeights } from "./weights.js";

/** How many of the best tools get the signals that are asked of one tool at a time. */
const CANDIDATES = 40;

export interface ScoringInput extends ToolIndex {
  /** The tools that this search may give. Here and below, a tool is known by its position in `tools`. */
  admitted: Uint32Array;
  keywords: KeywordScorer;
  plan: QuerySteps;
  meaning: QueryVectors | undefined;
  model: ModelWeights;
  signals: readonly Signal[];
  without: ReadonlySet<Feature>;
  limit: number;
}

/** How the tools answer one text. */
export interface Scored extends Evidence {
  text: string;
  /** By position. Only differences between tools have meaning. */
  scores: Float32Array;
  /** What a tool's score is the sum of. */
  signalsOf(position: number): Record<string, number>;
}

function retrieve(text: string, { admitted, keywords, meaning, model, without }: ScoringInput) {
  const vector = meaning?.vectorOf(text);
  const cosines = vector && meaning?.cosinesOf(vector);
  const terms = analyseText(without.has("keyword") ? "" : text, (term) => keywords.knows(term), without);
  return { vector, cosines, terms, ...fuse({ admitted, keywords, terms, cosines, model }) };
}

function addContext(scores: Float32Array, context: Float32Array): void {
  for (let at = 0; at < scores.length; at++)
    scores[at] = (scores[at] as number) + CONTEXT_WEIGHT * (context[at] as number);
}

export function createScorer(input: ScoringInput): (text: string) => Scored {
  const { tools, names, admitted, keywords, plan, signals, without } = input;
  const context = plan.context === undefined ? undefined : retrieve(plan.context, input);
  const contextScore = (position: number) => CONTEXT_WEIGHT * (context?.scores[position] ?? 0);

  return (text) => {
    const { vector, cosines, terms, scores, isEvident, spread, weights, partsAt } = retrieve(text, input);
    const added: { position: number; name: string; amount: number }[] = [];
    const add = (position: number, name: string, amount = 0) => {
      if (amount === 0) return;
      scores[position] = (scores[position] ?? 0) + amount;
      added.push({ position, name, amount });
    };

    const favoured = new Set<number>();
    for (const signal of signals) {
      for (const [id, gain] of signal.forText?.({ text, vector }) ?? []) {
        const position = names.positionOf(id);
        if (position === undefined || !keywords.admits(position)) continue;
        add(position, signal.name, gain);
        if (gain > 0) favoured.add(position);
      }
    }
    if (context) addContext(scores, context.scores);

    const matches = (position: number) => isEvident(position) || favoured.has(position) || context?.isEvident(position);
    const shortlist = bestPositions(admitted, scores, Math.max(CANDIDATES, input.limit), tools, matches);
    for (const position of shortlist) {
      const tool = tools[position] as Tool;
      const said = without.has("name") ? 0 : shareOfName(terms, tool, weights.synonyms / weights.keyword);
      add(position, "name", weights.name * said);
      for (const signal of signals) add(position, signal.name, signal.forTool?.(tool));
    }

    return {
      text,
      terms,
      keywords,
      scores,
      candidates: bestPositions(shortlist, scores, shortlist.length, tools),
      cosines,
      spread,
      tools,
      toolCount: admitted.length,
      signalsOf(position) {
        const parts: Record<string, number> = {};
        const note = (name: string, amount: number) => {
          if (amount !== 0) parts[name] = (parts[name] ?? 0) + amount;
        };
        for (const [name, amount] of Object.entries(partsAt(position))) note(name, amount);
        note("context", contextScore(position));
        for (const part of added) if (part.position === position) note(part.name, part.amount);
        return parts;
      },
    };
  };
}
