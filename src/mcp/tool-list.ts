/** What `tools/list` answers in each exposure mode. It changes with the catalog, never with what a connection has done. */

import { z } from "zod";
import { describeTool } from "../calls/built-in-tool.js";
import { fullDescription } from "../catalog/description.js";
import type { CatalogView } from "../catalog/view.js";
import type { Caller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import type { Gateway } from "../gateway.js";
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";
import { listedOutputSchema } from "./notes.js";
import { isDiscoveryMode, type ToolContext } from "./tools/context.js";
import { isReservedName, offeredTools } from "./tools/index.js";

/** A client rejects the whole list over one value of the wrong type, so such a value is left out. */
const ifValid = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const icon = z.looseObject({
  src: z.string(),
  mimeType: ifValid(z.string()),
  sizes: ifValid(z.array(z.string())),
  theme: ifValid(z.enum(["light", "dark"])),
});

const wellFormed = z.looseObject({
  title: ifValid(z.string()),
  annotations: ifValid(
    z.looseObject({
      title: ifValid(z.string()),
      readOnlyHint: ifValid(z.boolean()),
      destructiveHint: ifValid(z.boolean()),
      idempotentHint: ifValid(z.boolean()),
      openWorldHint: ifValid(z.boolean()),
    }),
  ),
  icons: ifValid(z.array(z.unknown()).transform((icons) => icons.flatMap((one) => icon.safeParse(one).data ?? []))),
  _meta: ifValid(z.looseObject({})),
});

const withoutAbsent = (object: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

/** An upstream's tool as `tools/list` gives it, with its hints in its description. */
export function listEntry(tool: Tool, name: string, view: Pick<CatalogView, "hintsFor" | "deprecationOf">): JsonObject {
  const description = fullDescription(tool, view.deprecationOf(tool)?.message);
  const definition = wellFormed.parse(tool.definition);
  return withoutAbsent({
    ...definition,
    name,
    description: [description, ...view.hintsFor(tool)].filter(Boolean).join("\n\n") || undefined,
    inputSchema: tool.inputSchema,
    // For a legacy client, the SDK wraps a root that is not an object.
    outputSchema: listedOutputSchema(tool),
    annotations: isJsonObject(definition.annotations) ? withoutAbsent(definition.annotations) : undefined,
    // Tasks are not proxied, so no client may be told to use one.
    execution: undefined,
  });
}

const OLDER_PAGE_KEY = "ui/resourceUri";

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
    withOwnPage(
      context,
      tool,
      listEntry(tool, tool.alias && !isReservedName(context, tool.alias) ? tool.alias : tool.id, view),
    );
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

/** Makes the URI of a tool's MCP App lead to the tool's own server, though others may use the same one. */
function withOwnPage({ gateway, caller }: ToolContext, { server }: Tool, entry: JsonObject): JsonObject {
  const meta = asObject(entry._meta);
  const ui = asObject(meta.ui);
  const own = ui.resourceUri ?? meta[OLDER_PAGE_KEY];
  if (typeof own !== "string") return entry;
  const resourceUri = gateway.promptsAndResources.current(caller).uriFor({ server, own });
  if (resourceUri === own) return entry;
  const older = OLDER_PAGE_KEY in meta && { [OLDER_PAGE_KEY]: resourceUri };
  return { ...entry, _meta: { ...meta, ...older, ui: { ...ui, resourceUri } } };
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
