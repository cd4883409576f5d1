import stringWidth from "string-width";
import { expect, test } from "vitest";
import { run, runJson, start } from "../support/commands.js";
import { isAlive, sandbox, tool } from "../support/sandbox.js";

function withTools(tools, others = {}) {
  const box = sandbox();
  const server = box.fixture("app", { tools });
  box.writeConfig({ mcpServers: { app: server.entry, ...others } });
  return { box, server };
}

test("a table fits the width, wide characters included, and never cuts an id", async () => {
  const { box } = withTools([
    tool("get_weather", { description: "指定された都市の現在の天気と週間予報を取得します".repeat(4) }),
    tool("get_time", {
      description: "Gives the time\nin any city of the world, with its zone and its offset from UTC",
    }),
  ]);
  const lines = (await run(box, ["tools"], { env: { COLUMNS: "60" } })).stdout.split("\n");
  expect(lines.filter((line) => line.endsWith("…"))).toHaveLength(2);
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(60);
  expect((await run(box, ["tools"], { env: { COLUMNS: "10" } })).stdout).toContain("app__get_weather  read\n");
});

test("a server's text can't drive the terminal, and --json keeps it exact", async () => {
  const text = "a\x1b[31mb\x1b]0;title\x07c\rd\x08e\u009b2Jf\u202eg";
  const { box, server } = withTools([tool("act", { description: text })]);
  box.writeConfig({ mcpServers: { app: server.entry }, screening: { hold: "none", results: "off" } });
  const call = ["call", "app__act", JSON.stringify({ result: { content: [{ type: "text", text }] } })];
  for (const args of [["tools"], ["tools", "app__act"], ["find", "act"], call]) {
    const { stdout } = await run(box, args, { env: { CI: "true" } });
    expect(stdout).toContain("abcdefg");
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
  }
  const { stdout, json } = await runJson(box, call);
  expect(json.content[0].text).toBe(text);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test("a large report reaches a pipe whole, and a reader that leaves early is no error", async () => {
  const { box } = withTools([tool("act")]);
  const text = "x".repeat(2_000_000);
  const input = JSON.stringify({ result: { content: [{ type: "text", text }] } });
  expect((await run(box, ["call", "app__act", "-"], { input })).stdout).toHaveLength(text.length + 1);

  const { child, ended } = start(box, ["call", "app__act", "-"]);
  child.stdout.once("data", () => child.stdout.destroy());
  child.stdin.end(input);
  expect(await ended).toMatchObject({ status: 0, stderr: "" });
});

test("serve keeps stdout for JSON-RPC, logs broken entries, and ends with stdin", async () => {
  const { box, server } = withTools([tool("act")], { bad: { command: "${NOT_SET_ANYWHERE}" } });
  const { child, output, ended } = start(box, ["serve"]);
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  await expect.poll(() => output.stdout !== "" && server.received("tools/list").length > 0).toBe(true);
  child.stdin.end();
  const { status, stdout, stderr } = await ended;
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, result: { serverInfo: { name: "toolcaddy" } } });
  expect(stderr).toMatch(/"bad" is broken.*NOT_SET_ANYWHERE/);
  expect(server.launches().filter(({ pid }) => isAlive(pid))).toEqual([]);
});

test.skipIf(process.platform === "win32").each([
  ["SIGTERM", ["serve"], "tools/list", 0],
  ["SIGHUP", ["serve", "--http", "--port", "0"], "tools/list", 0],
  ["SIGINT", ["call", "app__act", '{"sleepMs": 600000}'], "tools/call", 130],
])("%s ends %j and its servers", async (signal, args, awaited, status) => {
  const { box, server } = withTools([tool("act")]);
  const { child, ended } = start(box, args);
  await expect.poll(() => server.received(awaited)).not.toEqual([]);
  child.kill(signal);
  expect((await ended).status).toBe(status);
  expect(server.launches().filter(({ pid }) => isAlive(pid))).toEqual([]);
});
