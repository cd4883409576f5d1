import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Caller } from "../domain/caller.js";
import type { ProtocolEra } from "../domain/listing.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject } from "../lib/json/values.js";
import { withBoundedBacklog } from "../lib/transport/backlog.js";
import { exactResponse } from "../lib/transport/exact-http.js";
import { decodeParamHeader, paramHeaders } from "../lib/transport/param-headers.js";
import { type Authentication, isRenewable, whenEnded } from "../policy/identity/authentication.js";
import { createLegacySessions } from "./legacy-sessions.js";
import { createMcpSession } from "./session.js";
import { createListenStreams } from "./subscriptions.js";
import { SuspendedRequests } from "./suspended-requests.js";

const HEADER_MISMATCH = -32020;

/** Any value may come in base64. Texts are compared, since decoding forgives bad padding and stray characters. */
function agrees(given: string, expected: string): boolean {
  return given === expected || given === `=?base64?${Buffer.from(decodeParamHeader(expected)).toString("base64")}?=`;
}

/** A proxy in front of the gateway may route on `Mcp-Param-*` headers, so they must say what the body says. */
export function refuseMismatchedHeaders(
  gateway: Gateway,
  caller: Caller,
  headers: Headers,
  body: unknown,
): Response | undefined {
  if (!isJsonObject(body) || body.method !== "tools/call" || !isJsonObject(body.params)) return undefined;
  const name = String(body.params.name);
  // A client can know of a header only if it was shown the tool's schema in a list.
  const isListed = gateway.config.toolExposureMode === "direct_flat" || gateway.config.coreTools.includes(name);
  for (const [header, expected] of Object.entries(
    paramHeaders(gateway.catalog.view(caller).get(name)?.inputSchema, body.params.arguments),
  )) {
    const given = headers.get(header);
    if (given === null ? !isListed : agrees(given, expected)) continue;
    const error = { code: HEADER_MISMATCH, message: `The ${header} header is missing, or differs from its argument.` };
    return Response.json({ jsonrpc: "2.0", id: body.id, error }, { status: 400 });
  }
  return undefined;
}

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

export interface McpEndpoint {
  /** Answers a request whose caller is already authenticated and whose body is already parsed. */
  handle(request: IncomingMessage, response: ServerResponse, body: unknown, admission: Authentication): Promise<void>;
  /** How many calls wait for a modern client's input. */
  suspendedCount(): number;
  close(): Promise<void>;
}

/** MCP over Streamable HTTP: stateless for 2026-07-28, with sessions for earlier clients. */
export function createMcpEndpoint(gateway: Gateway): McpEndpoint {
  const parking = new SuspendedRequests(gateway.handovers);
  const serverFor = (caller: Caller, era: ProtocolEra) => createMcpSession({ gateway, caller, era, parking }).server;
  const legacy = createLegacySessions((caller) => serverFor(caller, "legacy"));
  const createHandler = () =>
    createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.caller as Caller, "modern"), { legacy: "reject" });
  const modern = createHandler();
  const listeners = createListenStreams(gateway, createHandler);

  async function answer(request: Request, parsedBody: unknown, admission: Authentication): Promise<Response> {
    if (await isLegacyRequest(request, parsedBody)) return legacy.fetch(request, parsedBody, admission);
    const { caller } = admission;
    const refusal = refuseMismatchedHeaders(gateway, caller, request.headers, parsedBody);
    if (refusal) return refusal;
    const handler = isListen(parsedBody) ? await listeners.join(caller, parsedBody) : modern;
    if (!handler) return Response.json({ jsonrpc: "2.0", id: null, error: TOO_MANY_LISTENERS }, { status: 503 });
    const authInfo = { token: "", clientId: caller.principal, scopes: [], extra: { caller } };
    return handler.fetch(request, { parsedBody, authInfo });
  }

  return {
    handle(request, response, body, admission) {
      if (isListen(body)) response.once("close", () => listeners.leave(admission.caller, body));
      // A call may outlast a short-lived JWT, which no one has withdrawn. A stream would go on for ever.
      if (!isRenewable(admission) || isListen(body) || request.method === "GET") {
        const stopWatching = whenEnded(admission, () => response.destroy());
        response.once("close", stopWatching);
      }
      const fetch = async (webRequest: Request) =>
        exactResponse(withBoundedBacklog(await answer(webRequest, body, admission)));
      return toNodeHandler({ fetch })(request, response, body);
    },
    suspendedCount: () => parking.size,
    async close() {
      legacy.close();
      await Promise.all([modern.close(), listeners.close()]);
    },
  };
}
