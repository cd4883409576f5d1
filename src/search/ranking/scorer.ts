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
import { bestPositions, TopK } from "./top.js";
import type { Feature, Signal } from "./types.js";

/** How many of the best tools get a close look. */
const CANDIDATES = 40;

export interface ScoringInput extends ToolIndex {
  /** Positions in `tools`, as are all the numbers here. */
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
  const reading = analyseText(without.has("keyword") ? "" : text, (term) => keywords.knows(term), without);
  const expansion = without.has("keyword") || without.has("expansion") ? new Map() : likely;
  return {
    vector,
    cosines,
    reading,
    likely,
    ...fuse({ admitted, keywords, reading, likely: expansion, cosines, calibrated }),
  };
}

function shortlistTools(
  { tools, admitted, limit }: ScoringInput,
  scores: Float32Array,
  matches: (position: number) => boolean | undefined,
): number[] {
  const top = new TopK(scores, Math.max(CANDIDATES, limit), tools);
  for (let at = 0; at < admitted.length; at++) {
    const position = admitted[at] as number;
    if ((scores[position] as number) >= top.floor && matches(position)) top.offer(position);
  }
  return top.bestFirst();
}

/** Scores a text in two passes: words and meaning for every tool, and then the details for the best few dozen. */
export function createScorer(input: ScoringInput): (text: string) => Scored {
  const { tools, names, admitted, keywords, plan, signals, without } = input;
  const features = DETAIL_FEATURES.filter(({ feature }) => !without.has(feature));
  const context = plan.context === undefined ? undefined : retrieve(plan.context, input);
  const contextOf = (position: number) => WEIGHTS.context * (context?.scores[position] ?? 0);

  return (text) => {
    const { vector, cosines, reading, likely, scores, isEvident, spread, partsOf } = retrieve(text, input);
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
    if (context) for (const position of admitted) scores[position] = (scores[position] ?? 0) + contextOf(position);

    const matches = (position: number) => isEvident(position) || favoured.has(position) || context?.isEvident(position);
    const shortlist = shortlistTools(input, scores, matches);
    const detailsOf = createDetailer(input, keywords, reading, likely);
    for (const position of shortlist) {
      const details = detailsOf(position);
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
        const placeOf = (term: string) => keywords.placeOf([term, ...reading.alternatives(term)], best);
        const evidence = { reading, details: detailsOf(best), placeOf, lead, rivals: admitted.length, spread, cosine };
        return estimateFit(evidence, keywords, input.calibrated);
      },
      signalsOf(position) {
        const parts: Record<string, number> = {};
        const note = (name: string, amount: number) => {
          if (amount !== 0) parts[name] = (parts[name] ?? 0) + amount;
        };
        for (const [name, amount] of Object.entries(partsOf(position))) note(name, amount);
        note("context", contextOf(position));
        for (const part of added) if (part.position === position) note(part.name, part.amount);
        return parts;
      },
    };
  };
}
