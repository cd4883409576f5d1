/** The MCP surface that stands for the whole gateway: its instructions, and how it dispatches a call. */
import type { CallOptions } from "../calls/api.js";
import { runTool } from "../calls/built-in-tool.js";
import { errorResult, withNotices } from "../calls/render.js";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { asGatewayError } from "../lib/errors.js";
import { asObject } from "../lib/json/values.js";
import type { McpSurface, ToolCall, ToolReply } from "./methods.js";
import { listedOutputSchema } from "./notes.js";
import { listTools, toolListState } from "./tool-list.js";
import { isDiscoveryMode } from "./tools/context.js";
import { findBuiltIn } from "./tools/index.js";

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
    const hostsApps = isFlat() && "io.modelcontextprotocol/ui" in asObject(peer?.capabilities.extensions);
    return hostsApps ? { ...caller, hostsApps } : caller;
  }

  return {
    promptsAndResources,
    onChange: gateway.catalog.onChange,

    /** A server's instructions come with its tools, as hints to whoever finds them. A flat list has no search, so they come here. */
    instructions(caller) {
      const mode = config.toolExposureMode;
      if (mode !== "direct_flat") return INSTRUCTIONS[mode];
      const view = gateway.catalog.view(caller);
      const sections = gateway.servers.list().flatMap(({ name }) => {
        const text = view.instructionsOf(name);
        return text ? `# ${name}\n\n${text}` : [];
      });
      return sections.join("\n\n") || undefined;
    },

    async listTools(caller, options) {
      const tools = await listTools(gateway, asAppHost(caller, options));
      gateway.analytics.meter.listed(caller, tools);
      return tools;
    },

    toolListState: (caller) => toolListState(gateway, caller),

    toolNamed(caller, name) {
      const tool = gateway.catalog.view(caller).get(name);
      return tool && { tool, isListed: isFlat() || config.coreTools.includes(name) };
    },

    callTool: (caller, call, options) => callTool(gateway, asAppHost(caller, options), call, options),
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

/** The MCP surface that stands for the whole gateway, in whichever exposure mode the config names. */
