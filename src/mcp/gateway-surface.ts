/** The MCP surface that stands for the whole gateway: its instructions, and how it dispatches a call. */
import { INVALID_PARAMS, METHOD_NOT_FOUND, ProtocolError } from "@modelcontextprotocol/server";
import type { CallOptions } from "../calls/api.js";
import { runTool } from "../calls/built-in-tool.js";
import { errorResult, withNotices } from "../calls/render.js";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { asGatewayError } from "../lib/errors.js";
import { asObject, isJsonObject } from "../lib/json/values.js";
import { IDENTITY } from "../lib/version.js";
import {
  COMMON_METHODS,
  type McpSurface,
  type Method,
  type ToolCall,
  type ToolReply,
  text,
  upstreamError,
} from "./methods.js";
import { listedOutputSchema } from "./notes.js";
import { listTools, toolListState } from "./tool-list.js";
import { isDiscoveryMode } from "./tools/context.js";
import { findBuiltIn } from "./tools/index.js";

// All are declared whatever the servers offer, since that is unknown on a cold start and can't be declared later.
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

const APPS_EXTENSION = "io.modelcontextprotocol/ui";

const INSTRUCTIONS = {
  direct_discovery:
    "Many more tools are available than are listed. Search with find_tools before saying that you can't do something, then use a hit's call_with.",
  delegate:
    "A delegate tool hands a whole task to an agent with that domain's tools. Its answer is a model's words: its list of calls is what really ran.",
};

export function gatewaySurface(gateway: Gateway): McpSurface {
  const { config, promptsAndResources } = gateway;
  const isFlat = () => config.toolExposureMode === "direct_flat";

  /** A host of MCP Apps sees each tool's visibility in a flat list, and lets only an app call what is not for its model. */
  function asAppHost(caller: Caller, { peer }: CallOptions): Caller {
    const apps = isFlat() && asObject(peer?.capabilities.extensions)[APPS_EXTENSION];
    if (!apps) return caller;
    // Some servers offer an app only to a client that can show it.
    if (caller.surface === "stdio") gateway.stdioClient.extensions = { [APPS_EXTENSION]: apps };
    return { ...caller, hostsApps: true };
  }

  /** A server's instructions come with its tools, as hints to whoever finds them. A flat list has no search, so they come here. */
  function instructions(caller: Caller): string | undefined {
    const mode = config.toolExposureMode;
    if (mode !== "direct_flat") return INSTRUCTIONS[mode];
    const view = gateway.catalog.view(caller);
    const sections = gateway.servers.list().flatMap(({ name }) => {
      const own = view.instructionsOf(name);
      return own ? `# ${name}\n\n${own}` : [];
    });
    return sections.join("\n\n") || undefined;
  }

  return {
    promptsAndResources,
    onChange: gateway.catalog.onChange,

    describe: (caller) => ({ serverInfo: IDENTITY, capabilities: CAPABILITIES, instructions: instructions(caller) }),

    methods: {
      ...COMMON_METHODS,
      ...promptAndResourceMethods(gateway),
      async "tools/list"({ caller }, _params, options) {
        const tools = await listTools(gateway, asAppHost(caller, options));
        gateway.analytics.meter.listed(caller, tools);
        return { tools };
      },
    },

    toolListState: (caller) => toolListState(gateway, caller),

    toolNamed(caller, name) {
      const tool = gateway.catalog.view(caller).get(name);
      return tool && { tool, isListed: isFlat() || config.coreTools.includes(name) };
    },

    callTool: (caller, call, options) => callTool(gateway, asAppHost(caller, options), call, options),
  };
}

function promptAndResourceMethods({ promptsAndResources }: Gateway): Record<string, Method> {
  return {
    "prompts/list": async ({ caller }) => ({ prompts: (await promptsAndResources.list(caller)).prompts }),

    "prompts/get": ({ caller }, params, options) =>
      promptsAndResources.getPrompt(caller, { name: text(params, "name"), arguments: params.arguments }, options),

    "resources/list": async ({ caller }) => ({ resources: (await promptsAndResources.list(caller)).resources }),

    "resources/templates/list": async ({ caller }) => ({
      resourceTemplates: (await promptsAndResources.list(caller)).templates,
    }),

    async "resources/read"({ caller }, params, options) {
      // What passes through a gateway is for its caller alone, which is also the SDK's default.
      const read = await promptsAndResources.readResource(caller, text(params, "uri"), options);
      const { cacheScope: _, ttlMs, ...result } = read;
      return options.peer?.era === "modern" && ttlMs !== undefined ? { ...result, ttlMs } : result;
    },

    async "completion/complete"({ caller }, { ref, argument, context }, options) {
      if (!isJsonObject(ref)) throw new ProtocolError(INVALID_PARAMS, '"ref" must be an object.');
      return promptsAndResources.complete(caller, { ref, argument, context }, options).catch((error: unknown) => {
        // The gateway offers completions for every server, those without any included.
        if (upstreamError(error)?.code === METHOD_NOT_FOUND) return { completion: { values: [] } };
        throw error;
      });
    },
  };
}

/** Answers `tools/call`: with a built-in tool, or with any server's tool by its id or alias, listed or not. */
export async function callTool(
  gateway: Gateway,
  caller: Caller,
  { name, args }: ToolCall,
  given: CallOptions,
): Promise<ToolReply> {
  const hasReadResult = isDiscoveryMode({ gateway, caller, options: given });
  const options: CallOptions = { ...given, reader: given.reader ?? (hasReadResult ? "model" : undefined) };
  const context = { gateway, caller, options };
  try {
    const builtIn = findBuiltIn(context, name);
    if (builtIn) return { result: await runTool(builtIn, args, context) };
    const answered = await gateway.call(caller, { ...options, name, arguments: args });
    const outputSchema = hasReadResult ? undefined : listedOutputSchema(answered.tool);
    return { result: withNotices(answered), outputSchema };
  } catch (cause) {
    const error = asGatewayError(cause);
    const result = errorResult(error);
    // A server's own error can hold a whole web page.
    return { error, result: error.details.upstream_error ? await gateway.calls.page(caller, result, options) : result };
  }
}
