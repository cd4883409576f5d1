/** The answer to each request, in no era's particular form. */
import {
  type CallToolResult,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  ProtocolError,
  type Server,
} from "@modelcontextprotocol/server";
import { errorResult } from "../calls/render.js";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { asGatewayError } from "../lib/errors.js";
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";
import { callTool } from "./call-tool.js";
import { type ClientOptions, withNotesInMeta, withNotesInStructure } from "./notes.js";
import type { ResourceSubscriptions } from "./subscriptions.js";
import { listTools } from "./tool-list.js";

const LISTING_WAIT_MS = 8_000;
/** Errors that a client acts on itself: it lacks a capability, or must open a link first. */
const FOR_THE_CLIENT = { modern: -32021, legacy: -32042 };

export interface Session {
  gateway: Gateway;
  caller: Caller;
  server: Server;
  resources: ResourceSubscriptions;
}

export type Method = (session: Session, params: JsonObject, options: ClientOptions) => Promise<JsonObject>;

function text(params: JsonObject, key: string): string {
  const value = params[key];
  if (typeof value !== "string") throw new ProtocolError(INVALID_PARAMS, `"${key}" must be a string.`);
  return value;
}

function upstreamErrorOf(error: unknown): ProtocolError | undefined {
  const own = asGatewayError(error).details.upstream_error;
  return isJsonObject(own) ? new ProtocolError(Number(own.code), String(own.message), own.data) : undefined;
}

/** Outside tool calls there is no `isError`, so a server's own error is passed on as it is. */
export function asProtocolError(cause: unknown): ProtocolError {
  if (cause instanceof ProtocolError) return cause;
  const { code, message, hint, details } = asGatewayError(cause);
  const told = [message, hint].filter(Boolean).join(" ");
  return (
    upstreamErrorOf(cause) ?? new ProtocolError(code === "not_found" ? INVALID_PARAMS : INTERNAL_ERROR, told, details)
  );
}

async function offered({ gateway, caller }: Session) {
  await gateway.catalog.waitForListings({ waitMs: LISTING_WAIT_MS });
  return gateway.promptsAndResources.list(caller);
}

/** A host of MCP Apps sees each tool's visibility in a flat list, and lets only an app call what is not for its model. */
function toolCaller({ gateway, caller }: Session, { peer }: ClientOptions): Caller {
  const hostsApps = "io.modelcontextprotocol/ui" in asObject(peer?.capabilities.extensions);
  return hostsApps && gateway.config.toolExposureMode === "direct_flat" ? { ...caller, hostsApps } : caller;
}

export const METHODS: Record<string, Method> = {
  async "tools/list"(session, _params, options) {
    const { gateway, caller } = session;
    const tools = await listTools(gateway, toolCaller(session, options));
    gateway.analytics.meter.listed(caller, tools);
    return { tools };
  },

  async "tools/call"(session, params, options) {
    const { gateway, server } = session;
    const caller = toolCaller(session, options);
    const [name, args] = [text(params, "name"), params.arguments ?? {}];
    if (!isJsonObject(args)) throw new ProtocolError(INVALID_PARAMS, '"arguments" must be an object.');
    try {
      const { result, listedOutputSchema } = await callTool(gateway, caller, { name, args }, options);
      const shown = options.readsInCode ? withNotesInMeta(result) : withNotesInStructure(result, listedOutputSchema);
      return server.projectCallToolResult(shown as CallToolResult, listedOutputSchema);
    } catch (error) {
      const own = upstreamErrorOf(error);
      if (own && options.peer && own.code === FOR_THE_CLIENT[options.peer.era]) throw own;
      const failure = asGatewayError(error);
      // A server's error can hold a whole web page.
      const pages = own && !options.readsInCode && gateway.config.toolExposureMode === "direct_discovery";
      return pages ? gateway.calls.fitResult(caller, errorResult(failure)) : errorResult(failure);
    }
  },

  "prompts/list": async (session) => ({ prompts: (await offered(session)).prompts }),

  "prompts/get": ({ gateway, caller }, params, options) =>
    gateway.promptsAndResources.getPrompt(caller, { name: text(params, "name"), arguments: params.arguments }, options),

  "resources/list": async (session) => ({ resources: (await offered(session)).resources }),

  "resources/templates/list": async (session) => ({ resourceTemplates: (await offered(session)).templates }),

  async "resources/read"({ gateway, caller }, params, options) {
    // What passes through a gateway is for its caller alone, which is also the SDK's default.
    const {
      cacheScope: _,
      ttlMs,
      ...result
    } = await gateway.promptsAndResources.readResource(caller, text(params, "uri"), options);
    return options.peer?.era === "modern" && ttlMs !== undefined ? { ...result, ttlMs } : result;
  },

  async "resources/subscribe"({ resources }, params) {
    await resources.add(text(params, "uri"));
    return {};
  },

  async "resources/unsubscribe"({ resources }, params) {
    resources.remove(text(params, "uri"));
    return {};
  },

  async "completion/complete"({ gateway, caller }, { ref, argument, context }, options) {
    if (!isJsonObject(ref)) throw new ProtocolError(INVALID_PARAMS, '"ref" must be an object.');
    return gateway.promptsAndResources.complete(caller, { ref, argument, context }, options).catch((error: unknown) => {
      // The gateway offers completions for every server, those without any included.
      if (upstreamErrorOf(error)?.code === METHOD_NOT_FOUND) return { completion: { values: [] } };
      throw error;
    });
  },
};
