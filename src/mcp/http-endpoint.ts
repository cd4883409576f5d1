/** MCP over Streamable HTTP: stateless for 2026-07-28, with sessions for earlier clients. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Caller } from "../domain/caller.js";
import type { ProtocolEra } from "../domain/listing.js";
import type { Gateway } from "../gateway.js";
import { asObject, isJsonObject } from "../lib/json/values.js";
import { decodeParamHeader, paramHeaders } from "../lib/transport/param-headers.js";
import { type Authentication, isRenewable, whenEnded } from "../policy/identity/authentication.js";
import { SuspendedRequests } from "./exchange.js";
import { gatewaySurface } from "./gateway-surface.js";
import { createLegacySessions } from "./legacy-sessions.js";
import { asProtocolError, type McpSurface } from "./methods.js";
import { sendAnswer, webRequest } from "./node-http.js";
import { createMcpSession } from "./session.js";
import { createListenStreams } from "./subscriptions.js";

const HEADER_MISMATCH = -32020;
const TOO_MANY_LISTENERS = { code: -32603, message: "Too many callers are listening. Try again later." };

export const isListen = (body: unknown) => isJsonObject(body) && body.method === "subscriptions/listen";

/** A response, a notification, or a request that carries the input which a call waits for. */
export function isContinuation(body: unknown): boolean {
  if (Array.isArray(body)) return body.every(isContinuation);
  if (!isJsonObject(body)) return false;
  const { method, id, params } = body;
  if (method === undefined || id === undefined) return true;
  return isJsonObject(params) && params.requestState !== undefined;
}

export function createMcpEndpoint(gateway: Gateway, surface = gatewaySurface(gateway)) {
  const suspended = new SuspendedRequests(gateway.handovers);
  const serverFor = (caller: Caller, era: ProtocolEra) =>
    createMcpSession({ gateway, surface, caller, era, suspended }).server;
  const legacy = createLegacySessions((caller) => serverFor(caller, "legacy"));
  const createHandler = () =>
    createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.caller as Caller, "modern"), { legacy: "reject" });
  const modern = createHandler();
  const listeners = createListenStreams(surface, createHandler);

  async function answer(request: Request, parsedBody: unknown, authentication: Authentication): Promise<Response> {
    const { caller } = authentication;
    const { method, id } = asObject(parsedBody);
    try {
      if (method !== undefined && id !== undefined) await surface.prepare?.(caller);
    } catch (cause) {
      return errorAnswer(id, cause, 200);
    }
    if (await isLegacyRequest(request, parsedBody)) return legacy.fetch(request, parsedBody, authentication);
    const refusal = refuseMismatchedHeaders(surface, caller, request.headers, parsedBody);
    if (refusal) return refusal;
    const handler = isListen(parsedBody) ? await listeners.join(caller, parsedBody) : modern;
    if (!handler) return Response.json({ jsonrpc: "2.0", id: null, error: TOO_MANY_LISTENERS }, { status: 503 });
    const authInfo = { token: "", clientId: caller.principal, scopes: [], extra: { caller } };
    return handler.fetch(request, { parsedBody, authInfo });
  }

  return {
    /** Answers a request whose caller is already authenticated and whose body is already parsed. */
    async handle(request: IncomingMessage, response: ServerResponse, body: unknown, authentication: Authentication) {
      if (isListen(body)) response.once("close", () => listeners.leave(authentication.caller, body));
      // A call may outlast a short-lived JWT, which no one has withdrawn. A stream would go on for ever.
      if (!isRenewable(authentication) || isListen(body) || request.method === "GET") {
        const stopWatching = whenEnded(authentication, () => response.destroy());
        response.once("close", stopWatching);
      }
      const web = webRequest(request, response);
      const answered = await answer(web, body, authentication).catch((cause: unknown) =>
        errorAnswer(asObject(body).id ?? null, cause, 500),
      );
      await sendAnswer(answered, web, response);
    },
    /** How many calls wait for a modern client's input. */
    suspendedCount: () => suspended.size,
    async close() {
      legacy.close();
      await Promise.all([modern.close(), listeners.close()]);
    },
  };
}

function errorAnswer(id: unknown, cause: unknown, status: number): Response {
  const { code, message, data } = asProtocolError(cause);
  return Response.json({ jsonrpc: "2.0", id, error: { code, message, data } }, { status });
}

/** Any value may come in base64. Texts are compared, since decoding forgives bad padding and stray characters. */
function agrees(given: string, expected: string): boolean {
  return given === expected || given === `=?base64?${Buffer.from(decodeParamHeader(expected)).toString("base64")}?=`;
}

/** A proxy in front of the gateway may route on `Mcp-Param-*` headers, so they must say what the body says. */
function refuseMismatchedHeaders(
  surface: McpSurface,
  caller: Caller,
  headers: Headers,
  body: unknown,
): Response | undefined {
  if (!isJsonObject(body) || body.method !== "tools/call" || !isJsonObject(body.params)) return undefined;
  const { tool, isListed } = surface.toolNamed(caller, String(body.params.name)) ?? {};
  for (const [header, expected] of Object.entries(paramHeaders(tool?.inputSchema, body.params.arguments))) {
    const given = headers.get(header);
    // A client can know of a header only if it was shown the tool's schema in a list.
    if (given === null ? !isListed : agrees(given, expected)) continue;
    const error = { code: HEADER_MISMATCH, message: `The ${header} header is missing, or differs from its argument.` };
    return Response.json({ jsonrpc: "2.0", id: body.id, error }, { status: 400 });
  }
  return undefined;
}
