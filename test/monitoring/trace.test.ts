import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { readTrace } from "../../src/lib/transport/trace-context.js";
import { PROTO, startShop } from "../grpc/shop.js";
import { instance } from "../instances/rig.js";
import { recordingServer } from "../rest/recorder.js";
import { connectClient } from "../support/clients.js";
import { run } from "../support/commands.js";
import { serve, TOKEN } from "../support/http.js";
import { owner, sandbox, tool } from "../support/sandbox.js";

const idOf = (n) => n.toString(16).padStart(32, "0");
const parent = (n) => `00-${idOf(n)}-00f067aa0ba902b7-01`;
const TRACE = { traceparent: parent(1), tracestate: "a=1,b@c=x y", baggage: "user=ada;p,k=%20" };
const plain = (url) => ({ type: "rest", url, http_tools: [{ name: "get", endpoint: "/" }] });

test("REST's headers reach every kind of server, and the call's record", async () => {
  const box = sandbox();
  const [web, shop, mcp] = await Promise.all([recordingServer(), startShop(), instance("mcp")]);
  const program = box.fixture("program", { tools: [tool("get")] });
  const spec = { openapi: "3.1.0", info: {}, paths: { "/a": { get: { operationId: "get" } } } };
  const { post, gateway } = await serve(box, {
    mcpServers: {
      plain: plain(web.url),
      api: { type: "openapi", spec, url: web.url },
      shop: { type: "grpc", proto: PROTO, url: shop.url },
      mcp: { instances: [mcp.entry()] },
      program: program.entry,
    },
  });
  for (const id of ["plain__get", "api__get", "shop__Shop_Quote", "mcp__get_order", "program__get"]) {
    expect((await post(`execute/${id}`, {}, { headers: TRACE })).status, id).toBe(200);
  }
  const carriers = [
    ...web.requests.map(({ headers }) => headers),
    shop.calls[0].metadata.getMap(),
    mcp.metas[0],
    mcp.headers[0],
    program.received("tools/call")[0].params._meta,
  ];
  expect(carriers).toMatchObject(Array(6).fill(TRACE));

  await Promise.all(
    [2, 3, 4, 5].map((n) => post("execute/mcp__get_order", {}, { headers: { traceparent: parent(n) } })),
  );
  await post("execute/mcp__get_order", {});
  const parents = (all) => all.slice(1).map((one) => one.traceparent);
  expect(parents(mcp.headers)).toEqual(parents(mcp.metas));
  expect(parents(mcp.metas).sort()).toEqual([...[2, 3, 4, 5].map(parent), undefined]);

  await post("execute/made__up", {}, { headers: { traceparent: parent(9) } });
  const [refusal] = await gateway.auditLog.recentCalls(owner, { limit: 1 });
  expect((await run(box, ["activity", refusal.callId])).stdout).toMatch(new RegExp(`Trace:? +${idOf(9)}`));
});

test.each([
  ["legacy", {}],
  ["modern", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
])("over %s MCP, _meta comes before the header, and concurrent calls keep their own", async (_, options) => {
  const web = await recordingServer();
  const { url } = await serve(sandbox(), { mcpServers: { plain: plain(web.url) } });
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}`, ...TRACE } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
  onTestFinished(() => client.close());
  const call = (n, traceparent) =>
    client.callTool({
      name: "call_tool",
      arguments: { calls: [{ name: "plain__get", arguments: { n } }] },
      _meta: { traceparent },
    });
  await Promise.all([call(0, "junk"), call(1, undefined), ...[2, 3, 4, 5].map((n) => call(n, parent(n)))]);
  const seen = web.requests.map(({ body, headers }) => [JSON.parse(body).n, headers.traceparent, headers.tracestate]);
  expect(seen.sort()).toEqual([
    ...[0, 1].map((n) => [n, TRACE.traceparent, TRACE.tracestate]),
    ...[2, 3, 4, 5].map((n) => [n, parent(n), undefined]),
  ]);
});

test("over stdio, what is invalid is dropped and the rest of _meta goes on", async () => {
  const box = sandbox();
  const program = box.fixture("program", { tools: [tool("get")] });
  box.writeConfig({ mcpServers: { program: program.entry } });
  const { client } = await connectClient(box);
  await client.callTool({ name: "program__get", arguments: {}, _meta: { ...TRACE, baggage: "a=\r\nb", own: 1 } });
  const { progressToken: _, ...meta } = program.received("tools/call")[0].params._meta;
  expect(meta).toEqual({ traceparent: TRACE.traceparent, tracestate: TRACE.tracestate, own: 1 });
});

test("the library takes a trace", async () => {
  const web = await recordingServer();
  const config = { embeddings: "none", mcpServers: { plain: plain(web.url) } };
  const gateway = await createGateway({ config, dataDir: sandbox().dataDir });
  onTestFinished(() => gateway.close());
  await gateway.call("plain__get", {}, { trace: TRACE });
  expect(web.last().headers).toMatchObject(TRACE);
});

test("only values in the W3C formats pass", () => {
  const good = parent(0xab);
  const bad = [parent(0), good.toUpperCase(), `ff${good.slice(2)}`, `${good}-x`, `${good}\n`, `${good}, ${good}`, 7];
  for (const traceparent of [...bad, good.replace("00f067aa0ba902b7", "0".repeat(16))]) {
    expect(readTrace({ traceparent, tracestate: "a=1" }), String(traceparent)).toEqual({});
  }
  const later = `01${good.slice(2)}-more`;
  expect(readTrace({ traceparent: later, tracestate: "A=1", baggage: "k=é" })).toEqual({ traceparent: later });
  expect(readTrace({ baggage: "k=v , j=w" })).toEqual({ baggage: "k=v,j=w" });
  expect(readTrace({ baggage: `k=${"v".repeat(8192)}` })).toEqual({});
});
