import type { Caller } from "../../domain/caller.js";
import type { LoggedSearch, SearchLog } from "../../store/analytics/searches.js";
import { parseCallerKey } from "../../store/analytics/tables.js";
import type { ReportQuery } from "./api.js";
import type { PerformanceReport, UsageReport } from "./documents.js";
import { callPerformanceOf, callUsageOf, outcomesOf, performanceOf, sloStanding, usageOf } from "./figures.js";
import { type SurveyDeps, survey } from "./survey.js";

export interface ReportDeps extends SurveyDeps {
  searches: SearchLog;
}

/** The commonest first, and then the latest. */
function byText(newestFirst: readonly LoggedSearch[]): UsageReport["empty_searches"] {
  const texts = new Map<string, UsageReport["empty_searches"][number]>();
  for (const { query, at } of newestFirst) {
    const entry = texts.get(query) ?? { query, count: 0, last_at: new Date(at).toISOString() };
    entry.count++;
    texts.set(query, entry);
  }
  return [...texts.values()].sort((a, b) => b.count - a.count);
}

export async function usage(deps: ReportDeps, asker: Caller, query: ReportQuery) {
  const found = await survey(deps, asker, query);
  const { totals, tools, offered, page } = found;
  const called = new Set(tools.all.filter(({ calls }) => calls > 0).map(({ name }) => name));
  const unused = offered.map(({ id }) => id).filter((id) => !called.has(id));
  return {
    complete: true,
    ...found.heading,
    totals: usageOf(totals),
    outcomes: outcomesOf(totals),
    series: found.series.map(({ start, counts }) => ({ start, ...usageOf(counts) })),
    tools: tools.rows.map(({ name, server, counts }) => ({ tool_id: name, server, ...callUsageOf(counts) })),
    servers: found.servers.rows.map(({ name, counts }) => ({ server: name, ...callUsageOf(counts) })),
    callers: found.callers.rows.map(({ name, counts }) => ({ ...parseCallerKey(name), ...usageOf(counts) })),
    empty_searches: found.isOfEveryTool ? page(byText(await deps.searches.empty(found))) : [],
    unused_tools: { count: unused.length, of: offered.length, tool_ids: page(unused) },
  } satisfies UsageReport;
}

export async function performance(deps: ReportDeps, asker: Caller, query: ReportQuery) {
  const found = await survey(deps, asker, query);
  const view = deps.view(asker);
  return {
    complete: true,
    ...found.heading,
    totals: performanceOf(found.totals),
    series: found.series.map(({ start, counts }) => ({ start, ...performanceOf(counts) })),
    tools: found.tools.rows.map(({ name, server, counts }) => {
      const figures = callPerformanceOf(counts);
      return { tool_id: name, server, ...figures, slo: sloStanding(figures, view.get(name)?.metadata.slo) };
    }),
    servers: found.servers.rows.map(({ name, counts }) => ({ server: name, ...callPerformanceOf(counts) })),
    callers: found.callers.rows.map(({ name, counts }) => ({ ...parseCallerKey(name), ...performanceOf(counts) })),
  } satisfies PerformanceReport;
}
