/** Reads all the counts that a report is made of. */
import type { CatalogView } from "../../catalog/view.js";
import { addAll, type Counts } from "../../domain/analytics/counts.js";
import { cover, periodOf, startsWithin } from "../../domain/analytics/periods.js";
import type { Caller } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";
import { shorten } from "../../search/reply/shorten.js";
import type { Axis, Cell, RollUpReader } from "../../store/analytics/read.js";
import { callerKeyOf } from "../../store/analytics/tables.js";
import type { ReportQuery } from "./api.js";
import { invalid, rangeIn, whoIn } from "./scope.js";

const DEFAULT_LIMIT = 20;

export interface SurveyDeps {
  view(caller: Caller): CatalogView;
  reader: RollUpReader;
}

function unknown(noun: string, name: string, nearest: string | undefined): GatewayError {
  return new GatewayError("not_found", `There is no ${noun} ${JSON.stringify(shorten(name, 100))}.`, {
    hint: nearest ? `The nearest is ${nearest}.` : `Leave "${noun}" out to see them all.`,
  });
}

export async function survey({ reader, view: viewOf }: SurveyDeps, asker: Caller, query: ReportQuery) {
  const { server, sort = "calls", limit = DEFAULT_LIMIT, offset = 0 } = query;
  if (server && query.tool)
    throw invalid('"tool" and "server" can\'t be used together.', "A tool's id names its server.");
  const who = whoIn(asker, query);
  const { interval, from, to } = rangeIn(query);
  const terms = cover(from, to, Date.now());
  const view = viewOf(asker);
  const tool = query.tool && (view.get(query.tool)?.id ?? query.tool);
  const caller = who ? callerKeyOf(who) : "";
  const kind = tool ? "tool" : server ? "server" : "all";
  const cell: Cell = { kind, caller, subject: tool ?? server ?? "" };
  const page = <Item>(items: readonly Item[]) => items.slice(offset, offset + limit);

  const starts = startsWithin(interval, from, to);
  const periods = await reader.byPeriod(
    cell,
    starts.map((start) => periodOf(interval, start)),
  );
  // An admin may ask about what has since been removed.
  const isHistory = asker.admin && periods.size > 0;
  if (tool && !view.get(tool) && !isHistory) throw unknown("tool", tool, view.nearest(tool)[0]);
  if (server && !view.knows(server) && !isHistory) throw unknown("server", server, undefined);

  async function list(within: Cell, axis: Axis, only: string | undefined, shown: (name: string) => unknown) {
    const all = (await reader.standings(within, axis, terms, { sort, only, server }))
      .filter(({ name }) => asker.admin || shown(name))
      .sort((a, b) => b.score - a.score || b.calls - a.calls || (a.name < b.name ? -1 : 1));
    const names = page(all).map(({ name }) => name);
    const counts = await reader.byName(within, axis, terms, names);
    return { all, rows: page(all).map((row) => ({ ...row, counts: counts.get(row.name) ?? (new Map() as Counts) })) };
  }
  const [tools, callers] = await Promise.all([
    list({ ...cell, kind: "tool" }, "subject", tool, view.get),
    list(cell, "caller", who && caller, () => true),
  ]);
  const asServers = (row: (typeof tools.rows)[number]) => ({ ...row, name: row.server });
  const servers = tool
    ? { all: tools.all, rows: tools.rows.map(asServers) }
    : await list({ ...cell, kind: "server" }, "subject", server, view.knows);

  const iso = (at: number) => new Date(at).toISOString();
  const series = starts.map((start) => ({
    start: iso(start),
    counts: periods.get(periodOf(interval, start)) ?? (new Map() as Counts),
  }));
  const active = { tools: tools.all.length, servers: servers.all.length, callers: callers.all.length };
  return {
    heading: { since: iso(from), until: iso(to), interval, active },
    totals: series.reduce<Counts>((sum, { counts }) => addAll(sum, counts), new Map()),
    ...{ series, tools, servers, callers, who, from, to, page },
    isOfEveryTool: kind === "all",
    offered: view.tools.filter((one) => (!tool || one.id === tool) && (!server || one.server === server)),
  };
}
