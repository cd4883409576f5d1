import { CLIENT_INFO_META_KEY, Server, type ServerContext } from "@modelcontextprotocol/server";
import type { Caller } from "../domain/caller.js";
import type { ProtocolEra } from "../domain/listing.js";
import type { Peer } from "../domain/peer.js";
import type { CallProgress } from "../domain/result.js";
import type { RoutingConstraints } from "../domain/routing.js";
import type { Gateway } from "../gateway.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { withTrace } from "../lib/transport/trace-context.js";
import { IDENTITY } from "../lib/version.js";
import { Exchange } from "./exchange.js";
import { type LegacyClient, type LegacyContext, LegacyPeer } from "./legacy-peer.js";
import { watchLists } from "./list-watch.js";
import { asProtocolError, METHODS, type Method, type Session } from "./methods.js";
import { type ClientOptions, readsResultsInCode } from "./notes.js";
import { ResourceSubscriptions } from "./subscriptions.js";
import type { SuspendedRequests } from "./suspended-requests.js";
import { serverInstructions } from "./tool-list.js";

const MAX_CLIENT_LENGTH = 200;

function clientOf(info: unknown): string | undefined {
  if (!isJsonObject(info) || typeof info.name !== "string") return undefined;
  return (typeof info.version === "string" ? `${info.name}@${info.version}` : info.name).slice(0, MAX_CLIENT_LENGTH);
}

/** Takes what a request asks of an instance out of its `_meta`, which goes on to the server. The call flow checks it. */
export function takeRoutingConstraints(
  given: JsonObject,
  clientInfo: unknown,
): { meta: JsonObject; wishes: RoutingConstraints } {
  const { "toolcaddy/version": version, "toolcaddy/client": client, "toolcaddy/region": region, ...meta } = given;
  const wishes = { version: version ?? undefined, client: client ?? clientOf(clientInfo), region: region ?? undefined };
  return { meta, wishes: wishes as RoutingConstraints };
}

// All are declared whatever the servers offer, since that is unknown on a cold start and can't be declared later.
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

export interface McpServerDeps {
  gateway: Gateway;
  caller: Caller;
  era: ProtocolEra;
  parking: SuspendedRequests;
}

export interface McpSession extends Session {
  /** From now on, tells the client when a list changes. */
  watch(): void;
  /** Whether a legacy client has opened it. */
  initialised(): boolean;
  serveLegacy(params: JsonObject, context: LegacyContext): Promise<JsonObject>;
}

/** A server's instructions come with its tools, as hints to whoever finds them. With every tool listed, they come here. */
function instructionsOf(gateway: Gateway, caller: Caller): string | undefined {
  if (gateway.config.toolExposureMode !== "direct_flat") return serverInstructions(gateway.config);
  return (
    gateway.promptsAndResources
      .instructions(caller)
      .map(([server, text]) => `# ${server}\n\n${text}`)
      .join("\n\n") || undefined
  );
}

/** The gateway as an MCP server, for one caller. It is cheap: modern HTTP makes one for each request. */
export function createMcpSession({ gateway, caller, era, parking }: McpServerDeps): McpSession {
  const server = new Server(IDENTITY, { capabilities: CAPABILITIES, instructions: instructionsOf(gateway, caller) });
  const client: LegacyClient = { server };
  const notify = (method: string, params?: JsonObject) => void server.notification({ method, params }).catch(() => {});
  const resources = new ResourceSubscriptions(gateway, caller, (uri) =>
    notify("notifications/resources/updated", { uri }),
  );
  let stopWatching: (() => void) | undefined;
  const session: McpSession = {
    gateway,
    caller,
    server,
    resources,
    serveLegacy,
    initialised: () => era === "legacy" && server.getClientVersion() !== undefined,
    watch() {
      stopWatching ??= watchLists(gateway, caller, (list) => notify(`notifications/${list}/list_changed`));
    },
  };
  server.onclose = () => {
    stopWatching?.();
    resources.close();
    if (caller.session) void gateway.servers.release(caller);
  };

  function optionsFor(
    peer: Peer & { context?: LegacyContext },
    { mcpReq, http }: LegacyContext,
    signal: AbortSignal,
  ): ClientOptions {
    const { progressToken: _, ...given } = mcpReq._meta ?? {};
    const envelope: JsonObject = mcpReq.envelope ?? {};
    const clientInfo = envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
    const { meta, wishes } = takeRoutingConstraints(withTrace(given, http?.req?.headers), clientInfo);
    function onProgress(progress: CallProgress): void {
      // Some clients fail on progress that they didn't ask for.
      const progressToken = peer.context?.mcpReq._meta?.progressToken;
      if (progressToken === undefined) return;
      peer.context?.mcpReq
        .notify({ method: "notifications/progress", params: { ...progress, progressToken } })
        .catch(() => {});
    }
    const onLink = (source: string, uri: string) => gateway.promptsAndResources.noteLink(caller, source, uri);
    const readsInCode = readsResultsInCode(clientInfo);
    return {
      signal,
      meta,
      routing: wishes,
      peer,
      inputResponses: mcpReq.inputResponses,
      onProgress,
      onLink,
      readsInCode,
    };
  }

  async function serveLegacy(params: JsonObject, context: LegacyContext): Promise<JsonObject> {
    const { method, signal } = context.mcpReq;
    const peer = new LegacyPeer(client, context);
    try {
      return await (METHODS[method] as Method)(session, params, optionsFor(peer, context, signal));
    } finally {
      peer.context = undefined;
      if (method.endsWith("/list") && server.transport) session.watch();
    }
  }

  function serveModern(params: JsonObject, context: ServerContext): Promise<JsonObject> {
    const answer = METHODS[context.mcpReq.method] as Method;
    function work(exchange: Exchange): Promise<JsonObject> {
      const options = optionsFor(exchange, context, exchange.stop.signal);
      return answer(session, params, { ...options, inputResponses: exchange.firstResponses });
    }
    return parking.serve(caller, params, context, (resumption) => new Exchange(client, context, work, resumption));
  }

  // These are middleware, since the SDK parses a handler's results and drops what it doesn't know. A fallback handler
  // would avoid that too, but then an unknown method would not get the 404 that modern HTTP requires.
  const serve = era === "legacy" ? serveLegacy : serveModern;
  for (const method of Object.keys(METHODS)) {
    server.use(method, ({ params = {} }, context) =>
      serve(params, context).catch((error: unknown) => Promise.reject(asProtocolError(error))),
    );
  }

  if (era === "legacy") {
    server.setRequestHandler("logging/setLevel", ({ params }) => {
      client.logLevel = params.level;
      return {};
    });
    if (caller.surface === "stdio") {
      const knows = (name: string) => gateway.catalog.view(caller).knows(name);
      const announce = () => gateway.residence.announce(new LegacyPeer(client), knows);
      server.oninitialized = announce;
      server.setNotificationHandler("notifications/roots/list_changed", announce);
    }
  }
  return session;
}
