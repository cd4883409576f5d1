/** The formats of tool files, and what their readers share. */
import { GatewayError } from "../../../lib/errors.js";
import type { JsonObject } from "../../../lib/json/values.js";

export const FILE_FORMATS = ["json", "jsonl", "yaml"] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

export function formatOfFile(file: string): FileFormat | undefined {
  if (/\.ya?ml$/i.test(file)) return "yaml";
  if (/\.(?:jsonl|ndjson)$/i.test(file)) return "jsonl";
  return /\.jsonc?$/i.test(file) ? "json" : undefined;
}

/** The values in a text, of which JSON Lines and YAML may hold many. Lines count from 1. */
export interface Parsed {
  values: { value: unknown; line: number }[];
  /** Where an object or a list starts. */
  lines: Map<unknown, number>;
}

/** Tools stand near the top of any file, so deeper lines are not kept. */
export const PLACED_DEPTH = 5;

export function errorAtLine(line: number, cause: string, hint = "Mend it and try again."): GatewayError {
  return new GatewayError("request_invalid", `Line ${line}: ${cause}.`, { hint, details: { line } });
}

export function repeatedKey(line: number, key: string): GatewayError {
  return errorAtLine(line, `the key ${JSON.stringify(key)} is given twice`, "Keep the one that you mean.");
}

/** Assignment would take a key named `__proto__` for the prototype. */
export function setKey(object: JsonObject, key: string, value: unknown): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
