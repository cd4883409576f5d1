import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { discovery, registryEntry } from "../../src/operations/schemas.js";
import { run } from "../support/commands.js";
import { serve } from "../support/http.js";
import { sandbox, tool } from "../support/sandbox.js";

async function withRealServers() {
  const box = sandbox();
  const { files, memory } = box.referenceServers();
  return { box, ...(await serve(box, { mcpServers: { files: { ...files, tags: ["dev/disk"] }, memory } })) };
}

async function withFixture(tools, entry = {}) {
  const box = sandbox();
  const server = box.fixture("app", { tools });
  return { box, server, ...(await serve(box, { mcpServers: { app: { ...server.entry, ...entry } } })) };
}

const ids = ({ json }) => json.tools.map(({ tool_id }) => tool_id);

test("a tool is discovered, provisioned and executed", async () => {
  const { box, post } = await withRealServers();
  const found = await post("discover", { query: "create directory", tags: ["dev"], safety: "write", context: null });
  expect(discovery.parse(found.json)).toMatchObject({ search_mode: "keyword", pending_servers: [] });
  const [best] = found.json.tools;
  expect(best).toMatchObject({
    tool_id: "files__create_directory",
    name: "create_directory",
    matched_tags: ["dev/disk"],
  });

  const [given] = (await post("provision", { tool_ids: [best.tool_id], format: "mcp" })).json.tools;
  expect(given).toMatchObject({
    name: best.tool_id,
    parameters: given.inputSchema,
    token_count: best.estimated_tokens,
  });

  const path = join(box.files, "new");
  const done = await post(`execute/${best.tool_id}`, { parameters: { path }, query_id: found.json.query_id });
  expect(done.json).toMatchObject({ result: { content: [{ type: "text" }] }, call_id: expect.any(String) });
  expect(existsSync(path)).toBe(true);
  expect(await post(`execute/${best.tool_id}`, {})).toMatchObject({ status: 422, json: { code: "arguments_invalid" } });
});

test("provision keeps to its limits, and says what it left out", async () => {
  const { post } = await withRealServers();
  const named = await post("provision", {
    tool_ids: ["files__read_text_file", "nope", "memory__read_graph"],
    max_tools: 1,
  });
  expect(named.json.tools).toHaveLength(1);
  expect(named.json.metadata.gating_applied).toBe(true);
  expect(Object.fromEntries(named.json.metadata.omitted.map(({ tool_id, reason }) => [tool_id, reason]))).toEqual({
    nope: "unknown",
    memory__read_graph: "max_tools",
  });
  const { tools, metadata } = (await post("provision", { query: "read file", context_tokens: 300 })).json;
  expect(tools).not.toEqual([]);
  expect(metadata.total_tokens).toBeLessThanOrEqual(300);
  expect((await post("provision", undefined)).status).toBe(200);
});

test("a destructive call waits for approval from the command line", async () => {
  const { box, server, post } = await withFixture([tool("delete_mail")]);
  const call = () => post("execute/app__delete_mail", { parameters: { id: 1 } });
  const refused = await call();
  expect(refused).toMatchObject({ status: 403, json: { code: "approval_required" } });
  expect(server.received("tools/call")).toEqual([]);
  await run(box, ["approve", refused.json.details.approval_id]);
  expect((await call()).status).toBe(200);
});

test("numbers keep their digits both ways, and a body of several megabytes goes through", async () => {
  const { post } = await withFixture([tool("get_row")]);
  expect((await post("execute/app__get_row", '{"parameters": {"id": 9007199254740993}}')).raw).toContain(
    ":9007199254740993}",
  );
  const rawResult = '{"content":[],"structuredContent":{"id":18446744073709551615}}';
  const parameters = { rawResult, padding: "x".repeat(5_000_000) };
  expect((await post("execute/app__get_row", { parameters })).raw).toContain('{"id":18446744073709551615}');
});

test("a client that disconnects cancels its call", async () => {
  const { server, post } = await withFixture([tool("get_row")]);
  const client = new AbortController();
  const reply = post("execute/app__get_row", { parameters: { sleepMs: 600_000 } }, { signal: client.signal });
  await expect.poll(() => server.received("tools/call")).toHaveLength(1);
  client.abort();
  await expect(reply).rejects.toThrow("aborted");
  await expect.poll(() => server.received("notifications/cancelled")).toHaveLength(1);
});

test("the registry's pages neither repeat nor skip a tool when the catalog changes between them", async () => {
  const named = (names) => [...names].map((name) => tool(name));
  const { gateway, server, get } = await withFixture(named("edcb"));
  const first = await get("registry?limit=2");
  expect(ids(first)).toEqual(["app__b", "app__c"]);
  server.rewrite({ tools: named("aAbdef") });
  await gateway.sync();
  const second = await get(`registry?limit=3&cursor=${first.json.next_cursor}`);
  expect(ids(second)).toEqual(["app__d", "app__e", "app__f"]);
  expect(second.json).toMatchObject({ next_cursor: null, total: 6 });
});

test("the registry filters, and gives an inactive tool only when asked", async () => {
  const tool_overrides = { get_old: { active: false }, get_row: { tags: ["data/sql"], owner: "ops" } };
  const { get } = await withFixture([tool("get_row"), tool("delete_row"), tool("get_old")], { tool_overrides });
  expect(ids(await get("registry?server=app&domain=app"))).toEqual(["app__delete_row", "app__get_row"]);
  expect(ids(await get("registry?server=other"))).toEqual([]);
  expect(ids(await get("registry?tag=data"))).toEqual(["app__get_row"]);
  expect(ids(await get("registry?safety=write&safety=destructive"))).toEqual(["app__delete_row"]);
  expect(ids(await get("registry?status=inactive"))).toEqual(["app__get_old"]);
  expect((await get("registry/app__get_old")).json.status).toBe("inactive");
  expect(registryEntry.parse((await get("registry/app__get_row")).json).metadata.owner).toBe("ops");
  expect(await get("registry/app__get_rwo")).toMatchObject({ status: 404, json: { code: "tool_unknown" } });
});
