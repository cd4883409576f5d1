import { exactDigits } from "../../lib/json/exact.js";
import { isJsonObject } from "../../lib/json/values.js";
import { shorten } from "../../search/reply/shorten.js";
import { endWithin, estimateTokens } from "./estimate.js";

const MAX_KEYS = 20;
const DEPTHS = [5, 4, 3, 2, 1];

const label = (key: string) => (/^[\w$-]{1,60}$/.test(key) ? key : JSON.stringify(shorten(key, 60)));

function shape(value: unknown, depth: number): string {
  if (Array.isArray(value)) {
    return value.length === 0 ? "[]" : `[${value.length} × ${depth > 0 ? shape(value[0], depth - 1) : "…"}]`;
  }
  if (!isJsonObject(value)) return value === null ? "null" : exactDigits(value) ? "number" : typeof value;
  if (depth === 0) return "{…}";
  const keys = Object.keys(value);
  const shown = keys.slice(0, MAX_KEYS).map((key) => `${label(key)}: ${shape(value[key], depth - 1)}`);
  return `{${[...shown, ...(keys.length > MAX_KEYS ? [`… ${keys.length - MAX_KEYS} more keys`] : [])].join(", ")}}`;
}

/** A JSON value's keys, types and lengths, as deep as the budget allows. An array is known by its first item. */
export function outline(value: unknown, budget: number): string {
  let text = "";
  for (const depth of DEPTHS) {
    text = shape(value, depth);
    if (estimateTokens(text, budget) <= budget) return text;
  }
  return `${text.slice(0, endWithin(text, 0, budget))}…`;
}
