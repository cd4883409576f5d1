import { setImmediate as yieldToEvents } from "node:timers/promises";
import { GatewayError } from "../../lib/errors.js";
import type { ProgressListener } from "../../lib/log.js";
import { type Alternative, createAblations, createBaselines } from "./baselines.js";
import { type JudgedQuery, searchableTools } from "./data-set.js";
import { hasNeed, type Outcome } from "./metrics.js";
import type { OfflineSearch } from "./offline-search.js";
import { type Answer, createSearcher, findMiss, type Miss, type SearcherDeps } from "./searcher.js";
import { type Comparison, compare, type Summary, summarise } from "./summary.js";

export interface EvaluationOptions extends SearcherDeps {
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
  outage?: string;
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

async function outageOf({ warm, embedder }: OfflineSearch, onProgress?: ProgressListener): Promise<string | undefined> {
  try {
    await warm();
    await embedder?.prepare(onProgress);
    // With every tool's vector stored, nothing has yet shown that a remote model answers.
    await embedder?.embedQueries(["ready"]);
    return undefined;
  } catch (error) {
    if (!(error instanceof GatewayError && error.code === "model_unavailable")) throw error;
    return [error.message, error.hint].filter(Boolean).join(" ");
  }
}

function groupsOf(answers: readonly Answer[], keyOf: (answer: Answer) => string | undefined): [string, Answer[]][] {
  const groups = new Map<string, Answer[]>();
  for (const answer of answers) {
    const key = keyOf(answer);
    if (key !== undefined && !groups.get(key)?.push(answer)) groups.set(key, [answer]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}

export async function evaluate(options: EvaluationOptions): Promise<Evaluation> {
  const { workbench, candidates, queries, k, signal, onProgress } = options;
  const limit = Math.max(k, options.limit);
  const outage = await outageOf(workbench, onProgress);
  const search = createSearcher(options);
  const compares = !options.quick && queries.some(hasNeed);
  const embedder = outage ? undefined : workbench.embedder;
  const baselines = compares ? await createBaselines({ ...options, embedder, vectors: workbench.vectors }) : [];
  const ablations = compares ? createAblations(search, limit) : [];

  const answers: Answer[] = [];
  const misses: Miss[] = [];
  const trials = new Map([...ablations, ...baselines].map((rival) => [rival, [] as Outcome[]]));
  // All that concerns a query is done together, while search still has its embedding at hand.
  for (const query of queries) {
    const answer = await search(query, limit);
    const miss = await findMiss(k, answer, search);
    if (miss) misses.push(miss);
    if (hasNeed(query)) {
      for (const [rival, outcomes] of trials) outcomes.push({ needs: query.needs, ranked: await rival.rank(query) });
    }
    answers.push(answer);
    onProgress?.({ task: "evaluate", label: query.id, done: answers.length, total: queries.length });
    // A search by keyword never waits, and so would never let an interrupt be heard.
    await yieldToEvents(undefined, { signal });
  }

  const compared = (rival: Alternative) => ({
    name: rival.name,
    description: rival.description,
    ...compare(k, answers, trials.get(rival) ?? []),
  });
  return {
    k,
    toolCount: searchableTools(candidates).length,
    model: workbench.embedder?.label,
    outage,
    byKeyword: groupsOf(answers, ({ degraded }) => degraded).map(([reason, { length }]) => ({
      reason,
      queries: length,
    })),
    overall: summarise(k, answers),
    kinds: groupsOf(answers, ({ kind }) => kind).map(([kind, group]) => ({ kind, ...summarise(k, group) })),
    baselines: baselines.map(compared),
    ablations: ablations.map(compared),
    misses,
    falseAlarms: answers.filter((answer) => answer.confident && !hasNeed(answer)),
  };
}
