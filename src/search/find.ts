import type { Catalog } from "../catalog/catalog.js";
import type { Deprecation } from "../catalog/deprecation.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { CatalogView } from "../catalog/view.js";
import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import { type FindText, newEventId } from "../domain/event.js";
import type { Tool } from "../domain/tool.js";
import type { Recorder } from "../store/recorder.js";
import { type FindRequest, matchedTags, withFilters } from "./criteria.js";
import type { SearchEngine } from "./engine.js";
import { exposureOf, ranksOf } from "./find-event.js";
import { successorsFirst } from "./ranking/cut.js";
import { tagSignals } from "./ranking/priors.js";
import type { Hit, Ranking } from "./ranking/types.js";

export interface FindResult extends Omit<Ranking, "hits" | "named"> {
  hits: (Hit & { matchedTags: string[]; named: boolean; deprecation?: Deprecation })[];
  /** The ids of tools that the query names, but for which the limit left no room. */
  omitted: string[];
  queryId: string;
  /** Servers whose first listing is still under way. */
  pending: string[];
}

/** The find flow. It waits a few seconds at most for servers that were never listed. */
export type Find = (caller: Caller, request: FindRequest) => Promise<FindResult>;

/** How long a search on a cold start waits for servers that have never been listed. */
export const COLD_WAIT_MS = 3_000;
const MAX_RECORDED_QUERY = 1_000;

interface FindDeps {
  readonly config: Pick<Config, "maxToolsPerRequest">;
  catalog: Pick<Catalog, "announce">;
  sync: Pick<SyncScheduler, "listed" | "pending" | "member">;
  engine: Pick<SearchEngine, "search">;
  view(caller: Caller): Pick<CatalogView, "tools" | "admits" | "knows" | "get" | "deprecationOf">;
  recorder: Pick<Recorder, "record">;
  requireCurrent(): void;
}

function askedOf(query: string | undefined, hits: readonly Hit[]): FindText | undefined {
  if (!query?.trim()) return undefined;
  const cut = (text: string) => text.trim().slice(0, MAX_RECORDED_QUERY);
  const answers = new Map<string, string[]>();
  for (const { tool, step = query, offeredAs } of hits) {
    // A prerequisite or an agent is there for another tool's sake, and answers no step itself.
    if (!offeredAs) answers.set(step, [...(answers.get(step) ?? []), tool.id]);
  }
  return { query: cut(query), steps: [...answers].map(([step, tools]) => ({ text: cut(step), tools })) };
}

/** The find flow, up to the ranked hits. A surface that renders them for a model fits them to its tokens. */
export function createFind(deps: FindDeps): Find {
  const { catalog, sync, engine, view, recorder, requireCurrent } = deps;

  async function rank(caller: Caller, request: FindRequest): Promise<Ranking> {
    const { query, context, signal } = request;
    const limit = Math.min(request.limit, deps.config.maxToolsPerRequest) + (request.reserves ?? 0);
    const visible = view(caller);
    const admits = withFilters(visible.admits, request);
    if (query?.trim()) {
      const ranking = await engine.search(caller, {
        query,
        context,
        limit,
        admits,
        signal,
        signals: tagSignals(request),
      });
      const successorOf = (tool: Tool) => {
        const successor = visible.get(visible.deprecationOf(tool)?.successor ?? "");
        return successor && admits(successor) ? successor : undefined;
      };
      return { ...ranking, hits: successorsFirst(ranking.hits, { query, limit, successorOf }) };
    }
    const tools = visible.tools.filter(admits);
    const preferred = tools.filter((tool) => request.preferTags && matchedTags(tool, request.preferTags).length > 0);
    const hits = [...new Set([...preferred, ...tools])]
      .slice(0, limit)
      .map((tool) => ({ tool, score: 1, leads: false }));
    return { hits, confident: hits.length > 0, mode: "keyword" };
  }

  return async (caller, request) => {
    requireCurrent();
    const started = performance.now();
    await sync.listed({ waitMs: COLD_WAIT_MS });
    catalog.announce();
    const { named: names, ...ranking } = await rank(caller, request);
    const named = new Set(names);
    const { deprecationOf } = view(caller);
    const tags = [...(request.tags ?? []), ...(request.preferTags ?? [])];
    const hits = ranking.hits
      .filter((hit) => hit.score >= (request.minScore ?? 0))
      .map((hit) => ({
        ...hit,
        named: named.has(hit.tool.id),
        matchedTags: matchedTags(hit.tool, tags),
        deprecation: deprecationOf(hit.tool),
      }));
    const given = new Set(hits.map(({ tool }) => tool.id));
    const omitted = [...named].filter((id) => !given.has(id));
    const confident = ranking.confident && hits.length > 0;

    const queryId = newEventId();
    recorder.record({
      id: queryId,
      at: Date.now(),
      kind: "find",
      caller,
      queryId,
      outcome: confident ? "ok" : "no_match",
      durationMs: performance.now() - started,
      detail: { mode: ranking.mode, hits: hits.map((hit) => hit.tool.id), ranks: ranksOf(hits) },
      measures: { exposure: exposureOf(hits, (server) => sync.member(server)?.status().state === "down") },
      asked: askedOf(request.query, hits),
    });
    const pending = sync.pending().filter((server) => view(caller).knows(server));
    return { ...ranking, hits, omitted, confident, queryId, pending };
  };
}
