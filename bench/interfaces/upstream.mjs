// A plain SDK server, on stdio. If it was forked, it serves loopback HTTP, and sends its parent the address.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const annotations = { readOnlyHint: true };
const echo = { inputSchema: z.object({ message: z.string() }), annotations };
const read = { inputSchema: z.object({ file: z.string() }), annotations };
const answer = (text) => ({ content: [{ type: "text", text }] });

/** The last file that was asked for as structured content. It is parsed once, so that a call only pays for writing it. */
let loaded = {};

function structured({ file }) {
  if (loaded.file !== file) {
    const text = readFileSync(file, "utf8");
    const quoted = text.replace(/:(\d{19})/g, ':"#$1"');
    loaded = { file, value: JSON.parse(quoted), hasLongIds: quoted !== text };
  }
  return { content: [], structuredContent: loaded.value };
}

// Other languages write a long id as a number, for which the SDK has no way.
const { stringify } = JSON;
JSON.stringify = (value, ...rest) =>
  loaded.hasLongIds && value?.result?.structuredContent
    ? stringify(value, ...rest).replace(/"#(\d+)"/g, "$1")
    : stringify(value, ...rest);

function build() {
  const server = new McpServer({ name: "upstream", version: "1" });
  server.registerTool("echo", echo, ({ message }) => answer(message));
  server.registerTool("read", read, ({ file }) => answer(readFileSync(file, "utf8")));
  server.registerTool("read_structured", read, structured);
  return server;
}

if (process.send) {
  const { createServer } = await import("node:http");
  const { createMcpHandler } = await import("@modelcontextprotocol/server");
  const { NodeStreamableHTTPServerTransport, toNodeHandler } = await import("@modelcontextprotocol/node");
  // The legacy era gets one lasting session, which is the SDK's fastest way to serve it.
  const legacy = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await build().connect(legacy);
  const modern = toNodeHandler(createMcpHandler(build, { legacy: "reject" }));
  const http = createServer((request, response) =>
    request.url === "/legacy" ? legacy.handleRequest(request, response) : modern(request, response),
  );
  http.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${http.address().port}`));
  process.on("disconnect", () => process.exit());
} else serveStdio(build);
