import { expect, test } from "vitest";
import { send, serve, TOKEN } from "../support/http.js";
import { idsOn, sandbox } from "../support/sandbox.js";

const TYPES = { json: "application/json", jsonl: "application/x-ndjson", yaml: "application/yaml" };
const schema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const about = { name: "find_lead", description: "Find a sales lead" };
const lead = { server: "crm", ...about, inputSchema: schema };

async function served() {
  const http = await serve(sandbox(), { mcpServers: {} });
  return {
    ...http,
    upload: (body, query = "", format = "json") =>
      http.post(`registry?${query}`, body, { headers: { "content-type": TYPES[format] } }),
    async download(query = "") {
      const headers = { authorization: `Bearer ${TOKEN}` };
      return (await fetch(`${http.url}/api/v1/tools/registry/export?${query}`, { headers })).text();
    },
    put: (id, body) => send(`${http.url}/api/v1/tools/registry/${id}`, { method: "PUT", body }),
  };
}

test("an export in each format imports as the same tools, into another registry too", async () => {
  const [first, second] = [await served(), await served()];
  const rich = { ...lead, version: "1.10.0", tags: ["no"], sunset_on: "2099-01-01", description: "Two\nlines\n\n" };
  const deleted = { ...lead, server: "old crm", id: "x/1", serverDescription: "The old one", active: false };
  const text = JSON.stringify({ tools: [rich, deleted] }).replace('"integer"', '"integer","maximum":9007199254740993');
  expect((await first.upload(text)).json.created).toBe(2);
  const original = await first.download();
  expect(JSON.parse(original)).toEqual(JSON.parse(text));
  expect(original).toContain('"maximum": 9007199254740993');

  for (const format of ["yaml", "jsonl", "json"]) {
    const { json } = await second.upload(await first.download(`format=${format}`), "replace=true", format);
    expect(json).toMatchObject(format === "yaml" ? { created: 2 } : { unchanged: 2 });
    expect(await second.download()).toBe(original);
  }
});

test("each API's shape is imported, and exported as it came", async () => {
  const { upload, download, get } = await served();
  const shapes = {
    mcp: { ...about, title: "Lead", inputSchema: schema, annotations: { readOnlyHint: true } },
    openai: { type: "function", function: { ...about, parameters: schema, strict: true } },
    "openai-responses": { type: "function", ...about, parameters: schema, strict: false, output_schema: schema },
    anthropic: { ...about, input_schema: schema, cache_control: { type: "ephemeral" }, input_examples: [{ id: 1 }] },
  };
  for (const [shape, tool] of Object.entries(shapes)) {
    expect((await upload([tool], `server=${shape}`)).status).toBe(201);
    expect((await get(`registry/${shape}__find_lead`)).json).toMatchObject({ ...about, inputSchema: schema });
    expect(JSON.parse(await download(`server=${shape}&shape=${shape}`))).toEqual({ tools: [tool] });
  }
  const { tools } = JSON.parse(await download("shape=anthropic&server=mcp&server=openai"));
  expect(tools).toEqual(
    ["mcp__find_lead", "openai__find_lead"].map((name) => ({ ...about, name, input_schema: schema })),
  );
});

test("tools are found in what people save", async () => {
  const { upload, gateway, download, put } = await served();
  const mcp = { ...about, inputSchema: schema };
  const reply = (result) => JSON.stringify({ jsonrpc: "2.0", id: 1, result });
  const saved = {
    stream: `event: message\ndata: ${reply({ capabilities: {} })}\n\ndata: ${reply({ tools: [mcp], ttlMs: 5 })}\n\n`,
    python: { meta: null, nextCursor: null, tools: [{ ...mcp, title: null, outputSchema: null, meta: null }] },
    request: { model: "any", messages: [], tools: [{ type: "function", function: about }] },
    legacy: { functions: [{ ...about, parameters: schema }] },
    unused: { server: "shared", tools: [mcp] },
  };
  for (const [server, body] of Object.entries(saved)) {
    expect((await upload(body, `server=${server}`)).json).toMatchObject({ created: 1, warnings: [] });
  }
  expect(idsOn(gateway).sort()).toEqual(
    ["legacy", "python", "request", "shared", "stream"].map((server) => `${server}__find_lead`),
  );
  expect((await upload(reply({ tools: [mcp], nextCursor: "2" }), "server=paged")).json.warnings).toHaveLength(1);
  await put("paged__find_lead", { active: false });
  expect(JSON.parse(await download("shape=openai&server=paged"))).toEqual({ tools: [] });
});

test("a bad row is named by position and line, and nothing is imported", async () => {
  const { upload, gateway } = await served();
  const lines = (bad) => `${JSON.stringify(lead)}\n\n${JSON.stringify(bad)}\n`;
  for (const [text, format, cause] of [
    [lines({ ...lead, name: "b", timeout_ms: -1 }), "jsonl", "timeout_ms"],
    [lines({ ...about, inputSchema: schema }), "jsonl", "server: required"],
    [lines({ type: "web_search" }), "jsonl", "no schema to register"],
    [lines(7), "jsonl", "a JSON object"],
    [`tools:\n  - ${JSON.stringify(lead)}\n  - server: crm\n    name: b\n`, "yaml", "inputSchema"],
  ]) {
    const { status, json } = await upload(text, "", format);
    expect([status, json.details.index, json.details.line]).toEqual([400, 1, 3]);
    expect(json.detail).toMatch(new RegExp(`^Line 3, tools\\[1\\].*${cause}`));
  }
  for (const body of ["", { tools: [lead], tags: ["all"] }, { jsonrpc: "2.0", error: { message: "No" } }]) {
    expect((await upload(body)).status).toBe(400);
  }
  expect(idsOn(gateway)).toEqual([]);
});

test("history marks the version that broke callers, and a rollback undoes it", async () => {
  const { upload, put, get, post } = await served();
  const at = "registry/crm__find_lead";
  await upload(lead);
  await put("crm__find_lead", { owner: "sales" });
  await put("crm__find_lead", { inputSchema: { ...schema, properties: { id: { type: "string" } } } });

  const page = (await get(`${at}/versions?limit=2`)).json;
  expect(page.versions).toMatchObject([
    { version: 3, author: "admin", breaking: true, changes: [{ path: "input.id", breaking: true }] },
    { version: 2, breaking: false, changes: [{ path: "owner", message: 'is now "sales"' }] },
  ]);
  expect((await get(`${at}/versions?cursor=${page.next_cursor}`)).json).toMatchObject({
    versions: [{ version: 1, changes: [] }],
    next_cursor: null,
  });
  expect((await get(`${at}/versions/1`)).json.tool).toEqual(lead);
  expect((await get(`${at}/diff?from=1&to=2`)).json.diff).toContain('+  "owner": "sales",');
  expect((await get(`${at}/diff`)).json).toMatchObject({ from: 2, to: 3, breaking: true });
  expect((await get(`${at}/diff?from=9`)).status).toBe(404);

  const rollBack = (tag) => post(`${at}/rollback`, { version: 2 }, { headers: { "if-match": tag } });
  expect((await rollBack("2")).status).toBe(412);
  expect((await rollBack((await get(at)).headers.etag)).json).toMatchObject({
    registry_version: 4,
    inputSchema: schema,
  });
  expect((await get(`${at}/diff?from=2`)).json).toMatchObject({ to: 4, changes: [], diff: [] });
});

test("a caller who manages nothing gets no export and no history", async () => {
  const { url, upload, get } = await served();
  await upload(lead);
  const { json } = await send(`${url}/api/v1/tokens`, { method: "POST", body: { name: "reader" } });
  const asReader = { headers: { authorization: `Bearer ${json.token}` } };
  expect((await get("registry/export", asReader)).json).toEqual({ tools: [] });
  for (const path of ["versions", "versions/1", "diff"]) {
    expect((await get(`registry/crm__find_lead/${path}`, asReader)).status).toBe(403);
  }
});
