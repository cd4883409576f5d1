/** Parses stored definitions once for all the gateways in a process that load the same ones. */
import type { ListedTool } from "../domain/listing.js";
import type { ToolDefinition } from "../domain/tool.js";
import { lazyParser } from "../lib/json/lazy.js";

export interface StoredDefinition {
  fingerprint: string;
  body: string;
}

const parseAllButSchemas = lazyParser(["inputSchema", "outputSchema"]);

/** Schemas are most of a definition, and a gateway reads those of few tools. */
export const toListedTool = ({ fingerprint, body }: StoredDefinition): ListedTool => ({
  fingerprint,
  definition: parseAllButSchemas(body) as ToolDefinition,
});

/** By endpoint. The references are weak, so a list lasts only as long as some catalog holds it. */
const parsed = new Map<string, WeakRef<ListedTool[]>>();
const collected = new FinalizationRegistry<string>((endpoint) => {
  if (!parsed.get(endpoint)?.deref()) parsed.delete(endpoint);
});

/** Other gateways may hold the result, so it must never be changed. */
export function parseDefinitions(endpoint: string, stored: readonly StoredDefinition[]): ListedTool[] {
  const known = parsed.get(endpoint)?.deref();
  const isSame =
    known?.length === stored.length && known.every((tool, at) => tool.fingerprint === stored[at]?.fingerprint);
  if (isSame) return known;
  const tools = stored.map(toListedTool);
  parsed.set(endpoint, new WeakRef(tools));
  collected.register(tools, endpoint);
  return tools;
}
