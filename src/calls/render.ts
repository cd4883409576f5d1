/** The forms in which every surface shows a call's errors, notices and dry runs. */
import { type ToolResult, textBlock } from "../domain/result.js";
import type { GatewayError } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import type { CallResult, DryRun } from "./api.js";

const MAX_SCHEMA_CHARACTERS = 20_000;

function schemaLine(schema: unknown): string {
  const text = stringifyJson(schema);
  if (text.length <= MAX_SCHEMA_CHARACTERS) return `inputSchema: ${text}`;
  return "Its schema is too large to repeat here. A search for the tool's id gives it.";
}

/** A refusal or failure as a model should read it: the cause, the next step and the call's id. */
export function errorText({ code, message, hint, details }: GatewayError, { withSchema = true } = {}): string {
  const lines = [
    `${code}: ${message}`,
    hint,
    withSchema && details.input_schema !== undefined && schemaLine(details.input_schema),
    details.call_id !== undefined && `call id: ${details.call_id}`,
  ];
  return lines.filter(Boolean).join("\n");
}

/** What the tool's metadata says of this call goes in `_meta`, so that the content stays the server's own. */
export function withNotices({ result, deprecation, knownError }: CallResult): ToolResult {
  if (!deprecation && !knownError) return result;
  const _meta = {
    ...(isJsonObject(result._meta) && result._meta),
    ...(deprecation && { "toolcaddy/deprecation": deprecation }),
    ...(knownError && { "toolcaddy/known_error": knownError }),
  };
  return { ...result, _meta };
}

/** A dry run as every surface gives it. */
export function dryRunDocument({ tool, instance, arguments: args, unknownKeys, needsApproval, refusal }: DryRun) {
  return {
    tool_id: tool.id,
    server: tool.server,
    instance,
    safety: tool.safety,
    arguments: args,
    unknown_keys: unknownKeys.length > 0 ? [...unknownKeys] : undefined,
    needs_approval: needsApproval,
    refusal: refusal && { code: refusal.code, message: [refusal.message, refusal.hint].filter(Boolean).join(" ") },
  };
}

/** A refusal or failure for programs, as an entry of `_meta`. */
export function errorMeta({
  code,
  details: { input_schema: _schema, upstream_error: own, ...facts },
}: GatewayError): JsonObject {
  // The text has the rest of a server's own error, which can be of any size.
  return { "toolcaddy/error": { code, ...facts, ...(isJsonObject(own) && { upstream_code: own.code }) } };
}

export function errorResult(error: GatewayError): ToolResult {
  return { content: [textBlock(errorText(error))], isError: true, _meta: errorMeta(error) };
}
