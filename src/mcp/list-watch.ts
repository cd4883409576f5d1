import { fullDescription } from "../catalog/description.js";
import type { CatalogView } from "../catalog/view.js";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { delegateList, listTools } from "./tool-list.js";

export type ListName = "tools" | "prompts" | "resources";

const flatState = ({ tools, deprecationOf }: CatalogView) =>
  tools.map((tool) => {
    const { id, alias, fingerprint, metadata } = tool;
    const description = fullDescription(tool, deprecationOf(tool)?.message);
    return [id, alias, fingerprint, description, metadata.inputSchema, metadata.outputSchema];
  });

async function stateOf(gateway: Gateway, caller: Caller): Promise<Record<ListName, unknown>> {
  const { prompts, resources, templates } = gateway.promptsAndResources.list(caller);
  const { toolExposureMode: exposure } = gateway.config;
  const list = exposure === "delegate" ? delegateList : listTools;
  return {
    prompts: fingerprintJson(prompts),
    resources: fingerprintJson([resources, templates]),
    tools: fingerprintJson(
      exposure === "direct_flat" ? flatState(gateway.catalog.view(caller)) : await list(gateway, caller),
    ),
  };
}

/**
 * Calls back when one of the caller's lists has changed. Most changes to the catalog leave them as they were, and a
 * needless notice would cost the client its prompt cache. Returns the function that stops watching.
 */
export function watchLists(gateway: Gateway, caller: Caller, onChange: (list: ListName) => void): () => void {
  let known = stateOf(gateway, caller);
  return gateway.catalog.onChange(async () => {
    const previous = known;
    known = stateOf(gateway, caller);
    const [before, now] = await Promise.all([previous, known]);
    for (const list of ["tools", "prompts", "resources"] as const) if (before[list] !== now[list]) onChange(list);
  });
}
