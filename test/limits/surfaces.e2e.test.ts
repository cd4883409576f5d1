import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import Fastify from "fastify";
import { expect, onTestFinished, test, vi } from "vitest";
import { sendProblem } from "../../src/http/problems.js";
import { GatewayError } from "../../src/lib/errors.js";
import { serve, TOKEN } from "../support/http.js";
import { CLI, sandbox } from "../support/sandbox.js";
import { nested, rawServer } from "./rig.js";

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "raw", version: "1" } },
});
const callText = (id, args) =>
  `{"method":"tools/call","params":{"name":"s__get","arguments":${args}},"jsonrpc":"2.0","id":${id}}`;
const config = async () => ({ mcpServers: { s: await rawServer() }, tool_exposure_mode: "direct_flat" });

/** On a connection that is kept alive, a refusal arrives whole while the body is still being sent. */
const post = (url, body, headers = {}) =>
  fetch(url, {
    method: "POST",
    body,
    headers: {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    },
  });

/** Each surface's `call` takes arguments as text, and gives the reply as text. */
const SURFACES = {
  async stdio(more = {}) {
    const box = sandbox();
    box.writeConfig({ ...(await config()), ...more });
    const child = spawn(process.execPath, [CLI, "serve"], { env: box.env });
    const exited = once(child, "exit");
    onTestFinished(async () => {
      child.stdin.end();
      await exited;
    });
    const [lines, warnings] = [child.stdout, child.stderr].map((input) => {
      const seen = [];
      createInterface({ input }).on("line", (line) => seen.push(line));
      return seen;
    });
    const answerTo = (id) =>
      vi.waitUntil(() => lines.find((line) => JSON.parse(line).id === id), { timeout: 20_000, interval: 10 });
    child.stdin.write(`${INITIALIZE}\n`);
    await answerTo(0);
    let lastId = 0;
    const call = (args) => {
      child.stdin.write(`${callText(++lastId, args)}\n`);
      return answerTo(lastId);
    };
    return { call, answerTo, lines, warnings, stdin: child.stdin };
  },

  async "MCP over HTTP"() {
    const { url } = await serve(sandbox(), await config());
    const session = { "mcp-session-id": (await post(`${url}/mcp`, INITIALIZE)).headers.get("mcp-session-id") };
    return { call: async (args) => (await post(`${url}/mcp`, callText(1, args), session)).text() };
  },

  async REST() {
    const { url } = await serve(sandbox(), await config());
    return {
      call: async (args) => (await post(`${url}/api/v1/tools/execute/s__get`, `{"parameters":${args}}`)).text(),
    };
  },
};

test.each(Object.keys(SURFACES))("over %s, digits and odd messages survive", async (surface) => {
  const { call } = await SURFACES[surface]();
  const odd = '{"id":9007199254740993,"price":0.1234567890123456789012,"far":1e400,"half":"\\ud83d"}';
  expect(await call(odd)).toContain(`"arguments":${odd}`);
  const many = `{"text":"${"é😀\\n".repeat(40_000)}","rows":[${Array(2000).fill(odd)}]}`;
  expect((await call(many)).includes(`"arguments":${many}`)).toBe(true);
  const hologram = '{"type":"hologram","frames":3}';
  expect(await call(JSON.stringify({ raw: `{"content":[${hologram}]}` }))).toContain(hologram);
  expect(await call(JSON.stringify({ raw: "{}" }))).toContain('"content":[]');
  expect((await call('{"megabytes":20}')).length).toBeGreaterThan(20 * 1024 * 1024);
});

test.each(Object.keys(SURFACES))("over %s, a request past a limit is refused alone", async (surface) => {
  const { call } = await SURFACES[surface]();
  expect(await call(`{"text":"${"x".repeat(32 * 1024 * 1024)}"}`)).toContain("over the limit of 32 MB");
  expect(await call(nested(20_000))).toContain("nested deeper than the limit of 512 levels");
  expect(await call('{"n":NaN}')).toContain("not valid JSON");
  expect(await call(nested(500))).toContain(nested(500));
});

test("on stdio, an overlong request is refused before its line ends", async () => {
  const { stdin, answerTo, call } = await SURFACES.stdio();
  stdin.write(`{"id":"a\\"b","method":"tools/call","params":{"id":5,"text":"${"x".repeat(33 * 1024 * 1024)}`);
  expect(JSON.parse(await answerTo('a"b')).error.code).toBe(-32600);
  stdin.write('"}}\n');
  expect(await call("{}")).toContain('"result"');
});

test("a server's banner and a config's warning stay off stdout", async () => {
  const { call, lines, warnings } = await SURFACES.stdio({ core_tool: [] });
  expect(await call("{}")).toContain('"structuredContent"');
  expect(warnings.join()).toContain("core_tool");
  for (const line of lines) expect(JSON.parse(line).jsonrpc).toBe("2.0");
});

test("a refusal that names a wait sends Retry-After, in whole seconds", async () => {
  const error = new GatewayError("rate_limited", "Too many calls.", { details: { retry_after_seconds: 1.2 } });
  const app = Fastify().get("/", (_, reply) => sendProblem(reply, error));
  expect(await app.inject("/")).toMatchObject({ statusCode: 429, headers: { "retry-after": "2" } });
});
