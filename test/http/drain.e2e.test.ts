import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveHttp } from "../../src/http/server.js";
import { silentLog } from "../../src/lib/log.js";
import { connectClient, textOf } from "../support/clients.js";
import { send, serve, TOKEN } from "../support/http.js";
import { startHttpGateway } from "../support/processes.js";
import { isAlive, owner, sandbox, tool } from "../support/sandbox.js";

const SOON = { timeout: 15_000, interval: 20 };
const done = { content: [{ type: "text", text: "done" }] };
const readiness = async (url) =>
  (await send(`${url}/health/ready`, { headers: { authorization: undefined } })).json.status;
const execute = (url, parameters) =>
  send(`${url}/api/v1/tools/execute/up__get_note`, { method: "POST", body: { parameters } });

function rig(http = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("get_note"), tool("delete_note")] });
  box.writeConfig({ mcpServers: { up: up.entry }, http });
  const received = (count) => expect.poll(() => up.received("tools/call").length, SOON).toBe(count);
  return { box, up, received };
}

async function inProcess(box, log = silentLog) {
  vi.stubEnv("TOOLCADDY_ADMIN_TOKEN", TOKEN);
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await serveHttp(await box.open(), { host: "127.0.0.1", port: 0, dataDir: box.dataDir, log });
  onTestFinished(server.close);
  return server;
}

test("a node is live at once, and ready when a search would not have to wait", async () => {
  const { url } = await serve(sandbox());
  const headers = { authorization: undefined, host: "10.1.2.3:7411" };
  expect(await send(`${url}/health/live`, { headers })).toMatchObject({ status: 200, json: { status: "ok" } });
  expect(await send(`${url}/health/ready`, { headers })).toMatchObject({ status: 503, json: { status: "starting" } });
  await expect
    .poll(() => send(`${url}/health/ready`, { headers }), SOON)
    .toMatchObject({ status: 200, raw: '{"status":"ready"}' });
});

test("at SIGTERM readiness fails first, calls in flight get their replies, and all is recorded", async () => {
  const { box, received } = rig({ drain_delay_seconds: 1 });
  const { url, child } = await startHttpGateway(box);
  const exit = once(child, "exit");
  const clients = await Promise.all(["1.x", "2.x modern"].map((sdk) => connectClient(box, { sdk, over: "http", url })));
  const stream = clients[1].client.listen({ toolsListChanged: true });
  const slow = { sleepMs: 2_500, result: done };
  const [rest, ...mcp] = [execute(url, slow), ...clients.map(({ call }) => call("up__get_note", slow))];
  await received(3);

  child.kill("SIGTERM");
  await expect.poll(() => readiness(url), SOON).toBe("draining");
  // As npx would.
  child.kill("SIGTERM");
  expect(await execute(url, {})).toMatchObject({ status: 200, headers: { connection: "close" } });
  const find = () => send(`${url}/api/v1/tools/discover`, { method: "POST", body: { query: "note" } });
  await expect.poll(find, SOON).toMatchObject({ status: 503, headers: { "retry-after": "1" }, json: { code: "busy" } });
  expect((await send(`${url}/health`)).status).toBe(200);

  expect((await rest).json.result).toEqual(done);
  expect((await Promise.all(mcp)).map(textOf)).toEqual(["done", "done"]);
  expect(await (await stream).closed).toBe("graceful");
  expect(await exit).toEqual([0, null]);
  const after = await box.open(undefined, { oneShot: true });
  expect(await after.auditLog.recentCalls(owner, { limit: 10 })).toHaveLength(4);
});

test.for(["2.x legacy", "2.x modern"])("a call that waits for a %s user's answer may finish", async (sdk) => {
  const { box } = rig();
  const { url, drain, close } = await inProcess(box);
  const { client, call } = await connectClient(box, { sdk, over: "http", url, capabilities: { elicitation: {} } });
  let stopped;
  client.setRequestHandler("elicitation/create", async () => {
    stopped = drain(0).then(close);
    await delay(200);
    return { action: "accept", content: {} };
  });
  expect(textOf(await call("up__delete_note", { result: done }))).toBe("done");
  await stopped;
});

test("a call that outlasts the limit is cut off, with a warning", async () => {
  const { box, received } = rig({ drain_seconds: 0 });
  const warn = vi.fn();
  const { url, drain, close } = await inProcess(box, { ...silentLog, warn });
  const reply = execute(url, { sleepMs: 600_000 }).catch((error) => error);
  await received(1);
  await drain(0).then(close);
  expect(await reply).toMatchObject({ code: "ECONNRESET" });
  expect(warn).toHaveBeenCalledWith(expect.stringMatching(/still in flight.*: 1\.$/));
});

test("a second signal ends it at once, and its servers too", async () => {
  const { box, up, received } = rig({ drain_seconds: 600 });
  const { url, child } = await startHttpGateway(box);
  execute(url, { sleepMs: 600_000 }).catch(() => {});
  await received(1);
  const signals = setInterval(() => child.kill("SIGTERM"), 200);
  expect(await once(child, "exit").finally(() => clearInterval(signals))).toEqual([143, null]);
  await expect.poll(() => up.launches().some(({ pid }) => isAlive(pid)), SOON).toBe(false);
});
