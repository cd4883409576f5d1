import { z } from "zod";
import { checkMetadata, type ToolMetadata, toolMetadataSchema } from "../domain/metadata.js";
import type { ToolDefinition } from "../domain/tool.js";
import type { JsonObject } from "../lib/json/values.js";
import type { ConfigLocation } from "./location.js";
import { EntryProblem, parseEntry } from "./problems.js";

const object = z.record(z.string(), z.unknown());
const entrySchema = z.object({
  http_tools: z
    .array(
      toolMetadataSchema
        .safeExtend({
          name: z.string().min(1),
          title: z.string().optional(),
          inputSchema: object.default({ type: "object" }),
          outputSchema: object.optional(),
          annotations: object.optional(),
        })
        .superRefine(checkMetadata),
    )
    .optional(),
});

/** Stated even where absent, so that an override made through the API can't aim a configured server elsewhere. */
const NO_ROUTE: ToolMetadata = { endpoint: undefined, method: undefined, security: undefined };

function readTools(raw: JsonObject): { definition: ToolDefinition; metadata: ToolMetadata }[] | undefined {
  const names = new Set<string>();
  return parseEntry(entrySchema, raw).http_tools?.map((tool) => {
    const { name, title, description, inputSchema, outputSchema, annotations, ...metadata } = tool;
    if (names.has(name)) throw new EntryProblem(`"http_tools" has two tools named ${JSON.stringify(name)}`);
    names.add(name);
    const parts = { title, description, inputSchema, outputSchema, annotations };
    const given = Object.entries(parts).filter(([, value]) => value !== undefined);
    return { definition: { name, ...Object.fromEntries(given) }, metadata };
  });
}

export function httpToolDefinitions(raw: JsonObject, { registered }: ConfigLocation): { tools?: ToolDefinition[] } {
  if (raw.http_tools === undefined) return {};
  if (registered) throw new EntryProblem('"http_tools" is for the config file; add tools through the tool registry');
  return { tools: readTools(raw)?.map(({ definition }) => definition) };
}

/** The metadata of each tool in `http_tools`, under whatever `tool_overrides` says of it. */
export function withHttpToolMetadata(raw: JsonObject, overrides: Map<string, ToolMetadata>): Map<string, ToolMetadata> {
  for (const { definition, metadata } of readTools(raw) ?? []) {
    overrides.set(definition.name, { ...NO_ROUTE, ...metadata, ...overrides.get(definition.name) });
  }
  return overrides;
}
