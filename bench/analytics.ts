import { sql } from "kysely";
import type { UsageEvent } from "../src/domain/event.js";
import type { UsageReport } from "../src/features/analytics/documents.js";
import type { StoreLocation } from "../src/store/open.js";
import { newDatabase } from "../test/support/postgres.js";
import { countFrom } from "./support/count.js";
import { built, gatewayOn } from "./support/gateway.js";
import { startNode } from "./support/http-node.js";
import { withPostgres } from "./support/postgres.js";
import { median, printTable } from "./support/report.js";
import { SPREAD, toolAt, usageEvents } from "./support/usage-events.js";

const EVENTS = 1_000_000;
const BATCH = 20_000;
const REPEATS = 5;
const TARGET_MS = 200;
const WORKSPACE = "analytics";

const PERIODS = {
  "24 hours, by hour": "since=24h",
  "7 days (the default)": "",
  "14 days, by hour": "since=14d&interval=hour",
  "30 days": "since=30d",
  "90 days": "since=90d",
  "75 to 15 days ago": "since=75d&until=15d",
  "A year, by month": "since=365d&interval=month",
};
/** Each names the busiest of its kind. */
const FILTERS = ["", "sort=errors", "tool=s0__t0", "server=s0", "caller=p0", "caller=p0&server=s0"];

async function timed<T>(work: () => Promise<T>): Promise<[ms: number, outcome: T]> {
  const started = performance.now();
  const outcome = await work();
  return [performance.now() - started, outcome];
}

/** Through the gateway's own store, so that the roll-ups are made as they are in use. */
async function fill(place: StoreLocation, count: number): Promise<void> {
  const { openStore } = await built<typeof import("../src/store/store.js")>("store/store");
  const store = await openStore(place, WORKSPACE, 30);
  const batch: UsageEvent[] = [];
  for (const event of usageEvents(count)) if (batch.push(event) === BATCH) await store.events.append(batch.splice(0));
  await store.events.append(batch);
  await store.close();
}

async function measure(name: string, given: StoreLocation | undefined, count: number): Promise<void> {
  const [dataDir, url] = typeof given === "string" ? [given] : [undefined, given?.url];
  const settings = { workspace: WORKSPACE, embeddings: "none", http: { auth: "none" }, database_url: url };
  const gateway = gatewayOn({ ...settings, audit: { retention_days: SPREAD.days + 2 } }, dataDir);
  const place = given ?? gateway.dataDir;
  const { openConnection } = await built<typeof import("../src/store/open.js")>("store/open");
  const { tables } = await openConnection(place);
  const ours = sql<{ found: number }>`select count(*) as found from events
    where workspace = ${WORKSPACE} and kind in ('find', 'call', 'refusal')`;
  const found = (await ours.execute(tables)).rows[0]?.found;
  if (found && found !== count) throw new Error(`The store holds ${found} events, not ${count}. Name an empty one.`);
  const [fillMs] = found ? [] : await timed(() => fill(place, count));
  // As autovacuum would have in 90 days.
  if (url) await sql`vacuum analyze`.execute(tables);
  const node = await startNode(gateway.command("serve"));
  const tools = Array.from({ length: SPREAD.tools }, (_, at) => ({ ...toolAt(at), description: `Does job ${at}.` }));
  const inputSchema = { type: "object" };
  await node.post("registry?replace=true", { tools: tools.map((tool) => ({ ...tool, inputSchema })) });

  async function get(route: string, ...parameters: string[]): Promise<UsageReport> {
    const reply = await fetch(`${node.url}/api/v1/analytics/${route}?${parameters.filter(Boolean).join("&")}`);
    if (!reply.ok) throw new Error(await reply.text());
    return (await reply.json()) as UsageReport;
  }

  async function usualMs(route: string, ...parameters: string[]): Promise<number> {
    const times: number[] = [];
    while (times.length < REPEATS) times.push((await timed(() => get(route, ...parameters)))[0]);
    return median(times);
  }

  /** Far less than a report: one grouping, and no percentiles. */
  const scan = ({ since, until }: UsageReport) =>
    sql<{ calls: number }>`select tool_id, count(*) as calls, avg(duration_ms) from events
      where workspace = ${WORKSPACE} and kind = 'call' and at >= ${Date.parse(since)} and at < ${Date.parse(until)}
      group by tool_id`.execute(tables);

  const rows = [];
  for (const [period, parameters] of Object.entries(PERIODS)) {
    const report = await get("usage", parameters);
    const [scanMs, raw] = await timed(() => scan(report));
    const calls = raw.rows.reduce((sum, row) => sum + row.calls, 0);
    if (calls !== report.totals.calls) throw new Error(`${period}: ${report.totals.calls} calls, and ${calls} stored.`);
    const slowest = { usage: 0, performance: 0 };
    for (const route of ["usage", "performance"] as const) {
      for (const filter of FILTERS) slowest[route] = Math.max(slowest[route], await usualMs(route, parameters, filter));
    }
    rows.push({
      Period: period,
      Calls: calls,
      "/usage, ms": slowest.usage,
      "/performance, ms": slowest.performance,
      "Scan of the events, ms": scanMs,
      "Slower route / scan": Math.max(slowest.usage, slowest.performance) / scanMs,
    });
  }
  await Promise.all([node.stop(), tables.destroy()]);
  const pace = fillMs ? `at ${Math.round((1000 * fillMs) / count)} µs each` : "by an earlier run";
  const stored = `${count.toLocaleString("en")} events, stored ${pace}`;
  printTable(`${name}, ${stored}: the slowest filter's median (target: ${TARGET_MS} ms)`, rows);
}

/**
 * Both reports over HTTP, each with its totals, series and three lists, beside a scan of the raw events. `kept` is a
 * data folder or a database's URL, which is filled only if it is empty.
 */
export async function analytics([given, only, kept]: string[] = []): Promise<void> {
  const count = countFrom(given, EVENTS);
  if (only !== "postgres") await measure("SQLite", kept, count);
  if (only === "sqlite") return;
  if (kept) return measure("PostgreSQL", { url: kept }, count);
  await withPostgres("Analytics on PostgreSQL", async (server) =>
    measure("PostgreSQL", { url: await newDatabase(server) }, count),
  );
}
