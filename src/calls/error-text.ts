import type { GatewayError } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";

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
