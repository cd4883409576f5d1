import type { FastifyPluginAsync } from "fastify";
import { z } from "zod";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { jsonObject } from "../../lib/json/object-schema.js";
import { createMcpEndpoint } from "../../mcp/http-endpoint.js";
import type { Drain } from "../drain.js";
import { problemDocument } from "../problems.js";

const JSON_RPC_PARSE_ERROR = -32700;

const events = { "text/event-stream": { schema: z.string() } };
const REFUSED = {
  "4XX": {
    description: "A JSON-RPC error; or a problem document, for the token, host, origin, size or content type",
    content: { "application/json": { schema: jsonObject }, "application/problem+json": { schema: problemDocument } },
  },
};
const OPERATIONS = [
  {
    method: "POST",
    operationId: "sendMcpMessage",
    summary: "Send an MCP message",
    description: "The body is JSON-RPC, as MCP's Streamable HTTP transport defines it. Use an MCP client.",
    response: { 200: { content: { "application/json": { schema: jsonObject }, ...events } }, 202: z.null() },
  },
  {
    method: "GET",
    operationId: "openMcpStream",
    summary: "Listen for an MCP session's messages",
    response: { 200: { content: events } },
  },
  { method: "DELETE", operationId: "endMcpSession", summary: "End an MCP session", response: { 200: z.null() } },
];

export const mcpRoutes: FastifyPluginAsync<{ gateway: Gateway; drain: Drain }> = async (app, { gateway, drain }) => {
  const endpoint = createMcpEndpoint(gateway);
  drain.suspendedCalls = endpoint.suspendedCount;
  app.addHook("preClose", () => endpoint.close().then(() => drain.streamsEnded()));

  // JSON-RPC has its own answer to a body that doesn't parse. Every other refusal is a problem document.
  app.setErrorHandler((error, _request, reply) => {
    if (!(error instanceof GatewayError && error.code === "request_invalid")) throw error;
    reply.code(400).send({ jsonrpc: "2.0", id: null, error: { code: JSON_RPC_PARSE_ERROR, message: error.message } });
  });

  for (const { method, ...described } of OPERATIONS) {
    app.route({
      method,
      schema: { ...described, response: { ...described.response, ...REFUSED }, tags: ["mcp"] },
      url: "/mcp",
      exposeHeadRoute: false,
      async handler(request, reply) {
        // Fastify sends nothing for a hijacked reply, not even the CORS headers that its hooks have set.
        for (const [name, value] of Object.entries(reply.getHeaders())) if (value) reply.raw.setHeader(name, value);
        reply.hijack();
        await endpoint.handle(request.raw, reply.raw, request.body, request.authentication).catch((error: Error) => {
          reply.raw.destroy(error);
        });
      },
    });
  }
};
