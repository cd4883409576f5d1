import { Registry } from "prom-client";
import { expect, test } from "vitest";
import { countEvents } from "../../src/features/metrics/counters.js";
import { instance } from "../instances/rig.js";
import { send, serve } from "../support/http.js";
import { owner, sandbox } from "../support/sandbox.js";

const samplesIn = (text) =>
  Object.fromEntries([...text.matchAll(/^([^#\n].*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]));

test("the metrics match a scripted workload", async () => {
  const shop = await instance("shop");
  const mcpServers = { shop: { url: shop.entry().url, max_concurrent_calls: 1 }, gone: { command: "no-such-program" } };
  const { url, post } = await serve(sandbox(), { mcpServers });
  const scrape = async () => samplesIn((await send(`${url}/metrics`)).raw);
  const { promise, resolve } = withResolvers();
  shop.gate = promise;
  const calls = [1, 2, 3].map(() => post("execute/shop__get_order", {}));
  await expect.poll(scrape).toMatchObject({
    'toolcaddy_calls_running{server="shop"}': 1,
    'toolcaddy_calls_queued{server="shop"}': 2,
  });
  resolve();
  await Promise.all(calls);
  for (const name of ["shop__made_up", "nowhere__x"]) await post(`execute/${name}`, {});
  await post("discover", { query: "get order" });

  expect(await scrape()).toMatchObject({
    'toolcaddy_calls_total{server="shop",tool="shop__get_order",outcome="ok"}': 3,
    'toolcaddy_call_duration_seconds_count{server="shop"}': 3,
    'toolcaddy_refusals_total{server="(unknown)",outcome="tool_unknown"}': 2,
    'toolcaddy_finds_total{outcome="ok"}': 1,
    toolcaddy_find_duration_seconds_count: 1,
    'toolcaddy_tools{status="active"}': 1,
    'toolcaddy_servers{state="down"}': 1,
    'toolcaddy_server_up{server="shop"}': 1,
    'toolcaddy_server_up{server="gone"}': 0,
    'toolcaddy_calls_queued{server="shop"}': 0,
    toolcaddy_store_up: 1,
    process_cpu_seconds_total: expect.any(Number),
  });
});

function withResolvers() {
  let resolve = () => {};
  return { promise: new Promise<void>((settle) => (resolve = settle)), resolve };
}

test("a scraper's token reads them under any Host and calls nothing, and other callers are refused", async () => {
  const { url, gateway, post } = await serve(sandbox(), {
    mcpServers: { shop: { url: (await instance("s")).entry().url } },
  });
  const bearer = async (request) => ({
    authorization: `Bearer ${(await gateway.identity.create(owner, request)).secret}`,
  });
  const scraper = await bearer({ name: "prometheus", scopes: ["toolcaddy:metrics"], deny: { servers: ["*"] } });
  const read = (headers) => send(`${url}/metrics`, { headers });
  const { status, headers } = await read({ ...scraper, host: "node-3:7411" });
  expect([status, headers["content-type"]]).toEqual([200, "text/plain; version=0.0.4; charset=utf-8"]);
  expect((await post("execute/shop__get_order", {}, { headers: scraper })).status).toBe(404);
  expect((await read(await bearer({ name: "agent" }))).status).toBe(403);
  expect((await read({ authorization: undefined })).status).toBe(401);
});

test("with no auth, another site's Host is refused", async () => {
  const { url } = await serve(sandbox(), { http: { auth: "none" } });
  expect((await send(`${url}/metrics`, { headers: { host: "other.example" } })).status).toBe(403);
});

test("100,000 tools and as many made-up names give few series, and every call is counted", async () => {
  const registry = new Registry();
  const observe = countEvents(registry, { snapshot: () => ({ byName: new Map() }) });
  for (let n = 0; n < 100_000; n++) {
    observe({ kind: "call", source: `s${n % 5000}`, toolId: `t${n}`, outcome: "ok", durationMs: 1 });
    observe({ kind: "refusal", source: `x${n}`, toolId: `x${n}`, outcome: "tool_unknown" });
  }
  const samples = Object.entries(samplesIn(await registry.metrics()));
  expect(samples.length).toBeLessThan(4500);
  const calls = samples.filter(([series]) => series.startsWith("toolcaddy_calls_total"));
  expect(calls.reduce((sum, [, count]) => sum + count, 0)).toBe(100_000);
});
