import type { Caller } from "../../../domain/caller.js";
import { toolId } from "../../../domain/ids.js";
import type { EXPORT_SHAPES } from "../../../domain/tool-shapes.js";
import type { Registry } from "../tools/api.js";
import type { ToolFilter } from "../tools/filter.js";
import { fromDocument } from "./foreign.js";

export type ExportShape = (typeof EXPORT_SHAPES)[number];

/** What OpenAI and Anthropic both accept. */
const FUNCTION_NAME = /^[\w-]{1,64}$/;

export async function exportTools(
  registry: Registry,
  caller: Caller,
  shape: ExportShape,
  filter: ToolFilter,
): Promise<object[]> {
  if (shape === "toolcaddy") return registry.export(caller, filter);
  // These shapes go to models, and can't say that a tool is deleted or quarantined.
  const documents = await registry.export(caller, { ...filter, status: filter.status ?? ["active"] });
  // Nor can they name a server, so only ids keep the tools of several apart.
  const ofOneServer = documents.every(({ server }) => server === documents[0]?.server);
  return documents.map((document) => {
    const keepsName = ofOneServer && (shape === "mcp" || FUNCTION_NAME.test(document.name));
    return fromDocument(shape, keepsName ? document : { ...document, name: toolId(document.server, document.name) });
  });
}
