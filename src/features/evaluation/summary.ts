import { type Estimate, estimate } from "./interval.js";
import { hasNeed, METRICS, type Metric, type Outcome } from "./metrics.js";

export type Scores = Record<Metric, Estimate>;

export interface Summary {
  queries: number;
  /** Over the queries that have a need, if any does. */
  scores?: Scores;
  /** How often `confident` is right: true for a query with a need, and false for one without. */
  confident: Record<"withNeed" | "withoutNeed", (Estimate & { queries: number }) | undefined>;
}

/** Another way to rank, on the same queries. */
export interface Comparison {
  name: string;
  description: string;
  scores: Scores;
  /** Its score less the full search's, query by query. */
  difference: Scores;
  /** The queries on which its found@k is higher, and lower. */
  better: number;
  worse: number;
}

function valuesOf(metric: Metric, k: number, outcomes: readonly Outcome[]): number[] {
  return outcomes.filter(hasNeed).map((outcome) => METRICS[metric](k, outcome));
}

function eachMetric(measure: (metric: Metric) => Estimate): Scores {
  return Object.fromEntries((Object.keys(METRICS) as Metric[]).map((metric) => [metric, measure(metric)])) as Scores;
}

const scoresOf = (k: number, outcomes: readonly Outcome[]) =>
  eachMetric((metric) => estimate(valuesOf(metric, k, outcomes)));

export function summarise(k: number, outcomes: readonly (Outcome & { confident: boolean })[]): Summary {
  const rightWhen = (needed: boolean) => {
    const verdicts = outcomes.flatMap((one) => (hasNeed(one) === needed ? Number(one.confident === needed) : []));
    return verdicts.length > 0 ? { ...estimate(verdicts), queries: verdicts.length } : undefined;
  };
  return {
    queries: outcomes.length,
    scores: outcomes.some(hasNeed) ? scoresOf(k, outcomes) : undefined,
    confident: { withNeed: rightWhen(true), withoutNeed: rightWhen(false) },
  };
}

/** Both lists hold the same queries in the same order. */
export function compare(
  k: number,
  full: readonly Outcome[],
  other: readonly Outcome[],
): Omit<Comparison, "name" | "description"> {
  const gaps = (metric: Metric) => {
    const ours = valuesOf(metric, k, full);
    return valuesOf(metric, k, other).map((value, at) => value - (ours[at] ?? 0));
  };
  const inFound = gaps("found");
  return {
    scores: scoresOf(k, other),
    difference: eachMetric((metric) => estimate(gaps(metric), [-1, 1])),
    better: inFound.filter((gap) => gap > 0).length,
    worse: inFound.filter((gap) => gap < 0).length,
  };
}
