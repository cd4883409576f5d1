import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Caller } from "../domain/caller.js";
import type { ProtocolEra } from "../domain/listing.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject } from "../lib/json/values.js";
import { withBoundedBacklog } from "../lib/transport/backlog.js";
import { exactResponse } from "../lib/transport/exact-http.js";
import { type Admission, isRenewable, whenEnded } from "../policy/identity/admission.js";
import { refuseMismatchedHeaders } from "./header-check.js";
import { createLegacySessions } from "./legacy-sessions.js";
import { createListeners } from "./listeners.js";
import { Parking } from "./parking.js";
import { createMcpSession } from "./server.js";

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
  handle(request: IncomingMessage, response: ServerResponse, body: unknown, admission: Admission): Promise<void>;
  /** How many calls wait for a modern client's input. */
  parked(): number;
  close(): Promise<void>;
}

/** MCP over Streamable HTTP: stateless for 2026-07-28, with sessions for earlier clients. */
export function createMcpEndpoint(gateway: Gateway): McpEndpoint {
  const parking = new Parking(gateway.handovers);
  const serverFor = (caller: Caller, era: ProtocolEra) => createMcpSession({ gateway, caller, era, parking }).server;
  const legacy = createLegacySessions((caller) => serverFor(caller, "legacy"));
  const createHandler = () =>
    createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.caller as Caller, "modern"), { legacy: "reject" });
  const modern = createHandler();
  const listeners = createListeners(gateway, createHandler);

  async function answer(request: Request, parsedBody: unknown, admission: Admission): Promise<Response> {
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
    parked: () => parking.size,
    async close() {
      legacy.close();
      await Promise.all([modern.close(), listeners.close()]);
    },
  };
}
