import type { Tool } from "../domain/tool.js";

/** Capabilities count only when declared, as derived ones repeat the name. */
export function labelsOf({ tags, metadata }: Tool): string[] {
  return [...tags, ...(metadata.capabilities ?? [])];
}

/** Things that a user might ask of the tool: its questions, then its examples. */
export function requestsOf({ questions, metadata: { examples = [] } }: Tool): string[] {
  return [...questions, ...examples.map((example) => (typeof example === "string" ? example : example.description))];
}

export function failuresOf({ metadata: { errors = [] } }: Tool): string[] {
  return errors.map(({ code, description = "" }) => `${code} ${description}`);
}

export function conditionsOf({ metadata: { preconditions = [], side_effects = [] } }: Tool): string[] {
  return [...side_effects, ...preconditions];
}
