import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "../support/clients.js";
import { callOn, sandbox, tool } from "../support/sandbox.js";
import { failureOf, SOON, TOOLS } from "./rig.js";

const tools = [...TOOLS, tool("set_item", { annotations: { readOnlyHint: false, idempotentHint: true } })];

/** A legacy HTTP server with sessions, whose next calls meet the given faults. */
async function withFaults(faults, entry = {}) {
  const calls = [];
  let session = 1;
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const known = request.headers["mcp-session-id"];
    if (method !== "initialize" && known !== String(session)) return response.writeHead(known ? 404 : 400).end();
    if (id === undefined) return response.writeHead(202).end();
    const fault = method === "tools/call" && calls.push(params.name) && faults.shift();
    if (typeof fault === "number") return response.writeHead(fault).end();
    if (fault === "restart") session++;
    if (fault) return request.socket.destroy();
    const serverInfo = { name: "flaky", version: "1" };
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools },
      "tools/call": { content: [{ type: "text", text: `session ${session}` }] },
    }[method];
    response.writeHead(200, { "content-type": "application/json", "mcp-session-id": String(session) });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const { port } = server.address();
  const gateway = await sandbox().open({ mcpServers: { up: { url: `http://127.0.0.1:${port}/mcp`, ...entry } } });
  await gateway.catalog.waitForListings();
  return { gateway, calls, stop, start: () => once(server.listen(port, "127.0.0.1"), "listening") };
}

test.each(["get_item", "set_item"])("%s, which is safe to repeat, outlasts a broken socket and a 503", async (name) => {
  const { gateway, calls } = await withFaults(["drop", 503]);
  expect(textOf(await callOn(gateway, `up__${name}`))).toBe("session 1");
  expect(calls).toEqual([name, name, name]);
});

test.each(["drop", "restart", 502])("a write whose outcome is unknown (%s) is never replayed", async (fault) => {
  const { gateway, calls } = await withFaults([fault]);
  expect(await failureOf(callOn(gateway, "up__add_item"))).toMatchObject({ details: { may_have_run: true } });
  await callOn(gateway, "up__get_item");
  expect(calls).toEqual(["add_item", "get_item"]);
});

test("a read during which its server restarted is not sent to the new one", async () => {
  const { gateway, calls } = await withFaults(["restart"]);
  expect(await failureOf(callOn(gateway, "up__get_item"))).toMatchObject({ details: { may_have_run: true } });
  expect(calls).toEqual(["get_item"]);
  expect(textOf(await callOn(gateway, "up__get_item"))).toBe("session 2");
});

test.each([
  [{}, 3],
  [{ retries: 0 }, 1],
  [{ retries: 0, tool_overrides: { get_item: { retry: { attempts: 1 } } } }, 2],
])("with %j a failing read is sent %i times", async (entry, times) => {
  const { gateway, calls } = await withFaults([503, 503, 503, 503], entry);
  await expect(callOn(gateway, "up__get_item")).rejects.toThrow("HTTP 503");
  expect(calls).toHaveLength(times);
});

test("a URL that went away is shown as down, and the first call after its return works", async () => {
  const { gateway, stop, start, calls } = await withFaults([]);
  stop();
  for (const _ of [1, 2, 3]) await failureOf(callOn(gateway, "up__add_item"));
  await expect.poll(() => gateway.servers.list()[0].state, SOON).toBe("down");
  await start();
  await callOn(gateway, "up__add_item");
  expect(calls).toEqual(["add_item"]);
  expect(gateway.servers.list()[0].state).toBe("ready");
});
