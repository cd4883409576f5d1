import { spawnSync } from "node:child_process";
import { expect, test, vi } from "vitest";
import { textOf } from "../support/clients.js";
import { startEverything } from "../support/processes.js";
import { CLI, callOn, idsOn, isAlive, sandbox, tool } from "../support/sandbox.js";

async function gatewayWith(script = {}, entry = {}) {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("work"), tool("other")], ...script });
  return { box, up, gateway: await box.open({ mcpServers: { up: { ...up.entry, ...entry } } }) };
}

test.each(["null", '"done"', "[1]"])(
  "a result of %s fails its call at once, and the server goes on",
  async (rawResult) => {
    const { gateway, up } = await gatewayWith();
    await expect(callOn(gateway, "up__work", { rawResult })).rejects.toMatchObject({
      code: "upstream_failed",
      message: expect.stringContaining("not an object"),
    });
    await callOn(gateway, "up__work");
    expect(up.launches()).toHaveLength(1);
  },
);

test("content that is not a list of blocks arrives as text", async () => {
  const { gateway } = await gatewayWith();
  expect(await callOn(gateway, "up__work", { rawResult: '{"content":"hello","_meta":null}' })).toEqual({
    content: [{ type: "text", text: "hello" }],
  });
});

test.each([
  ["boom", /boom/],
  [{ code: -32000, message: "Quota", data: { retry_in: 30 } }, /Quota.*"retry_in":30/],
])("the error %j is told", async (error, told) => {
  const { gateway } = await gatewayWith();
  await expect(callOn(gateway, "up__work", { error })).rejects.toThrow(told);
  expect(gateway.servers.list()[0].state).toBe("ready");
});

test("after an HTTP server restarts and forgets the session, the next call succeeds", async () => {
  const first = await startEverything("streamableHttp");
  const gateway = await sandbox().open({ mcpServers: { up: { url: first.url } } });
  await callOn(gateway, "up__echo", { message: "one" });
  await first.kill();
  await startEverything("streamableHttp", first.port);
  expect(textOf(await callOn(gateway, "up__echo", { message: "two" }))).toMatch(/^Echo: two\n.*state_lost/);
});

test("a server that is only listed, never called, is stopped when idle", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  const { gateway, up } = await gatewayWith({ ownProcess: true });
  await gateway.catalog.waitForListings();
  vi.advanceTimersByTime(6 * 60_000);
  await gateway.sync();
  vi.advanceTimersByTime(6 * 60_000);
  vi.useRealTimers();
  await expect.poll(() => isAlive(up.launches()[0].pid)).toBe(false);
  expect(gateway.servers.list()[0].state).toBe("ready");
});

test("lists and overrides may name a tool by its id, and a name that matches nothing draws a warning", async () => {
  const { gateway } = await gatewayWith(
    {},
    { deny_tools: ["up__other", "wrok"], tool_overrides: { up__work: { safety: "destructive" } } },
  );
  await gateway.catalog.waitForListings();
  expect(idsOn(gateway)).toEqual(["up__work"]);
  expect(gateway.catalog.inventory()[0].safety).toBe("destructive");
  expect(gateway.servers.list()[0].warnings).toEqual([expect.stringContaining('"wrok"')]);
});

test("requests that are piped in are all answered, bad lines included", async () => {
  const { box, gateway } = await gatewayWith();
  await gateway.catalog.waitForListings();
  const initialize = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "script", version: "1" } };
  const input = [
    JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: initialize }),
    "not json",
    JSON.stringify({ id: 2, method: "tools/list" }),
    JSON.stringify({ jsonrpc: "2.0", id: 3, method: "tools/call", params: { name: "up__work" } }),
  ].join("\r\n");
  const { stdout, status } = spawnSync(process.execPath, [CLI, "serve"], { env: box.env, input, encoding: "utf8" });
  const answers = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(Object.fromEntries(answers.map(({ id, error }) => [id, error?.code ?? "ok"]))).toEqual({
    1: "ok",
    undefined: -32700,
    2: -32600,
    3: "ok",
  });
  expect(status).toBe(0);
});
