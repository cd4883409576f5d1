import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { ownerCaller } from "../../src/domain/caller.js";
import { serveHttp } from "../../src/http/server.js";
import { createGateway } from "../../src/index.js";
import { validateSync } from "../../src/lib/json-schema/validate.js";
import { sandbox, tool } from "../support/sandbox.js";
import { caller, gatewayWith } from "./rig.js";

const string = { type: "string" };
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const codeOf = (result) => result._meta?.["toolcaddy/error"]?.code;
const MAIL = [
  tool("send_email", { inputSchema: object({ to: string }) }),
  tool("send_any"),
  tool("send_fax", { inputSchema: object({ to: string, dryRun: { type: "boolean" } }) }),
];

test.each([
  ["send_email", { dry_run: true }, 'beside "arguments"'],
  ["send_email", { dryRun: "true" }, 'beside "arguments"'],
  ["send_any", { dry_run: true }, 'beside "arguments"'],
  ["send_fax", { dry_run: true }, '"dryRun"'],
])("%s is not sent with %j, which it would ignore", async (name, flag, hint) => {
  const { gateway, call, sent } = await gatewayWith(MAIL);
  const target = { name: `up__${name}`, arguments: { to: "a", ...flag } };
  expect(codeOf(await call("call_tool", target))).toBe("arguments_invalid");
  expect(codeOf(await call("call_tool", { calls: [target] }))).toBe("arguments_invalid");
  await expect(gateway.call(ownerCaller("http"), target)).rejects.toMatchObject({
    code: "arguments_invalid",
    hint: expect.stringContaining(hint),
  });
  expect(sent()).toEqual([]);
});

test("a tool's own dry run key is sent, and so is a call that says it is no dry run", async () => {
  const { call, sent } = await gatewayWith(MAIL);
  await call("up__send_fax", { dryRun: true });
  await call("up__send_email", { dry_run: false });
  expect(sent()).toEqual([{ dryRun: true }, { dry_run: false }]);
});

test("a key that Gemini CLI adds is dropped wherever it stands, unless the tool declares it", async () => {
  const added = { wait_for_previous: true };
  const { call, sent } = await gatewayWith([
    tool("get_page", { inputSchema: object({ id: string }, { additionalProperties: false }) }),
    tool("get_any"),
    tool("get_turn", { inputSchema: object({ wait_for_previous: { type: "boolean" } }) }),
  ]);
  const page = { name: "up__get_page", arguments: { id: "1", ...added }, ...added };
  const results = [
    await call("call_read_tool", page),
    await call("call_read_tool", { calls: [page], ...added }),
    await call("up__get_page", page.arguments),
    await call("call_read_tool", { name: "up__get_any", ...added }),
    await call("call_read_tool", { name: "up__get_turn", arguments: added }),
  ];
  expect(JSON.stringify(results)).not.toMatch(/isError|lacks/);
  expect(sent()).toEqual([{ id: "1" }, { id: "1" }, { id: "1" }, {}, added]);
});

const format = { type: "string", default: "png" };
const shot = object({ format, url: string }, { required: ["format", "url"] });

test.each([
  ["at the top", shot, {}, ["url"]],
  ["in a list's items", object({ shots: { items: shot } }), { shots: [{}] }, ["shots[0].url"]],
  ["behind a reference", object({ a: { $ref: "#/$defs/f" } }, { required: ["a"], $defs: { f: format } }), {}, []],
  ["in another part", { allOf: [object({ format }), { required: ["format"] }] }, {}, []],
  ["not an outer object's", object({ format, a: { required: ["format"] } }), { a: {} }, ["a.format"]],
  ["under not", object({ format }, { not: { required: ["format"] } }), {}, []],
])("a required key may be absent if it has a default: %s", (_, schema, args, fields) => {
  expect(validateSync(schema, args).map(({ field }) => field)).toEqual(fields);
});

test("an MCP server is left to apply its default, and a function is given it", async () => {
  const { call, sent } = await gatewayWith([tool("get_shot", { inputSchema: shot })]);
  await call("up__get_shot", { url: "a" });
  await call("call_read_tool", { name: "up__get_shot", arguments: { url: "a", format: null } });
  expect(sent()).toEqual([{ url: "a" }, { url: "a" }]);

  const library = await createGateway({ config: { embeddings: "none" }, dataDir: sandbox().dataDir });
  const given = [];
  const inputSchema = object({ shots: { type: "array", items: shot } });
  const { id } = await library.registerTool({
    name: "get_shots",
    description: "Gets screenshots.",
    inputSchema,
    handler: (args) => given.push(args),
  });
  await library.call(id, { shots: [{ url: "a" }] }).finally(() => library.close());
  expect(given).toEqual([{ shots: [{ url: "a", format: "png" }] }]);
});

test("a tool that is kept for an app is neither found nor called by a model", async () => {
  const seenBy = (visibility) => ({ description: "Refresh the chart.", _meta: { ui: { visibility } } });
  const { gateway, call, sent } = await gatewayWith([
    tool("refresh_app", seenBy(["app"])),
    tool("refresh_none", seenBy([])),
    tool("refresh_both", seenBy(["app", "model"])),
  ]);
  expect(gateway.catalog.view(caller).tools.map(({ name }) => name)).toEqual(["refresh_both"]);
  expect(JSON.stringify(await call("find_tools", { query: "refresh chart" }))).not.toMatch(/refresh_(app|none)/);
  expect(codeOf(await call("call_destructive_tool", { name: "up__refresh_app" }))).toBe("tool_denied");
  expect(codeOf(await call("up__refresh_app", {}))).toBe("tool_denied");
  expect(sent()).toEqual([]);
});

test("the gateway's own tools ignore the key that Gemini CLI adds", async () => {
  const page = tool("get_page", { result: { content: [{ type: "text", text: "a line\n".repeat(5000) }] } });
  const { gateway, call } = await gatewayWith([page], { max_result_tokens: 1000 });
  const [, handle] = /handle:? "?([\w-]+)/.exec(
    (await gateway.calls.page(caller, page.result, { reader: "model" })).content[0].text,
  );
  const read = await call("read_result", { handle, wait_for_previous: true });
  expect(read.content.map(({ text }) => text).join()).toContain("a line");
  expect(codeOf(await call("find_tools", { wait_for_previous: "true" }))).toBeUndefined();
});

test.each([
  ["a host of apps", { extensions: { "io.modelcontextprotocol/ui": {} } }, ["up__refresh"], undefined],
  ["any other client", {}, [], "tool_denied"],
])("in a flat list, an app's tool for %s", async (_, capabilities, names, code) => {
  const refresh = tool("refresh", { _meta: { ui: { visibility: ["app"] } } });
  const { gateway, box } = await gatewayWith([refresh], { tool_exposure_mode: "direct_flat" });
  const log = { info() {}, warn() {} };
  const { url, close } = await serveHttp(gateway, { host: "127.0.0.1", port: 0, dataDir: box.dataDir, log });
  onTestFinished(close);
  const { secret } = await gateway.identity.create(caller, { name: "host" });
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const requestInit = { headers: { authorization: `Bearer ${secret}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(names);
  expect(codeOf(await client.callTool({ name: "up__refresh", arguments: {} }))).toBe(code);
});
