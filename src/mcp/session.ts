/** One client's MCP session: connects the SDK's server to a surface, in either protocol era. */

import { CLIENT_INFO_META_KEY, Server, type ServerContext } from "@modelcontextprotocol/server";
import type { CallOptions } from "../calls/api.js";
import type { Caller } from "../domain/caller.js";
import type { Peer, RoutingConstraints } from "../domain/invocation.js";
import type { ProtocolEra } from "../domain/listing.js";
import type { CallProgress } from "../domain/result.js";
import type { Gateway } from "../gateway.js";
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";
import { sessionAttributes } from "../lib/mcp-conventions.js";
import { withTrace } from "../lib/transport/trace-context.js";
import { Exchange, type SuspendedRequests } from "./exchange.js";
import { withPlaceholders } from "./large-results.js";
import { type LegacyClient, LegacyPeer, type RequestContext, UNPARSED } from "./legacy-peer.js";
import { asProtocolError, type McpSurface, type Method, type Session } from "./methods.js";
import { readsResultsInCode } from "./notes.js";
import { Subscriptions } from "./subscriptions.js";
import { tracedMethod } from "./traced-method.js";

const MAX_CLIENT_LENGTH = 200;

interface SessionDeps {
  gateway: Gateway;
  surface: McpSurface;
  caller: Caller;
  era: ProtocolEra;
  suspended: SuspendedRequests;
}

export interface McpSession extends Session {
  /** Answers one of the surface's methods without the SDK's dispatch. Absent for a modern client. */
  answerDirectly?(method: Method, params: JsonObject, context: RequestContext): Promise<JsonObject>;
}

/** A session is cheap to make: modern HTTP makes one for each request. */
export function createMcpSession({ gateway, surface, caller, era, suspended }: SessionDeps): McpSession {
  const { serverInfo, capabilities, instructions } = surface.describe(caller);
  const server = new Server(serverInfo, { capabilities, instructions });
  const client: LegacyClient = { server };
  const notify = (method: string, params?: JsonObject) => void server.notification({ method, params }).catch(() => {});
  const subscriptions = new Subscriptions(surface, caller, {
    listChanged: (list) => notify(`notifications/${list}/list_changed`),
    resourceUpdated: (uri) => notify("notifications/resources/updated", { uri }),
  });
  const session: McpSession = { surface, caller, server, subscriptions };
  const { tracer } = gateway;
  const describeSession = () => sessionAttributes(caller.surface !== "stdio", server.getNegotiatedProtocolVersion());
  const endSession = caller.session || caller.surface === "stdio" ? tracer?.timeSession("server") : undefined;
  server.onclose = () => {
    endSession?.(describeSession());
    subscriptions.close();
    if (caller.session) void gateway.servers.release(caller);
  };

  function callOptions(peer: Peer & { context?: RequestContext }, { mcpReq, http }: RequestContext): CallOptions {
    const { progressToken: _, ...given } = mcpReq._meta ?? {};
    const envelope: JsonObject = mcpReq.envelope ?? {};
    const clientInfo = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
    const { meta, routing } = takeRoutingConstraints(withTrace(given, http?.req?.headers), clientInfo);
    return {
      meta,
      routing,
      peer,
      signal: mcpReq.signal,
      inputResponses: mcpReq.inputResponses,
      ownName: surface.ownName,
      reader: !surface.ownName && readsResultsInCode(clientInfo) ? "script" : undefined,
      onProgress: (progress) =>
        peer instanceof Exchange
          ? peer.whenOpen((open) => sendProgress(open, progress))
          : sendProgress(peer.context, progress),
      onLink: (source, uri) => surface.promptsAndResources.noteLink(caller, source, uri),
    };
  }

  function traced(method: Method, { mcpReq }: RequestContext): Method {
    if (!tracer) return method;
    const attributes = describeSession();
    attributes["jsonrpc.request.id"] = String(mcpReq.id).slice(0, MAX_CLIENT_LENGTH);
    return tracedMethod(tracer, method, mcpReq.method, attributes);
  }

  async function serveLegacy(method: Method, params: JsonObject, context: RequestContext): Promise<JsonObject> {
    const peer = new LegacyPeer(client, context);
    try {
      return await traced(method, context)(session, params, callOptions(peer, context));
    } finally {
      peer.context = undefined;
      if (context.mcpReq.method.endsWith("/list") && server.transport) subscriptions.watchLists();
    }
  }

  function serveModern(method: Method, params: JsonObject, context: ServerContext): Promise<JsonObject> {
    function work(exchange: Exchange): Promise<JsonObject> {
      const { stop, firstResponses: inputResponses } = exchange;
      return traced(method, context)(session, params, {
        ...callOptions(exchange, context),
        signal: stop.signal,
        inputResponses,
      });
    }
    return suspended.serve(caller, params, context, (resumption) => new Exchange(client, context, work, resumption));
  }

  // These are middleware, since the SDK parses a handler's results and drops what it doesn't know. A fallback handler
  // would avoid that too, but then an unknown method would not get the 404 that modern HTTP requires.
  const serve = era === "legacy" ? serveLegacy : serveModern;
  async function answer(method: Method, params: JsonObject, context: ServerContext): Promise<JsonObject> {
    try {
      const result = await serve(method, params, context);
      return context.http?.req ? await withPlaceholders(result, context.http.req) : result;
    } catch (error) {
      throw asProtocolError(error);
    }
  }
  for (const [name, method] of Object.entries(surface.methods)) {
    if (name.startsWith("tasks/")) {
      // The SDK takes no middleware for these, and in the modern era admits them only with a schema of their own.
      server.setRequestHandler(name, { params: UNPARSED }, (params, context) =>
        answer(method, asObject(params), context),
      );
    } else server.use(name, ({ params = {} }, context) => answer(method, params, context));
  }
  const { otherMethod } = surface;
  if (otherMethod && caller.surface === "stdio") {
    server.fallbackRequestHandler = ({ method, params = {} }, context) => answer(otherMethod(method), params, context);
  }

  if (era === "legacy") {
    session.answerDirectly = serveLegacy;
    if (capabilities.logging) {
      server.setRequestHandler("logging/setLevel", ({ params }) => {
        client.logLevel = params.level;
        return {};
      });
    }
    if (caller.surface === "stdio") {
      const knows = (name: string) => gateway.catalog.view(caller).knows(name);
      const announce = () => gateway.stdioClient.announce(new LegacyPeer(client), knows);
      server.oninitialized = announce;
      server.setNotificationHandler("notifications/roots/list_changed", announce);
    }
  }
  return session;
}

function sendProgress(context: RequestContext | undefined, progress: CallProgress): void {
  // Some clients fail on progress that they didn't ask for.
  const progressToken = context?.mcpReq._meta?.progressToken;
  if (progressToken === undefined) return;
  context?.mcpReq.notify({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(() => {});
}

/** Splits a request's `_meta` into its routing constraints, which the call flow checks, and what goes on to the server. */
function takeRoutingConstraints(given: JsonObject, clientInfo: unknown): Pick<CallOptions, "meta" | "routing"> {
  const { "toolcaddy/version": version, "toolcaddy/client": client, "toolcaddy/region": region, ...meta } = given;
  const routing = {
    version: version ?? undefined,
    client: client ?? clientLabel(clientInfo),
    region: region ?? undefined,
  };
  return { meta, routing: routing as RoutingConstraints };
}

function clientLabel(info: unknown): string | undefined {
  if (!isJsonObject(info) || typeof info.name !== "string") return undefined;
  return (typeof info.version === "string" ? `${info.name}@${info.version}` : info.name).slice(0, MAX_CLIENT_LENGTH);
}
