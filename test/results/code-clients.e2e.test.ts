import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { text } from "../calls/rig.js";
import { recordingServer } from "../rest/recorder.js";
import { textOf } from "../support/clients.js";
import { serve, TOKEN } from "../support/http.js";
import { CLI, sandbox, tool } from "../support/sandbox.js";

const CODEX = "codex-mcp-client";
const NOTES = "toolcaddy/notes";
const log = Array.from({ length: 10_000 }, (_, at) => `${at % 1000 === 500 ? "ERROR" : "info"} step ${at}`).join("\n");
const returning = (result) => ({ name: "up__get_errors", arguments: { result } });

async function connect(name, { era = "legacy", over = "http", servers = {}, ...config } = {}) {
  const box = sandbox();
  const inputSchema = { type: "object", properties: { result: {}, error: {} } };
  const up = box.fixture("up", { tools: [tool("get_errors", { inputSchema })] });
  box.writeConfig({ mcpServers: { up: up.entry, ...servers }, ...config });
  const transport =
    over === "stdio"
      ? new StdioClientTransport({ command: process.execPath, args: [CLI, "serve"], env: box.env, stderr: "ignore" })
      : new StreamableHTTPClientTransport(new URL("/mcp", (await serve(box, null)).url), {
          requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
        });
  const versionNegotiation = era === "modern" ? { mode: { pin: "2026-07-28" } } : undefined;
  const client = new Client({ name, version: "1" }, { versionNegotiation });
  await client.connect(transport);
  onTestFinished(() => client.close());
  // The client then checks results against the listed output schemas.
  await client.listTools();
  return (tool, args = {}) => client.callTool({ name: tool, arguments: args });
}

async function pagedService() {
  const api = await recordingServer(({ url }, response) => {
    const bodies = { "/list": "[1,2]", "/page": '{"rows":[1,2]}', "/large": JSON.stringify({ log }) };
    response.writeHead(200, { "content-type": "application/json", "x-total-count": "500" }).end(bodies[url]);
  });
  const get = (name, outputSchema = undefined) => ({ name, method: "GET", endpoint: `/${name}`, outputSchema });
  const closed = { type: "object", properties: { rows: { type: "array" } }, additionalProperties: false };
  return {
    api: {
      type: "rest",
      url: api.url,
      http_tools: [get("list", { type: "array" }), get("page", closed), get("large")],
    },
  };
}

test.each(["legacy", "modern"].flatMap((era) => ["stdio", "http"].map((over) => [era, over])))(
  "a script gets large results whole: %s over %s",
  async (era, over) => {
    const call = await connect(CODEX, { era, over });
    const large = returning({ content: [text(log)] });
    expect((await call("call_read_tool", large)).content).toEqual([text(log)]);
    expect((await call(large.name, large.arguments)).content).toEqual([text(log)]);
    expect(textOf(await call(large.name, { error: { code: 1, message: log } }))).toContain("ERROR step 5500");

    const both = returning({ content: [text("two")], structuredContent: { count: 2 } });
    const { content } = await call("call_read_tool", { calls: [large, both] });
    expect(content.map((block) => [block.text, block._meta["toolcaddy/call"]])).toEqual([
      [log, { index: 0 }],
      ["two", { index: 1, structuredContent: { count: 2 } }],
    ]);
  },
);

test("a script is told which call of a list failed", async () => {
  const call = await connect(CODEX);
  const calls = [returning({ content: [text("no")], isError: true }), returning({})];
  const reply = await call("call_read_tool", { calls });
  expect(reply.isError).toBe(true);
  expect(textOf(reply)).toMatch(/Call 1 failed.*\nno\n.*not run/);
});

test("a script finds notes beside its data, and never in it", async () => {
  const call = await connect(CODEX, { servers: await pagedService() });
  const page = await call("api__page");
  expect(page.content).toEqual([{ ...text('{"rows":[1,2]}'), _meta: { [NOTES]: ["X-Total-Count: 500"] } }]);
  expect(page.structuredContent).toEqual({ rows: [1, 2] });

  const stray = await call("call_read_tool", {
    name: "up__get_errors",
    arguments: { result: { content: [text("[]")] }, x: 1 },
  });
  expect(stray.content).toEqual([{ ...text("[]"), _meta: { [NOTES]: [expect.stringContaining('"x"')] } }]);
});

test.each(["legacy", "modern"].flatMap((era) => ["direct_discovery", "direct_flat"].map((mode) => [era, mode])))(
  "a client that shows only structuredContent sees paging headers: %s, %s",
  async (era, mode) => {
    const call = await connect("claude-code", { era, servers: await pagedService(), tool_exposure_mode: mode });
    const notes = { [NOTES]: ["X-Total-Count: 500"] };
    expect((await call("api__page")).structuredContent).toEqual({ rows: [1, 2], ...notes });
    expect((await call("api__list")).structuredContent).toEqual({ result: [1, 2], ...notes });
  },
);

test("a server can't replace the notes in structuredContent", async () => {
  const call = await connect("claude-code");
  const result = { content: [], structuredContent: { a: 1, [NOTES]: [] } };
  const reply = await call("call_read_tool", { name: "up__get_errors", arguments: { result, x: 1 } });
  expect(reply.structuredContent).toEqual({ a: 1, [NOTES]: [expect.stringContaining('"x"')] });
});

test("a note stays beside a preview, but a server can't pass its content off as one", async () => {
  const call = await connect("claude-code", { servers: await pagedService() });
  const { content } = await call("api__large");
  expect(content.map((block) => block.text)).toEqual([expect.stringMatching(/^handle: /), "X-Total-Count: 500"]);
  const marked = { ...text(log), _meta: { "toolcaddy/note": "reply" } };
  expect(textOf(await call("call_read_tool", returning({ content: [marked] }))).length).toBeLessThan(5000);
});
