/** Discovery and call throughput of one and two nodes on PostgreSQL, against one on SQLite. */
import { equal } from "node:assert";
import { cpus, loadavg } from "node:os";
import { buildEvaluationTools, searchableTools } from "../src/features/evaluation/data-set.js";
import type { Discovery } from "../src/operations/schemas.js";
import { newDatabase, queryAt } from "../test/support/postgres.js";
import { gatewayOn, referenceServer, syncedGateway } from "./support/gateway.js";
import { type HttpNode, residentMegabytes, startNode } from "./support/http-node.js";
import { withPostgres } from "./support/postgres.js";
import { replayServers } from "./support/replay.js";
import { median, percentile, printTable } from "./support/report.js";
import { seedVectors } from "./support/rig.js";
import { loadSet } from "./support/sets.js";

const CALLERS = 16;
/** The set-ups take turns, so that a change in the machine's load falls on all alike. */
const TURNS = 4;
const TURN_MS = 2_500;

type Request = (node: HttpNode, serial: number) => Promise<void>;
let serial = 0;

/** Each caller keeps to one node, and sends its next request when the last is answered. */
async function turn(nodes: readonly HttpNode[], request: Request) {
  const times: number[] = [];
  const started = performance.now();
  async function keepAsking(_: unknown, caller: number): Promise<void> {
    for (let sent = started; sent < started + TURN_MS; sent = performance.now()) {
      await request(nodes[caller % nodes.length] as HttpNode, serial++);
      times.push(performance.now() - sent);
    }
  }
  await Promise.all(Array.from({ length: CALLERS }, keepAsking));
  return { times, rate: (1000 * times.length) / (performance.now() - started) };
}

async function compare(title: string, setUps: Record<string, HttpNode[]>, request: Request): Promise<void> {
  const sides = Object.entries(setUps).map(([name, nodes]) => ({
    name,
    nodes,
    turns: [] as Awaited<ReturnType<typeof turn>>[],
  }));
  for (const { nodes } of sides) await turn(nodes, request);
  for (let round = 0; round < TURNS; round++) {
    for (const { nodes, turns } of sides) turns.push(await turn(nodes, request));
  }
  const rates = sides.map(({ turns }) => median(turns.map(({ rate }) => rate)));
  const rows = sides.map(({ name, nodes, turns }, at) => {
    const times = turns.flatMap((one) => one.times);
    return {
      "Set-up": name,
      "A second": rates[at],
      Ratio: (rates[at] ?? 0) / (rates[0] ?? 0),
      "Median, ms": median(times),
      "99th percentile, ms": percentile(times, 0.99),
      "MB a node": median(nodes.map(({ pid }) => residentMegabytes(pid))),
    };
  });
  printTable(`${title}, ${CALLERS} callers (load average ${loadavg()[0]?.toFixed(1)})`, rows);
}

const call: Request = async (node, serial) => {
  const body = { parameters: { message: `call ${serial}` } };
  const { result } = await node.post<{ result: { content: { text: string }[] } }>("execute/everything__echo", body);
  equal(result.content[0]?.text, `Echo: call ${serial}`);
};

async function measure(database: string): Promise<void> {
  const { tools, queries } = await loadSet("workplace-guided");
  const upstreams = await replayServers(tools);
  const mcpServers = { ...upstreams.mcpServers, everything: referenceServer("everything") };
  const config = { mcpServers, http: { auth: "none" } };
  for (const place of [gatewayOn(config).dataDir, { url: database }])
    await seedVectors(place, searchableTools(buildEvaluationTools(tools)));
  const onSqlite = (await syncedGateway(config)).command("serve");
  const onPostgres = (await syncedGateway({ ...config, database_url: database })).command("serve");
  const nodes = await Promise.all([startNode(onSqlite), startNode(onPostgres), startNode(onPostgres)]);
  const [alone, first, second] = nodes;
  const setUps = {
    "One node on SQLite": [alone],
    "One node on PostgreSQL": [first],
    "Two nodes on PostgreSQL": [first, second],
  };
  const steps = queries.flatMap(({ query }) => query.split(";"));
  let byKeyword = 0;
  const discover: Request = async (node, serial) => {
    // The number makes each query new, so that none is answered from the cache of query vectors.
    const found = await node.post<Discovery>("discover", { query: `${steps[serial % steps.length]} ${serial}` });
    if (found.search_mode !== "hybrid") byKeyword++;
  };
  try {
    for (const node of nodes) await node.searchUntil("warm up");
    await compare("Discovery", setUps, discover);
    console.log(`\nSearches that fell back on keywords: ${byKeyword}.`);
    await compare("Calls", setUps, call);
    console.log(`\nThe nodes, their models and upstreams, the database and the load share ${cpus().length} cores.`);
  } finally {
    await Promise.all(nodes.map((node) => node.stop()));
    upstreams.close();
  }
}

export const nodes = () =>
  withPostgres("One and two nodes", async (server) => {
    const database: string = await newDatabase(server);
    await measure(database).finally(() => queryAt(server, `drop database ${new URL(database).pathname.slice(1)}`));
  });
