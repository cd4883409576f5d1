/** A tool as each API that takes tools wants it written. */
import type { JsonObject } from "../lib/json/values.js";

/** `openai` is the Chat Completions API. */
export const TOOL_SHAPES = ["mcp", "openai", "openai-responses", "anthropic"] as const;
export type ToolShape = (typeof TOOL_SHAPES)[number];
/** `toolcaddy` is the registry's own document, the one shape that loses nothing. */
export const EXPORT_SHAPES = ["toolcaddy", ...TOOL_SHAPES] as const;

export interface ToolEssentials {
  name: string;
  description?: string;
  inputSchema: JsonObject;
  /** Whether the model is held to the schema. Only some schemas allow it. */
  strict?: boolean;
}

interface FunctionDefinition {
  name: string;
  description?: string;
  parameters: JsonObject;
  strict?: boolean;
}

export interface ShapedTool {
  mcp: { name: string; description?: string; inputSchema: JsonObject };
  openai: { type: "function"; function: FunctionDefinition };
  "openai-responses": { type: "function"; strict: boolean } & FunctionDefinition;
  anthropic: { name: string; description?: string; input_schema: JsonObject; strict?: boolean };
}

const heading = ({ name, description }: ToolEssentials) => (description ? { name, description } : { name });
const strictness = ({ strict }: ToolEssentials) => (strict === undefined ? {} : { strict });

const WRITERS: { [Shape in ToolShape]: (tool: ToolEssentials) => ShapedTool[Shape] } = {
  mcp: (tool) => ({ ...heading(tool), inputSchema: tool.inputSchema }),
  openai: (tool) => ({
    type: "function",
    function: { ...heading(tool), parameters: tool.inputSchema, ...strictness(tool) },
  }),
  // Without an explicit `strict`, this API turns strict mode on wherever it can.
  "openai-responses": (tool) => ({
    type: "function",
    ...heading(tool),
    parameters: tool.inputSchema,
    strict: tool.strict ?? false,
  }),
  anthropic: (tool) => ({ ...heading(tool), input_schema: tool.inputSchema, ...strictness(tool) }),
};

export function toShape<Shape extends ToolShape>(shape: Shape, tool: ToolEssentials): ShapedTool[Shape] {
  return WRITERS[shape](tool);
}
