/** What a model is told of a tool. With no metadata, that is its description and nothing more. */

import { invalidExamples } from "../domain/metadata.js";
import type { Tool } from "../domain/tool.js";
import { stringifyJson } from "../lib/json/exact.js";

const MAX_EXAMPLES = 3;

const section = (heading: string, items: readonly string[] = []) =>
  items.length === 0 ? [] : [[`${heading}:`, ...items].join(items.length === 1 ? " " : "\n- ")];

const joined = (...parts: (string | undefined)[]) => parts.filter(Boolean).join("\n\n");

/** What it does, and when to choose it. */
export function toolPurpose({ description, metadata: { summary = "", toolDescription } }: Tool): string {
  if (!toolDescription) return description || summary;
  if (toolDescription.includes(description)) return toolDescription;
  return description.includes(toolDescription) ? description : joined(description, toolDescription);
}

/** What to know before calling it. */
export function toolCautions({ metadata }: Tool): string[] {
  return [...section("Preconditions", metadata.preconditions), ...section("Side effects", metadata.side_effects)];
}

function exampleLines({ metadata, definition }: Tool): string[] {
  // The source's schema may have changed since an example was written, and a wrong one is worse than none.
  const invalid = new Set(invalidExamples(metadata, definition.inputSchema).map(({ at }) => at));
  const shown = (metadata.examples ?? []).filter((_, at) => !invalid.has(at)).slice(0, MAX_EXAMPLES);
  return shown.map((example) => {
    if (typeof example === "string") return example;
    return example.arguments ? `${example.description} ${stringifyJson(example.arguments)}` : example.description;
  });
}

function errorLines({ metadata: { errors = [] } }: Tool): string[] {
  return errors.map(({ code, description, retryable }) => {
    const advice = retryable === undefined ? "" : retryable ? " (retryable)" : " (don't retry)";
    return `${code}${advice}${description ? `: ${description}` : ""}`;
  });
}

/** `notice` comes first, since clients cut long descriptions. */
export function fullDescription(tool: Tool, notice?: string): string {
  const notes = [
    ...toolCautions(tool),
    ...section("Examples", exampleLines(tool)),
    ...section("Errors", errorLines(tool)),
  ];
  return joined(notice, toolPurpose(tool), notes.join("\n"));
}
