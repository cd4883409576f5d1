/** A bulk import of mcp-pool over HTTP, and what follows one: a search, an export, a single write and a restart. */
import { deepStrictEqual, equal } from "node:assert";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { ownerCaller } from "../src/domain/caller.js";
import { silentLog as log } from "../src/lib/log.js";
import { built } from "./support/gateway.js";
import { printTable } from "./support/report.js";
import { DATA } from "./support/sets.js";

interface Row {
  id: string;
}

const { loadConfig } = await built<typeof import("../src/config/load.js")>("config/load");
const { openGateway } = await built<typeof import("../src/gateway.js")>("gateway");
const { serveHttp } = await built<typeof import("../src/http/server.js")>("http/server");

const byId = (tools: readonly Partial<Row>[]) => new Map(tools.map((tool) => [tool.id, tool]));

export async function registry(): Promise<void> {
  const dataDir = mkdtempSync(join(tmpdir(), "toolcaddy-bench-"));
  process.on("exit", () => rmSync(dataDir, { recursive: true, force: true }));
  const configFile = join(dataDir, "config.json");
  writeFileSync(configFile, JSON.stringify({ mcpServers: {}, embeddings: "none", http: { auth: "none" } }));
  const open = async () => openGateway({ config: await loadConfig(configFile), dataDir, log });
  const owner = ownerCaller("library");
  const lines = readFileSync(join(DATA, "mcp-pool", "tools.jsonl"), "utf8")
    .trim()
    .split("\n");

  const rows: object[] = [];
  async function timed<T>(step: string, work: () => Promise<T>): Promise<T> {
    const stalls = monitorEventLoopDelay({ resolution: 5 });
    stalls.enable();
    await new Promise((resolve) => setTimeout(resolve, 10));
    const [started, cpu] = [performance.now(), process.cpuUsage()];
    const outcome = await work();
    const [ms, { user, system }] = [performance.now() - started, process.cpuUsage(cpu)];
    await new Promise((resolve) => setTimeout(resolve, 10));
    stalls.disable();
    rows.push({ step, ms, "CPU ms": (user + system) / 1000, "longest stall, ms": stalls.max / 1e6 });
    return outcome;
  }

  const gateway = await open();
  const server = await serveHttp(gateway, { host: "127.0.0.1", port: 0, dataDir, log });
  async function post(path: string, body: string, status: number): Promise<string> {
    const headers = { "content-type": "application/json" };
    const reply = await fetch(`${server.url}/api/v1/tools/${path}`, { method: "POST", headers, body });
    const text = await reply.text();
    equal(reply.status, status, text.slice(0, 500));
    return text;
  }

  const pool = await timed("Baseline: parse the file", async () => lines.map((line) => JSON.parse(line) as Row));
  const [good, bad] = [`{"tools":[${lines}]}`, `{"tools":[${lines},{"server":"a"}]}`];
  const reply = await timed(`Import ${lines.length} tools`, () => post("registry", good, 201));
  const { hits } = await timed("The first search", () => gateway.find(owner, { query: "analyze pcap", limit: 1 }));
  equal(hits[0]?.tool.name, "analyze_pcap");
  deepStrictEqual(byId(await timed("Export", () => gateway.registry.export(owner))), byId(pool));
  await gateway.search.warm();

  const one = JSON.stringify({ server: "zoo", name: "feed_okapi", inputSchema: { type: "object" } });
  await timed("Register one more, and find it", async () => {
    await post("registry", one, 201);
    equal((await gateway.find(owner, { query: "okapi", limit: 1 })).hits[0]?.tool.id, "zoo__feed_okapi");
  });
  await timed("Refuse the import for its last row", () => post("registry?replace=true", bad, 400));
  await timed("Import again, unchanged", () => post("registry?replace=true", good, 201));
  await server.close();
  await gateway.close();

  const restarted = await timed("Restart", open);
  equal(restarted.catalog.inventory().length, lines.length + 1);
  await restarted.close();
  printTable("The registry, with mcp-pool", rows);
  const { tools } = JSON.parse(reply) as { tools: { status: string }[] };
  console.log(
    `\nThe export equals the file. Quarantined: ${tools.filter(({ status }) => status !== "active").length}.`,
  );
}
