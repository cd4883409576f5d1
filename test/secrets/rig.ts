import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createSecrets } from "../../src/access/credentials/secrets.js";
import { loadConfig } from "../../src/config/load.js";
import { tool } from "../support/sandbox.js";

/** A loopback server that keeps what it is sent. */
export async function listen(answer, tls = undefined) {
  const received = [];
  const handle = async (request, response) => {
    const { method, url, headers, socket } = request;
    const client = socket.getPeerCertificate?.().subject?.CN;
    const seen = { method, url, headers, client, body: await text(request) };
    received.push(seen);
    await answer(seen, response);
  };
  const server = (tls ? createSecureServer(tls, handle) : createServer(handle)).listen(0, "127.0.0.1");
  let connections = 0;
  server.on("connection", () => connections++);
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { port, url: `http${tls ? "s" : ""}://127.0.0.1:${port}`, received, connections: () => connections };
}

/** Answers as an MCP server with one tool, `get`, over event streams. `onCall` gives the answer, or writes its own. */
export const mcp = (onCall) => (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params } = JSON.parse(request.body);
  if (id === undefined) return response.writeHead(202).end();
  const serverInfo = { name: "remote", version: "1" };
  const answers = {
    initialize: () => ({ result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } }),
    "tools/list": () => ({ result: { tools: [tool("get")] } }),
    "tools/call": () => onCall(request, params.arguments, response),
  };
  const answer = answers[method] ? answers[method]() : { error: { code: -32601, message: "Method not found" } };
  if (response.headersSent) return;
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n\n`);
};

export const node = (script, ...args) => [process.execPath, "-e", script, ...args];

export async function configured(input, cwd = undefined) {
  const config = await loadConfig(input, { cwd });
  return { config, secrets: createSecrets({ config, servers: { all: () => config.servers } }) };
}
