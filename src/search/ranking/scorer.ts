/** Scores every admitted tool against one text: the whole query, or one of its steps. */
import type { Tool } from "../../domain/tool.js";
import type { KeywordScorer } from "../keyword/bm25.js";
import type { ToolIndex } from "../keyword/tool-index.js";
import type { QuerySteps } from "../text/steps.js";
import { shippedAdapter } from "../vector/adapter.js";
import type { QueryVectors } from "../vector/query-embedder.js";
import { estimateFit } from "./confidence.js";
import { createDetailer, DETAIL_FEATURES } from "./details.js";
import { fuse, WEIGHTS } from "./fusion.js";
import { analyseText } from "./query-terms.js";
import { bestPositions } from "./top.js";
import type { Feature, Signal } from "./types.js";

/** How many of the best tools go on to the second pass. */
const CANDIDATES = 40;

export interface ScoringInput extends ToolIndex {
  /** The tools that this search may give. Here and below, a tool is known by its position in `tools`. */
  admitted: Uint32Array;
  keywords: KeywordScorer;
  plan: QuerySteps;
  meaning: QueryVectors | undefined;
  /** Whether the vectors are the default model's, whose scale is known and for which the adapter was fitted. */
  calibrated: boolean;
  signals: readonly Signal[];
  without: ReadonlySet<Feature>;
  limit: number;
}

/** How the tools answer one text. */
export interface Scored {
  text: string;
  /** By position. Only differences between tools have meaning. */
  scores: Float32Array;
  /** The best of the tools that match at all, best first. */
  candidates: number[];
  /** Absent when vectors took no part. */
  bestCosine: number | undefined;
  /** From 0 to 1: how likely it is that some tool fits. */
  fit(): number;
  /** What a tool's score is the sum of. */
  signalsOf(position: number): Record<string, number>;
}

function retrieve(text: string, { admitted, keywords, meaning, calibrated, without }: ScoringInput) {
  const vector = meaning?.vectorOf(text);
  const adapter = vector && calibrated ? shippedAdapter() : undefined;
  const adapted = vector && adapter && !without.has("adapter") ? adapter.adapt(vector) : vector;
  const cosines = adapted && meaning?.cosinesOf(adapted);
  const likely = (vector && adapter?.likelyTerms(vector)) ?? new Map<string, number>();
  const terms = analyseText(without.has("keyword") ? "" : text, (term) => keywords.knows(term), without);
  const expansion = without.has("keyword") || without.has("expansion") ? new Map() : likely;
  return {
    vector,
    cosines,
    terms,
    likely,
    ...fuse({ admitted, keywords, terms, likely: expansion, cosines, calibrated }),
  };
}

/** Scores a text in two passes: words and meaning for every tool, and then the details for the best few dozen. */
export function createScorer(input: ScoringInput): (text: string) => Scored {
  const { tools, names, admitted, keywords, plan, signals, without } = input;
  const features = DETAIL_FEATURES.filter(({ feature }) => !without.has(feature));
  const context = plan.context === undefined ? undefined : retrieve(plan.context, input);
  const contextScore = (position: number) => WEIGHTS.context * (context?.scores[position] ?? 0);

  return (text) => {
    const { vector, cosines, terms, likely, scores, isEvident, spread, partsAt } = retrieve(text, input);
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
    if (context) for (const position of admitted) scores[position] = (scores[position] ?? 0) + contextScore(position);

    const matches = (position: number) => isEvident(position) || favoured.has(position) || context?.isEvident(position);
    const shortlist = bestPositions(admitted, scores, Math.max(CANDIDATES, input.limit), tools, matches);
    const detailsAt = createDetailer(input, keywords, terms, likely);
    for (const position of shortlist) {
      const details = detailsAt(position);
      for (const { feature, weigh } of features) add(position, feature, weigh(details));
      for (const signal of signals) add(position, signal.name, signal.forTool?.(tools[position] as Tool));
    }
    const candidates = bestPositions(shortlist, scores, shortlist.length, tools);

    return {
      text,
      scores,
      candidates,
      bestCosine: spread?.best,
      fit() {
        const [best, second] = candidates;
        if (best === undefined) return 0;
        const lead = second === undefined ? Number.POSITIVE_INFINITY : (scores[best] ?? 0) - (scores[second] ?? 0);
        const cosine = Number.isNaN(cosines?.[best]) ? undefined : cosines?.[best];
        const placeOf = (term: string) => keywords.placeOf([term, ...terms.alternatives(term)], best);
        const evidence = { terms, details: detailsAt(best), placeOf, lead, toolCount: admitted.length, spread, cosine };
        return estimateFit(evidence, keywords, input.calibrated);
      },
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
