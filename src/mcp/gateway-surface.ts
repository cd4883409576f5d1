/** The MCP surface that stands for the whole gateway, in whichever exposure mode the config names. */
import type { CallOptions } from "../calls/api.js";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { asObject } from "../lib/json/values.js";
import { callTool } from "./call-tool.js";
import type { McpSurface } from "./methods.js";
import { listTools, toolListState } from "./tool-list.js";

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
      const sections = promptsAndResources.instructions(caller).map(([server, text]) => `# ${server}\n\n${text}`);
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
