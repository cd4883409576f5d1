/** MCP 2026-07-28 mirrors arguments marked `x-mcp-header` into `Mcp-Param-*` headers, for proxies to route on. */
import { exactDigits } from "../json/exact.js";
import { isJsonObject } from "../json/values.js";

const HEADER_TOKEN = /^[!#$%&'*+\-.^_`|~0-9A-Za-z]+$/;
const PLAIN_VALUE = /^[!-~]([\t -~]*[!-~])?$/;
const ENCODED_VALUE = /^=\?base64\?.*\?=$/;

function encode(value: string): string {
  return PLAIN_VALUE.test(value) && !ENCODED_VALUE.test(value)
    ? value
    : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

export function decodeParamHeader(value: string): string {
  return ENCODED_VALUE.test(value) ? Buffer.from(value.slice("=?base64?".length, -2), "base64").toString() : value;
}

/** The headers that these arguments call for. Only properties reached through `properties` alone can have one. */
export function paramHeaders(schema: unknown, value: unknown): Record<string, string> {
  const headers: Record<string, string> = {};
  if (!isJsonObject(schema) || !isJsonObject(schema.properties) || !isJsonObject(value)) return headers;
  for (const [key, item] of Object.entries(value)) {
    const property = schema.properties[key];
    const name = isJsonObject(property) ? property["x-mcp-header"] : undefined;
    if (typeof item === "object") Object.assign(headers, paramHeaders(property, item));
    else if (typeof name === "string" && HEADER_TOKEN.test(name)) {
      headers[`Mcp-Param-${name}`] = encode(exactDigits(item) ?? String(item));
    }
  }
  return headers;
}
