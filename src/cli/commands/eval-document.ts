import type { Evaluation } from "../../features/evaluation/evaluate.js";
import type { Comparison, Estimate, Scores, Summary } from "../../features/evaluation/summary.js";

export interface Threshold {
  min: number;
  passed: boolean;
}

const rounded = (value: number) => Number(value.toFixed(6));

function estimateDocument({ value, low, high }: Estimate) {
  return { value: rounded(value), low: rounded(low), high: rounded(high) };
}

function scoresDocument({ found, first, recall, ndcg, mrr }: Scores) {
  return {
    found_at_k: estimateDocument(found),
    found_at_1: estimateDocument(first),
    recall_at_k: estimateDocument(recall),
    ndcg_at_k: estimateDocument(ndcg),
    mrr: estimateDocument(mrr),
  };
}

function summaryDocument({ queries, scores, confident: { withNeed, withoutNeed } }: Summary) {
  const rate = (right: typeof withNeed) => right && { ...estimateDocument(right), queries: right.queries };
  return {
    queries,
    ...(scores && scoresDocument(scores)),
    confident_right: { with_need: rate(withNeed), without_need: rate(withoutNeed) },
  };
}

function comparisonDocument({ scores, difference, ...rest }: Comparison) {
  return { ...rest, ...scoresDocument(scores), difference: scoresDocument(difference) };
}

export function evaluationDocument(evaluation: Evaluation, threshold: Threshold | undefined) {
  const { k, toolCount, model, outage, byKeyword, overall, kinds, baselines, ablations, misses } = evaluation;
  return {
    k,
    tool_count: toolCount,
    search: { model, mode: model && !outage ? "hybrid" : "keyword", degraded: outage, by_keyword: byKeyword },
    threshold,
    overall: summaryDocument(overall),
    kinds: kinds.map((summary) => ({ kind: summary.kind, ...summaryDocument(summary) })),
    baselines: baselines.map(comparisonDocument),
    ablations: ablations.map(comparisonDocument),
    misses: misses.map((miss) => ({
      ...miss,
      wanted: miss.wanted.map(({ tools, rank }) => ({ tools, rank: rank ?? null })),
    })),
    false_alarms: evaluation.falseAlarms.map(({ id, query, kind, ranked }) => ({
      id,
      query,
      kind,
      got: ranked.slice(0, k),
    })),
  };
}
