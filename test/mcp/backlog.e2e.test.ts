import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { Backlog } from "../../src/lib/transport/backlog.js";
import { send, serve, TOKEN } from "../support/http.js";
import { CLI, fromRoot, sandbox } from "../support/sandbox.js";

const [COUNT, SIZE] = [400, 50_000];
const ENVELOPE = {
  [PROTOCOL_VERSION_META_KEY]: "2026-07-28",
  [CLIENT_CAPABILITIES_META_KEY]: {},
  [LOG_LEVEL_META_KEY]: "debug",
};
const HELLO = {
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};
const callIn = (era) => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "up__get_all", _meta: { progressToken: 1, ...(era === "modern" && ENVELOPE) } },
});

/** Each sends the call, and gives the stream of its answers, unread. */
const OPEN = {
  async stdio(box, config, era) {
    box.writeConfig(config);
    const child = spawn(process.execPath, [CLI, "serve"], { env: box.env, stdio: ["pipe", "pipe", "ignore"] });
    onTestFinished(() => void child.kill());
    if (era === "legacy") child.stdin.write(`${JSON.stringify(HELLO)}\n`);
    child.stdin.write(`${JSON.stringify(callIn(era))}\n`);
    return child.stdout;
  },
  async http(box, config, era) {
    const url = `${(await serve(box, config)).url}/mcp`;
    const common = {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const own =
      era === "modern"
        ? { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "up__get_all" }
        : {
            "mcp-session-id": (await send(url, { method: "POST", headers: common, body: HELLO })).headers[
              "mcp-session-id"
            ],
          };
    const outgoing = request(url, { method: "POST", headers: { ...common, ...own }, agent: false });
    onTestFinished(() => void outgoing.destroy());
    return (await once(outgoing.end(JSON.stringify(callIn(era))), "response"))[0];
  },
};

test.each(["stdio", "http"].flatMap((over) => ["legacy", "modern"].map((era) => [era, over])))(
  "a %s client that stops reading over %s is kept a bounded part of the notifications, and its answer",
  async (era, over) => {
    const box = sandbox();
    const env = { COUNT: String(COUNT), SIZE: String(SIZE), DONE: join(box.home, "done") };
    const up = { command: process.execPath, args: [fromRoot("test/mcp/flooding-server.mjs")], env };
    const input = await OPEN[over](box, { mcpServers: { up } }, era);
    await expect.poll(() => existsSync(env.DONE), { timeout: 30_000 }).toBe(true);

    const methods = [];
    let answer;
    for await (const line of createInterface({ input })) {
      const message = line.includes("{") ? JSON.parse(line.slice(line.indexOf("{"))) : {};
      if (message.method) methods.push(message.method);
      if (message.id === 1) answer = message;
      if (answer) break;
    }
    expect(answer.result.content).toEqual([{ type: "text", text: "finished" }]);
    expect(methods).toEqual(expect.arrayContaining(["notifications/progress", "notifications/message"]));
    // Of the 40 MB sent, a socket's own buffers hold some too.
    expect(methods.length * SIZE).toBeLessThan(20_000_000);
  },
);

test("past the limit, a notice of a change waits once, and is taken again after it has left", () => {
  const backlog = new Backlog();
  backlog.admit("x".repeat(5_000_000), () => "notifications/message");
  const admit = (uri) => backlog.admit(uri, () => "notifications/resources/updated");
  const left = admit("a");
  expect([admit("a"), admit("b")].map(Boolean)).toEqual([false, true]);
  left();
  expect(admit("a")).toBeDefined();
});
