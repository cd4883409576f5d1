/** Checks a report's query against the caller's rights, and reads the counts that it selects. */
import type { CatalogView } from "../../catalog/view.js";
import { addCounts, type Counts, type SortKey, sortKeyCounts } from "../../domain/analytics/counts.js";
import { coveringPeriods, periodEnd, periodKey, periodStart, startsWithin } from "../../domain/analytics/periods.js";
import type { Caller } from "../../domain/caller.js";
import { holdsRole } from "../../domain/roles.js";
import { groupBy } from "../../lib/collections.js";
import { GatewayError } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { shorten } from "../../lib/text.js";
import type { Axis, Cell, RankedRow } from "../../store/analytics/read.js";
import type { Recounted } from "../../store/analytics/recount.js";
import { asSubject } from "../../store/analytics/roll-up.js";
import { type Callers, callerKey } from "../../store/analytics/tables.js";
import type { ReportQuery, Selection } from "./api.js";
import { invalid, type RangeDeps, readRange } from "./range.js";

/** Whose activity is asked for, or undefined for everyone's. By default, all that the asker audits, else their own. */
export function selectCaller(asker: Caller, { caller, tenant }: Selection): Callers | undefined {
  if (caller === undefined && tenant === undefined && holdsRole(asker, "auditor", {})) return undefined;
  const who = { principal: caller ?? asker.principal, tenant: tenant ?? asker.tenant };
  if (holdsRole(asker, "auditor", { tenant: who.tenant })) return caller === undefined ? { tenant: who.tenant } : who;
  if (who.principal === asker.principal && who.tenant === asker.tenant) return who;
  throw new GatewayError("forbidden", "Only an admin or an auditor of their tenant may see others' activity.", {
    hint: 'Leave out "caller" and "tenant" to see your own.',
  });
}

const DEFAULT_LIMIT = 20;

export interface QueryDeps extends RangeDeps {
  view(caller: Caller): CatalogView;
}

function whoseRows(who: Callers | undefined): Pick<Cell, "caller" | "tenant"> {
  if (!who) return { caller: "" };
  const { tenant, principal } = who;
  return principal === undefined ? { tenant } : { caller: callerKey({ tenant, principal }) };
}

/** Every event changes the counts of its month. */
export async function markOf({ reader }: QueryDeps, asker: Caller): Promise<string> {
  const cell: Cell = { kind: "all", subject: "", ...whoseRows(selectCaller(asker, {})) };
  const [counts = []] = (await reader.byPeriod(cell, [periodKey("month", Date.now())])).values();
  return fingerprintJson(Object.fromEntries(counts));
}

const total = (parts: readonly { counts: Counts }[] = [], start: Counts = new Map()) =>
  parts.reduce((sum, { counts }) => addCounts(sum, counts), start);

/** Adds the counts at a range's ends, by name, to the standings from its roll-ups. */
function withEnds(standings: RankedRow[], ends: ReadonlyMap<string, Recounted[]>, sort: SortKey): RankedRow[] {
  const rows = new Map(standings.map((row) => [row.name, row]));
  for (const [name, groups] of ends) {
    if (!name) continue;
    let { server = groups[0]?.server ?? "", calls = 0, score = 0 } = rows.get(name) ?? {};
    for (const { counts } of groups) {
      const more = sortKeyCounts(counts);
      calls += more.calls;
      score += more[sort];
    }
    rows.set(name, { name, server, calls, score });
  }
  return [...rows.values()];
}

function unknown(noun: string, name: string, nearest: string | undefined): GatewayError {
  return new GatewayError("not_found", `There is no ${noun} ${JSON.stringify(shorten(name, 100))}.`, {
    hint: nearest ? `The nearest is ${nearest}.` : `Leave "${noun}" out to see them all.`,
  });
}

export async function readReportCounts(deps: QueryDeps, asker: Caller, query: ReportQuery) {
  const { reader } = deps;
  const { server, sort = "calls", limit = DEFAULT_LIMIT, offset = 0 } = query;
  if (server && query.tool)
    throw invalid('"tool" and "server" can\'t be used together.', "A tool's id names its server.");
  const who = selectCaller(asker, query);
  const { interval, from, to, whole, ...range } = await readRange(deps, query, who);
  const termsWithin = (start: number, end: number) =>
    coveringPeriods(Math.max(start, whole.from), Math.min(end, whole.to), Date.now());
  const terms = termsWithin(whole.from, whole.to);
  const view = deps.view(asker);
  const tool = query.tool && (view.get(query.tool)?.id ?? query.tool);
  const whose = whoseRows(who);
  const isAuditor = holdsRole(asker, "auditor", { tenant: who?.tenant });
  const kind = tool ? "tool" : server ? "server" : "all";
  const cell: Cell = { kind, ...whose, subject: tool ?? server ?? "" };
  const page = <Item>(items: readonly Item[]) => items.slice(offset, offset + limit);

  const subject = asSubject(cell.subject);
  const ends = range.ends.filter((group) => kind === "all" || group[kind] === subject);
  const points = startsWithin(interval, from, to).map((start) => ({
    start,
    terms: termsWithin(start, periodEnd(interval, start)),
  }));
  const periods = await reader.byPeriod(
    cell,
    points.flatMap((point) => point.terms.map(({ period }) => period)),
  );
  // An auditor may ask about what has since been removed.
  const isHistory = isAuditor && (periods.size > 0 || ends.length > 0);
  if (tool && !view.get(tool) && !isHistory) throw unknown("tool", tool, view.nearest(tool)[0]);
  if (server && !view.knows(server) && !isHistory) throw unknown("server", server, undefined);

  async function list(within: Cell, axis: Axis, only: string | undefined, shown: (name: string) => unknown) {
    const atEnds = groupBy(
      ends,
      (group) => group[axis === "caller" ? axis : within.kind === "tool" ? "tool" : "server"],
    );
    const all = withEnds(await reader.standings(within, axis, terms, { sort, only, server }), atEnds, sort)
      .filter(({ name }) => isAuditor || shown(name))
      .sort((a, b) => b.score - a.score || b.calls - a.calls || (a.name < b.name ? -1 : 1));
    const names = page(all).map(({ name }) => name);
    const counts = await reader.byName(within, axis, terms, names);
    return {
      all,
      rows: page(all).map((row) => ({ ...row, counts: total(atEnds.get(row.name), counts.get(row.name)) })),
    };
  }
  const [tools, callers] = await Promise.all([
    list({ ...cell, kind: "tool" }, "subject", tool, view.get),
    list(cell, "caller", whose.caller || undefined, () => true),
  ]);
  const asServers = (row: (typeof tools.rows)[number]) => ({ ...row, name: row.server });
  const servers = tool
    ? { all: tools.all, rows: tools.rows.map(asServers) }
    : await list({ ...cell, kind: "server" }, "subject", server, view.knows);

  const iso = (at: number) => new Date(at).toISOString();
  const endsByStart = groupBy(ends, ({ hour }) => periodStart(interval, hour));
  const series = points.map(({ start, terms }) => ({
    start: iso(start),
    counts: terms.reduce(
      (sum, { period, sign }) => addCounts(sum, periods.get(period) ?? [], sign),
      total(endsByStart.get(start)),
    ),
  }));
  const active = { tools: tools.all.length, servers: servers.all.length, callers: callers.all.length };
  return {
    heading: { since: iso(from), until: iso(to), interval, active },
    totals: total(series),
    ...{ series, tools, servers, callers, who, from, to, page },
    isOfEveryTool: kind === "all",
    offered: view.tools.filter((one) => (!tool || one.id === tool) && (!server || one.server === server)),
  };
}
