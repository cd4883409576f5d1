/** What `tools/list` answers in each exposure mode. It changes with the catalog, never with what a connection has done. */
import { describeTool } from "../calls/built-in-tool.js";
import { fullDescription } from "../catalog/description.js";
import type { CatalogView } from "../catalog/view.js";
import type { Caller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import type { Gateway } from "../gateway.js";
import { asObject, type JsonObject } from "../lib/json/values.js";
import { listEntry } from "./list-entry.js";
import { isDiscoveryMode, type ToolContext } from "./tools/context.js";
import { isReservedName, offeredTools } from "./tools/index.js";

/** Without this, Claude Code hides a tool behind its own search. */
const ALWAYS_LOAD = { "anthropic/alwaysLoad": true };

export async function listTools(gateway: Gateway, caller: Caller): Promise<JsonObject[]> {
  const context = { gateway, caller, options: {} };
  const hasCoreTools = (view: CatalogView) => gateway.config.coreTools.every((name) => view.get(name));
  // The default mode's list needs nothing from the servers but its core tools.
  await gateway.catalog.viewForList(caller, isDiscoveryMode(context) ? hasCoreTools : undefined);
  return currentList(context);
}

function currentList(context: ToolContext): JsonObject[] {
  const { config, catalog } = context.gateway;
  const view = catalog.view(context.caller);
  const entryFor = (tool: Tool) =>
    listEntry(tool, tool.alias && !isReservedName(context, tool.alias) ? tool.alias : tool.id, view);
  const builtIn = offeredTools(context).map((tool) =>
    alwaysLoaded({ ...describeTool(tool, context), annotations: tool.annotations }),
  );
  if (config.toolExposureMode === "direct_flat") return [...view.tools.map(entryFor), ...builtIn];

  const coreTools = new Set(config.coreTools.flatMap((name) => view.get(name) ?? []));
  const core = [...coreTools].map((tool) => alwaysLoaded(entryFor(tool)));
  if (config.toolExposureMode === "delegate") return [...core, ...builtIn];
  // A large result is replaced by a preview, which no output schema would admit.
  return [...builtIn, ...core.map(({ outputSchema: _, ...entry }) => entry)];
}

const alwaysLoaded = (entry: JsonObject): JsonObject => ({
  ...entry,
  _meta: { ...asObject(entry._meta), ...ALWAYS_LOAD },
});

/** Changes exactly when the list does. A flat list can be too long to build at every change to the catalog. */
export function toolListState(gateway: Gateway, caller: Caller): unknown {
  if (gateway.config.toolExposureMode !== "direct_flat") return currentList({ gateway, caller, options: {} });
  const { tools, deprecationOf } = gateway.catalog.view(caller);
  return tools.map((tool) => {
    const { id, alias, fingerprint, metadata } = tool;
    const description = fullDescription(tool, deprecationOf(tool)?.message);
    return [id, alias, fingerprint, description, metadata.inputSchema, metadata.outputSchema];
  });
}
