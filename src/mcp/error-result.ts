import { errorText } from "../calls/error-text.js";
import type { ToolResult } from "../domain/result.js";
import { textBlock } from "../domain/result.js";
import type { GatewayError } from "../lib/errors.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";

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
