import type { JsonObject } from "../lib/json/values.js";
import type { ToolDefinition } from "./tool.js";

/** The MCP annotations that an HTTP method promises (RFC 9110). */
export function methodHints(method: string): JsonObject {
  if (["GET", "HEAD", "OPTIONS", "QUERY"].includes(method)) return { readOnlyHint: true };
  if (method === "DELETE") return { readOnlyHint: false, destructiveHint: true, idempotentHint: true };
  return { readOnlyHint: false, ...(method === "PUT" && { idempotentHint: true }) };
}

/**
 * For classing a plain HTTP tool that has no annotations of its own. Such services take reads by POST too, so that says nothing.
 */
export function annotationsFor(definition: ToolDefinition, method = "POST"): unknown {
  return method === "POST" || "annotations" in definition ? definition.annotations : methodHints(method);
}

export const withMethodHints = (definition: ToolDefinition, method?: string): ToolDefinition => ({
  ...definition,
  annotations: annotationsFor(definition, method),
});
