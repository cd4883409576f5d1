/** The find flow: need -> steps -> tools this caller may see -> rank -> cut to the budget. */

import type { Deprecation } from "../catalog/deprecation.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { CatalogView } from "../catalog/view.js";
import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { Rewrite } from "../domain/chat.js";
import { newEventId } from "../domain/event.js";
import type { Tool } from "../domain/tool.js";
import { step } from "../lib/steps.js";
import { inSpan, type Span, type Tracer, traceIdOf } from "../lib/tracing.js";
import type { Recorder } from "../store/recorder.js";
import { type Criteria, type FindRequest, matchedTags, withFilters } from "./criteria.js";
import type { SearchEngine } from "./engine.js";
import { findEvent } from "./find-event.js";
import { type CutOptions, cutRanking } from "./ranking/cut.js";
import { tagSignals } from "./ranking/priors.js";
import type { Hit, Ranking } from "./ranking/types.js";
import { countSteps, splitSteps } from "./text/steps.js";

/** The least number of hits that `limit: "auto"` looks for. */
export const AUTO_LIMIT = 8;

export interface FindResult extends Omit<Ranking, "hits" | "named"> {
  hits: (Hit & { matchedTags: string[]; named: boolean; deprecation?: Deprecation })[];
  /** The ids of tools that the query names, but for which the limit left no room. */
  omitted: string[];
  queryId: string;
  /** Servers whose first listing is still under way. */
  pending: string[];
  rewrite?: Rewrite;
}

export type Find = (caller: Caller, request: FindRequest) => Promise<FindResult>;

type View = Pick<CatalogView, "admits" | "knows" | "get" | "deprecationOf">;

interface FindDeps {
  readonly config: Pick<Config, "maxToolsPerRequest">;
  sync: Pick<SyncScheduler, "waitForListings" | "pending" | "status">;
  engine: Pick<SearchEngine, "rank">;
  view(caller: Caller): View;
  recorder: Pick<Recorder, "record">;
  tracer?: Tracer;
  assertStoreFresh(): void;
}

export function createFind(deps: FindDeps): Find {
  const { config, sync, engine, recorder } = deps;
  const isDown = (server: string) => sync.status(server)?.state === "down";

  async function find(caller: Caller, request: FindRequest, span: Span | undefined): Promise<FindResult> {
    const startedAt = performance.now();
    deps.assertStoreFresh();
    await sync.waitForListings("search");
    const { query = "", rewritten, context, signal } = request;
    const view = deps.view(caller);
    const limit = hitLimit(request, config.maxToolsPerRequest);

    const needs = step(span, "find.split", () => splitSteps(rewritten ?? query, context));
    const admits = step(span, "find.filter", () => withFilters(view.admits, request));
    const ranking = await step(span, "find.rank", () =>
      needs.whole
        ? engine.rank(caller, needs, { query, limit, admits, signal, signals: tagSignals(request) })
        : inCatalogOrder(admits.tools(), request, limit),
    );
    const kept = step(span, "find.cut", () => cutRanking(ranking, cutOptions(request, limit, view, admits)));

    const pending = sync.pending().filter((server) => deps.view(caller).knows(server));
    const result = toResult(kept, request, deps.view(caller), pending);
    const traceId = traceIdOf({ span, meta: request.meta });
    recorder.record(findEvent(result, { caller, query, rewritten, startedAt, isDown, traceId }));
    span?.set({
      "toolcaddy.query.id": result.queryId,
      "toolcaddy.find.hits": result.hits.length,
      "toolcaddy.find.mode": result.mode,
    });
    return result;
  }

  return (caller, request) => inSpan(deps.tracer?.start("find", request), (span) => find(caller, request, span));
}

function hitLimit({ limit, query = "", extraHits = 0 }: FindRequest, ceiling: number): number {
  const wanted = limit === "auto" ? Math.max(AUTO_LIMIT, countSteps(query)) : limit;
  return Math.min(wanted, ceiling) + extraHits;
}

/** The ranking for a request that has filters but no query. Tools with a preferred tag come first. */
function inCatalogOrder(tools: readonly Tool[], { preferTags }: Criteria, limit: number): Ranking {
  const preferred = tools.filter((tool) => preferTags && matchedTags(tool, preferTags).length > 0);
  const hits = [...new Set([...preferred, ...tools])].slice(0, limit).map((tool) => ({ tool, score: 1, leads: false }));
  return { hits, confident: hits.length > 0, mode: "keyword" };
}

function cutOptions(request: FindRequest, limit: number, view: View, admits: View["admits"]): CutOptions {
  const { query = "", minScore } = request;
  function findSuccessor(tool: Tool): Tool | undefined {
    const successor = query.trim() ? view.get(view.deprecationOf(tool)?.successor ?? "") : undefined;
    return successor && admits(successor) ? successor : undefined;
  }
  return { query, limit, minScore, findSuccessor, dropsPadding: request.limit === "auto" };
}

function toResult({ named = [], ...ranking }: Ranking, criteria: Criteria, view: View, pending: string[]): FindResult {
  const tags = [...(criteria.tags ?? []), ...(criteria.preferTags ?? [])];
  const hits = ranking.hits.map((hit) => ({
    ...hit,
    named: named.includes(hit.tool.id),
    matchedTags: matchedTags(hit.tool, tags),
    deprecation: view.deprecationOf(hit.tool),
  }));
  const given = new Set(hits.map(({ tool }) => tool.id));
  return { ...ranking, hits, omitted: named.filter((id) => !given.has(id)), queryId: newEventId(), pending };
}
