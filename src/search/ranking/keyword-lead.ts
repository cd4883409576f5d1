/** Estimates, without the model, how safely a search would give a tool. */
import type { Tool } from "../../domain/tool.js";
import { sum } from "../../lib/collections.js";
import type { ToolIndex } from "../keyword/tool-index.js";
import { termReader } from "../text/terms.js";
import { type PriorFacts, priorSignals } from "./priors.js";
import { bestPositions } from "./top.js";
import type { SignalWeights } from "./weights.js";

export const EVERY_TOOL = () => true;

interface LeadRequest {
  tool: Tool;
  query: string;
  limit: number;
}

/**
 * Tells how far a tool's keyword score is above the mean of its best `limit` rivals', less what its priors take away. A query
 * that names a tool puts that one first whatever the scores, so then there is no lead.
 */
export function leadEstimator(
  { tools, names, select }: ToolIndex,
  server: PriorFacts["server"],
  weights: SignalWeights,
) {
  const { positions, keywords } = select(EVERY_TOOL);
  const termsOf = termReader();
  return ({ tool, query, limit }: LeadRequest): number => {
    const own = names.positionOf(tool.id);
    if (own === undefined || names.namedIn(query, EVERY_TOOL).length > 0) return Number.NEGATIVE_INFINITY;
    const scores = keywords.score(new Map(termsOf(query).map((term) => [term, 1])));
    const score = scores[own] as number;
    scores[own] = 0;
    const rivals = bestPositions(positions, scores, limit, tools, (position) => (scores[position] as number) > 0);
    const priors = priorSignals({ query, server, tally: () => undefined });
    const prior = sum(priors.map(({ forTool }) => forTool?.(tool) ?? 0));
    return score - sum(rivals.map((position) => scores[position] as number)) / limit + prior / weights.keyword;
  };
}
