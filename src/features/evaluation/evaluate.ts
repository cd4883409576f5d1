/** Runs judged queries through search, its baselines and its ablations, and reports how each did. */
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { groupBy } from "../../lib/collections.js";
import type { ProgressListener } from "../../lib/log.js";
import { type Alternative, createAblations, createBaselines } from "./baselines.js";
import { type JudgedQuery, searchableTools } from "./data-set.js";
import { hasNeed, type Outcome } from "./metrics.js";
import { prepareModel } from "./offline-search.js";
import { type Answer, createSearcher, findMiss, type Miss, type SearcherDeps } from "./searcher.js";
import { type Comparison, compare, type Summary, summarise } from "./summary.js";

interface EvaluationOptions extends SearcherDeps {
  queries: readonly JudgedQuery[];
  k: number;
  /** The hits to ask search for, unless k is more. */
  limit: number;
  /** Leaves out the baselines and ablations. */
  quick?: boolean;
  onProgress?: ProgressListener;
}

export interface Evaluation {
  k: number;
  toolCount: number;
  /** The configured model, and why it took no part, if it could not be reached. */
  model?: string;
  modelFailure?: string;
  /** The queries that were ranked by keyword although there is a model, by reason. */
  byKeyword: { reason: string; queries: number }[];
  overall: Summary;
  kinds: (Summary & { kind: string })[];
  baselines: Comparison[];
  ablations: Comparison[];
  misses: Miss[];
  /** The queries that nothing fits, but that search was confident of. */
  falseAlarms: Answer[];
}

/** In the order of their keys. An answer without a key is left out. */
function groupAnswers(answers: readonly Answer[], key: "kind" | "degraded"): [string, Answer[]][] {
  const groups = [...groupBy(answers, (answer) => answer[key] ?? "")];
  return groups.filter(([name]) => name).sort(([a], [b]) => (a < b ? -1 : 1));
}

export async function evaluate(options: EvaluationOptions): Promise<Evaluation> {
  const { offline, candidates, queries, k, signal, onProgress } = options;
  const limit = Math.max(k, options.limit);
  const failure = await prepareModel(offline, onProgress);
  const modelFailure = failure && [failure.message, failure.hint].filter(Boolean).join(" ");
  const search = createSearcher(options);
  const compares = !options.quick && queries.some(hasNeed);
  const embedder = modelFailure ? undefined : offline.embedder;
  const baselines = compares ? await createBaselines({ ...options, embedder, vectors: offline.vectors }) : [];
  const ablations = compares ? createAblations(search, limit) : [];

  const answers: Answer[] = [];
  const misses: Miss[] = [];
  const trials = new Map([...ablations, ...baselines].map((alternative) => [alternative, [] as Outcome[]]));
  // Every ranking of one query is done together, while its embedding is still cached.
  for (const query of queries) {
    const answer = await search(query, limit);
    const miss = await findMiss(k, answer, search);
    if (miss) misses.push(miss);
    if (hasNeed(query)) {
      for (const [alternative, outcomes] of trials)
        outcomes.push({ needs: query.needs, ranked: await alternative.rank(query) });
    }
    answers.push(answer);
    onProgress?.({ task: "evaluate", label: query.id, done: answers.length, total: queries.length });
    // A search by keyword never yields, so without this an interrupt would go unnoticed.
    await yieldToEvents(undefined, { signal });
  }

  const compared = (alternative: Alternative) => ({
    name: alternative.name,
    description: alternative.description,
    ...compare(k, answers, trials.get(alternative) ?? []),
  });
  return {
    k,
    toolCount: searchableTools(candidates).length,
    model: offline.embedder?.label,
    modelFailure,
    byKeyword: groupAnswers(answers, "degraded").map(([reason, { length }]) => ({
      reason,
      queries: length,
    })),
    overall: summarise(k, answers),
    kinds: groupAnswers(answers, "kind").map(([kind, group]) => ({ kind, ...summarise(k, group) })),
    baselines: baselines.map(compared),
    ablations: ablations.map(compared),
    misses,
    falseAlarms: answers.filter((answer) => answer.confident && !hasNeed(answer)),
  };
}
