/** Estimates, without the model, how safely a search would give a tool. */
import type { Tool } from "../../domain/tool.js";
import { sum } from "../../lib/collections.js";
import type { ToolIndex } from "../keyword/tool-index.js";
import { splitSteps } from "../text/steps.js";
import { termReader } from "../text/terms.js";
import { type PriorFacts, priorSignals } from "./priors.js";
import type { SignalWeights } from "./weights.js";

export const EVERY_TOOL = () => true;

interface LeadRequest {
  tool: Tool;
  query: string;
  limit: number;
}

/**
 * Tells how far a tool's keyword score is above the mean of its best `limit` rivals', in the step that suits it most, less
 * what its priors take away. A query that names a tool puts that one first whatever the scores, so then there is no lead.
 */
export function leadEstimator({ names, select }: ToolIndex, server: PriorFacts["server"], weights: SignalWeights) {
  const { keywords } = select(EVERY_TOOL);
  const termsOf = termReader();

  function leadIn(text: string, own: number, limit: number): number {
    const scores = keywords.score(new Map(termsOf(text).map((term) => [term, 1])));
    const score = scores[own] as number;
    scores[own] = 0;
    return score - sum(highest(scores, limit)) / limit;
  }

  return ({ tool, query, limit }: LeadRequest): number => {
    const own = names.positionOf(tool.id);
    if (own === undefined || names.namedIn(query, EVERY_TOOL).length > 0) return Number.NEGATIVE_INFINITY;
    const { whole, steps } = splitSteps(query);
    const lead = Math.max(...(steps.length > 0 ? steps : [whole]).map((text) => leadIn(text, own, limit)));
    const priors = priorSignals({ query, server, tally: () => undefined });
    return lead + sum(priors.map(({ forTool }) => forTool?.(tool) ?? 0)) / weights.keyword;
  };
}

/** The highest few of scores that are never negative. Unlike `bestPositions`, it settles no ties, and most scores are zero. */
function highest(scores: Float32Array, count: number): number[] {
  const kept = new Array<number>(count).fill(0);
  for (let at = 0, least = 0; at < scores.length; at++) {
    if ((scores[at] as number) <= least) continue;
    kept[kept.indexOf(least)] = scores[at] as number;
    least = Math.min(...kept);
  }
  return kept;
}
