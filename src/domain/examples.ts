import { isJsonObject } from "../lib/json/values.js";
import { problemsAtOnce } from "../lib/json-schema/validate.js";
import type { ToolMetadata } from "./metadata.js";
import type { Tool } from "./tool.js";

export interface Misfit {
  /** Its position in `examples`. */
  at: number;
  problems: string;
}

/** The examples whose arguments a call would be refused for. `inputSchema` is the definition's, which an override replaces. */
export function misfitExamples({ examples = [], inputSchema: override }: ToolMetadata, inputSchema: unknown): Misfit[] {
  const schema = override ?? inputSchema;
  if (!isJsonObject(schema)) return [];
  return examples.flatMap((example, at) => {
    const found = typeof example === "object" && example.arguments ? problemsAtOnce(schema, example.arguments) : [];
    const problems = found.map(({ field, problem }) => `${field || "the arguments"} ${problem}`).join("; ");
    return problems ? { at, problems } : [];
  });
}

export function exampleWarnings({ id, metadata, definition }: Tool): string[] {
  return misfitExamples(metadata, definition.inputSchema).map(
    ({ at, problems }) => `Example ${at + 1} of ${id} does not fit its schema, so no model is shown it: ${problems}.`,
  );
}
