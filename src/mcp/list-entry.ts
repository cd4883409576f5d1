import { z } from "zod";
import { fullDescription } from "../catalog/description.js";
import type { CatalogView } from "../catalog/view.js";
import type { Tool } from "../domain/tool.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { listedOutputSchema } from "./notes.js";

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
