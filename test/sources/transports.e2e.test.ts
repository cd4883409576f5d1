import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/lib/json/exact.js";
import { textOf } from "../support/clients.js";
import { modernServer, startEverything, startModern } from "../support/processes.js";
import { callOn, idsOn, referenceServer, sandbox, tool } from "../support/sandbox.js";
import { answerTo, json, webServer } from "./web-server.js";

const urlOf = async (starting) => (await starting).url;

test.each([
  ["legacy stdio", "legacy", async () => referenceServer("everything")],
  [
    "legacy Streamable HTTP",
    "legacy",
    async () => ({ type: "http", url: await urlOf(startEverything("streamableHttp")) }),
  ],
  ["legacy SSE", "legacy", async () => ({ type: "sse", url: await urlOf(startEverything("sse")) })],
  ["legacy SSE from a bare url", "legacy", async () => ({ url: await urlOf(startEverything("sse")) })],
  ["modern stdio", "modern", async () => modernServer],
  ["modern HTTP from a bare url", "modern", async () => ({ url: await urlOf(startModern()) })],
])("a %s server is listed and called, cold and warm", async (_, era, entry) => {
  const box = sandbox();
  box.writeConfig({ mcpServers: { up: await entry() } });
  for (const _start of ["cold", "warm"]) {
    const gateway = await box.open();
    expect(textOf(await callOn(gateway, "up__echo", { message: "héllo 😀" }))).toBe("Echo: héllo 😀");
    expect(gateway.servers.list()).toMatchObject([{ state: "ready", era }]);
    await gateway.close();
  }
});

describe.each([
  ["stdio", async () => modernServer],
  ["HTTP", async () => ({ url: await urlOf(startModern()) })],
])("a modern server on %s", (_, entry) => {
  test("announces changes on a listen stream", async () => {
    const gateway = await sandbox().open({ mcpServers: { up: await entry() } });
    await callOn(gateway, "up__add_tool", { name: "brand_new" });
    await expect.poll(() => idsOn(gateway)).toContain("up__brand_new");
  });

  test("gets the headers that its schema asks for, and its own name stays out of results", async () => {
    const gateway = await sandbox().open({ mcpServers: { up: await entry() } });
    expect(await callOn(gateway, "up__route", { region: "Zürich" })).toEqual({
      content: [{ type: "text", text: "Zürich" }],
    });
  });
});

test("finding the era launches a server once, and it is remembered", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("echo")] });
  const cold = await box.open({ mcpServers: { up: up.entry } });
  await callOn(cold, "up__echo");
  await cold.close();
  expect(up.launches()).toHaveLength(1);
  await callOn(await box.open(), "up__echo");
  expect(up.received("server/discover")).toHaveLength(1);
});

test("a legacy server that dies of the era probe is launched again without it", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("echo")], diesOnProbe: true });
  const gateway = await box.open({ mcpServers: { up: up.entry } });
  expect((await callOn(gateway, "up__echo")).isError).toBeUndefined();
});

/** A legacy HTTP server that answers a call with the call's own arguments, copied as text. */
async function startMirror(contentType, seenHeaders = []) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const body = Buffer.concat(await request.toArray()).toString();
    const { id, method, params } = JSON.parse(body);
    seenHeaders.push(request.headers);
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      initialize: JSON.stringify({
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "m", version: "1" },
      }),
      "tools/list": JSON.stringify({ tools: [tool("mirror")] }),
      "tools/call": `{"content":[],"structuredContent":${/"arguments":(\{.*?\})/.exec(body)?.[1]}}`,
    }[method];
    if (!result) return response.writeHead(400).end();
    const message = `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
    response
      .writeHead(200, { "content-type": contentType })
      .end(contentType === "text/event-stream" ? `data: ${message}\n\n` : message);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test.each(["application/json", "text/event-stream"])(
  "long numbers survive an HTTP server that answers in %s",
  async (type) => {
    const gateway = await sandbox().open({ mcpServers: { up: { url: await startMirror(type) } } });
    const args = '{"id":9007199254740993,"price":0.1234567890123456789012,"far":1e400}';
    expect(stringifyJson((await callOn(gateway, "up__mirror", parseJson(args))).structuredContent)).toBe(args);
  },
);

test("an entry's headers go with every request", async () => {
  const seen = [];
  const entry = {
    url: await startMirror("application/json", seen),
    headers: { Authorization: "Bearer upstream-secret" },
  };
  await callOn(await sandbox().open({ mcpServers: { up: entry } }), "up__mirror");
  expect(new Set(seen.map((headers) => headers.authorization))).toEqual(new Set(["Bearer upstream-secret"]));
});

test("a call fails at once when its HTTP server dies under it", async () => {
  const up = await startEverything("streamableHttp");
  const gateway = await sandbox().open({ mcpServers: { up: { url: up.url } } });
  const slow = callOn(
    gateway,
    "up__trigger-long-running-operation",
    { duration: 100, steps: 1000 },
    { onProgress: () => up.kill("SIGKILL") },
  );
  await expect(slow).rejects.toMatchObject({
    code: "upstream_unavailable",
    hint: expect.stringContaining("may have run"),
  });
});

test("a legacy SSE server's acknowledgement of a POST is not taken for its answer", async () => {
  let stream;
  const url = await webServer(
    (rpc, response) =>
      json(response, { jsonrpc: "2.0", id: rpc.id, result: { ack: true } }).once("finish", () =>
        setTimeout(() => stream.write(`data: ${JSON.stringify(answerTo(rpc))}\n\n`), 20),
      ),
    (response) => {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      stream.write("event: endpoint\ndata: /post\n\n");
    },
  );
  const gateway = await sandbox().open({ mcpServers: { up: { type: "sse", url } } });
  expect(textOf(await callOn(gateway, "up__add_note"))).toBe("done");
});
