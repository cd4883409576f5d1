import { execFile, execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import Libsql from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { run, runJson } from "../support/commands.js";
import { CLI, callOn, fromRoot, owner, sandbox, tool } from "../support/sandbox.js";

const canLimit = spawnSync("prlimit", ["--version"]).status === 0;
const NO_PRLIMIT = "A full disk is imitated with prlimit, which this system lacks.";

/** A server that writes no file, since it inherits the limit on their size. */
const QUIET_SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "q", version: "1" } },
    "tools/list": { tools: [{ name: "get_time", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "noon" }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

async function synced() {
  const box = sandbox();
  const script = join(box.home, "quiet.cjs");
  writeFileSync(script, QUIET_SERVER);
  box.writeConfig({ mcpServers: { clock: { command: process.execPath, args: [script] } } });
  expect((await run(box, ["sync"])).status).toBe(0);
  return box;
}

test("with a data folder that can't be made, finds and calls go on from memory, and approvals are refused", async () => {
  const box = sandbox();
  const dataDir = join(box.configFile, "data");
  const up = box.fixture("up", { tools: [tool("get_time"), tool("delete_all")] });
  const warn = vi.fn();
  const config = { mcpServers: { up: up.entry }, policy: "strict" };
  const gateway = await box.open(config, { dataDir, log: { info() {}, warn } });
  await gateway.catalog.waitForListings();
  expect((await gateway.find(owner, { query: "time", limit: 1 })).hits[0].tool.id).toBe("up__get_time");
  expect((await callOn(gateway, "up__get_time")).content).toHaveLength(1);
  await expect(callOn(gateway, "up__delete_all")).rejects.toMatchObject({ code: "store_unavailable" });
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("Finds and calls go on"));
  expect(await runJson(box, ["status", "--data-dir", dataDir])).toMatchObject({
    status: 0,
    json: { store_problem: expect.stringContaining(dataDir) },
  });
});

test("on a disk that is full from the start, the stored catalog serves, and status says so", async ({ skip }) => {
  skip(!canLimit, NO_PRLIMIT);
  const box = await synced();
  const full = async (...args) => {
    const command = ["--fsize=0", process.execPath, CLI, ...args, "--json"];
    return JSON.parse((await promisify(execFile)("prlimit", command, { env: box.env })).stdout);
  };
  expect(await full("status")).toMatchObject({
    tool_count: 1,
    store_problem: expect.stringContaining("can't be written"),
  });
  expect((await full("find", "time")).tools[0].tool_id).toBe("clock__get_time");
  expect((await full("call", "clock__get_time")).content[0].text).toBe("noon");
  expect((await runJson(box, ["status"])).json.store_problem).toBeUndefined();
});

test.for(["from the start", "mid-run"])(
  "calls go on when the disk is full %s, and are recorded once it has room",
  { timeout: 60_000 },
  async (when, { skip }) => {
    skip(!canLimit, NO_PRLIMIT);
    const box = await synced();
    const args = [`--fsize=${when === "mid-run" ? "unlimited" : 0}:`, process.execPath, CLI, "serve", "--no-daemon"];
    const transport = new StdioClientTransport({ command: "prlimit", args, env: box.env, stderr: "pipe" });
    let log = "";
    transport.stderr.on("data", (text) => {
      log += text;
    });
    const client = new Client({ name: "test", version: "1" });
    await client.connect(transport);
    onTestFinished(() => client.close());
    const limit = (size) => execFileSync("prlimit", ["--pid", String(transport.pid), `--fsize=${size}:`]);
    const ask = async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;

    limit(0);
    expect(await ask("clock__get_time")).toBe("noon");
    await vi.waitFor(() => expect(log).toMatch(/can't be written: .*disk/), { timeout: 10_000 });
    expect(await ask("find_tools", { query: "time" })).toContain("clock__get_time");
    expect(await ask("clock__get_time")).toBe("noon");

    limit("unlimited");
    const observer = await box.open(undefined, { oneShot: true });
    await vi.waitFor(async () => expect(await observer.auditLog.recentCalls(owner, { limit: 9 })).toHaveLength(2), {
      timeout: 30_000,
      interval: 200,
    });
  },
);

test.for(["with", "without"])("a read-only store %s its log is read, and left as it was", async (log, { skip }) => {
  skip(process.platform === "win32", "Windows does not make a folder read-only by its mode.");
  const box = await synced();
  const file = join(box.dataDir, "toolcaddy.db");
  if (log === "without") {
    const db = new Libsql(file);
    db.exec("pragma wal_checkpoint(truncate)");
    db.close();
    expect(readdirSync(box.dataDir)).toEqual(["toolcaddy.db"]);
  }
  const files = () => readdirSync(box.dataDir).map((name) => join(box.dataDir, name));
  for (const path of [box.home, box.dataDir, ...files()]) chmodSync(path, 0o555);
  onTestFinished(() => {
    for (const path of [box.home, box.dataDir]) chmodSync(path, 0o700);
  });
  const before = files().map((path) => readFileSync(path, "base64"));
  // Modes don't bind root, so the child gives root up once its code is loaded.
  const program = `
    import { openStore } from ${JSON.stringify(pathToFileURL(fromRoot("dist/store/store.js")).href)};
    if (process.getuid() === 0) process.setuid(65534);
    const store = await openStore(process.argv[1], process.argv[2]);
    console.log(JSON.stringify([[...(await store.listings.records("clock")).keys()], await store.probe()]));`;
  const args = ["--input-type=module", "-e", program, box.dataDir, box.configFile];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  expect(JSON.parse(stdout)).toEqual([["clock__get_time"], expect.stringContaining("readonly")]);
  expect(files().map((path) => readFileSync(path, "base64"))).toEqual(before);
});
