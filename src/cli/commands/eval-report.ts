/** The report of `toolcaddy eval`, as JSON and as text. */

import type { Evaluation } from "../../features/evaluation/evaluate.js";
import type { Metric } from "../../features/evaluation/metrics.js";
import { MISS_DEPTH } from "../../features/evaluation/searcher.js";
import type { Comparison, Estimate, Scores, Summary } from "../../features/evaluation/summary.js";
import { counted } from "../../lib/text.js";
import { type Column, table } from "../../operations/text/table.js";
import { figure, oneLine, paint, paragraphs, queryCount, section } from "../../operations/text/text.js";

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
  const { k, toolCount, model, modelFailure, byKeyword, overall, kinds, baselines, ablations, misses } = evaluation;
  return {
    k,
    tool_count: toolCount,
    search: {
      model,
      mode: model && !modelFailure ? "hybrid" : "keyword",
      degraded: modelFailure,
      by_keyword: byKeyword,
    },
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

const share = (value: number, digits = 3) => value.toFixed(digits).replace(/^0/, "");
const points = (value: number) => `${value > 0 ? "+" : ""}${(100 * value).toFixed(1)}`;
const withInterval = ({ value, low, high }: Estimate) => `${share(value)} (${share(low, 2)}-${share(high, 2)})`;
const change = ({ value, low, high }: Estimate) => `${points(value)} (${points(low)} to ${points(high)})`;
const listed = (ids: readonly string[], joint = ", ") => oneLine(ids.join(joint)) || "nothing";

function missLines({ k, misses, falseAlarms }: Evaluation) {
  const heading = ({ id, kind, query }: Record<"id" | "kind" | "query", string>) =>
    `${paint.dim(oneLine(`${id} (${kind})`))} ${oneLine(query)}`;
  const place = (rank?: number) => (rank ? `at ${rank}` : `not in the top ${MISS_DEPTH}`);
  return paragraphs(
    section(
      `Misses: ${figure(misses.length)}`,
      misses.flatMap((miss) => [
        heading(miss),
        ...miss.wanted.map(({ tools, rank }) => `  wanted  ${listed(tools, " or ")} (${place(rank)})`),
        `  got     ${listed(miss.got)}`,
      ]),
    ),
    section(
      `Confident, though nothing fits: ${figure(falseAlarms.length)}`,
      falseAlarms.flatMap((alarm) => [heading(alarm), `  got     ${listed(alarm.ranked.slice(0, k))}`]),
    ),
  );
}

function setUpLines({ toolCount, overall, model, modelFailure, byKeyword }: Evaluation) {
  const how = model && !modelFailure ? `by keyword and ${oneLine(model)}` : "by keyword only";
  const caveats = modelFailure
    ? [`THE MODEL IS OUT OF REACH, so search usually does better than this. ${modelFailure}`]
    : byKeyword.map(({ reason, queries }) => `Ranked by keyword only: ${queryCount(queries)}. ${reason}`);
  return [
    `${queryCount(overall.queries)} on ${counted(toolCount, "tool")}, ${how}. 95% intervals are in brackets.`,
    ...caveats.map((caveat) => paint.yellow(oneLine(caveat))),
  ];
}

function scoreLines({ k, overall, kinds }: Evaluation) {
  const rows = [{ kind: "all", ...overall }, ...(kinds.length > 1 ? kinds : [])].filter(({ scores }) => scores);
  const metric = (heading: string, name: Metric): Column<Summary> => ({
    heading,
    cell: ({ scores }) => (scores ? withInterval(scores[name]) : ""),
  });
  return table<Summary & { kind: string }>(rows, [
    { heading: "KIND", cell: ({ kind }) => kind },
    { heading: "QUERIES", cell: ({ confident }) => figure(confident.withNeed?.queries ?? 0), align: "right" },
    metric(`found@${k}`, "found"),
    ...(k > 1 ? [metric("found@1", "first")] : []),
    metric(`recall@${k}`, "recall"),
    metric(`nDCG@${k}`, "ndcg"),
    metric("MRR", "mrr"),
  ]);
}

function confidenceLines({ withNeed, withoutNeed }: Summary["confident"]) {
  return [
    withNeed && `Confident of ${withInterval(withNeed)} of the ${queryCount(withNeed.queries)} with a need.`,
    withoutNeed && `In doubt on ${withInterval(withoutNeed)} of the ${queryCount(withoutNeed.queries)} with none.`,
  ].flatMap((line) => line ?? []);
}

function comparisonLines(heading: string, comparisons: Comparison[], k: number) {
  return table(comparisons, [
    { heading, cell: ({ name }) => name },
    { heading: `found@${k}`, cell: ({ scores }) => share(scores.found.value), align: "right" },
    { heading: "CHANGE, IN POINTS", cell: ({ difference }) => change(difference.found) },
    { heading: "BETTER", cell: ({ better }) => figure(better), align: "right" },
    { heading: "WORSE", cell: ({ worse }) => figure(worse), align: "right" },
    { heading: "CHANGE IN MRR", cell: ({ difference }) => change(difference.mrr) },
    { heading: "", cell: ({ description }) => description, elastic: true },
  ]);
}

function verdictLine({ k, overall }: Evaluation, { min, passed }: Threshold): string {
  const found = `found@${k} is ${Number(overall.scores?.found.value.toFixed(6))}`;
  return passed ? paint.green(`Passed: ${found}, at least ${min}.`) : paint.red(`Failed: ${found}, below ${min}.`);
}

/** The misses come first, so that however many there are, the figures stay in view. */
export function evaluationLines(evaluation: Evaluation, threshold: Threshold | undefined) {
  const { k, overall, baselines, ablations } = evaluation;
  return paragraphs(
    missLines(evaluation),
    setUpLines(evaluation),
    scoreLines(evaluation),
    confidenceLines(overall.confident),
    comparisonLines("BASELINE", baselines, k),
    comparisonLines("WITHOUT", ablations, k),
    threshold ? [verdictLine(evaluation, threshold)] : [],
  );
}
