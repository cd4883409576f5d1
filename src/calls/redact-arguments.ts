/** What the audit log may keep of a call's arguments. */
import { exactDigits } from "../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { REDACTED, redact } from "../lib/redact.js";
import { isSecretName } from "../lib/secret-patterns.js";

const MAX_STRING = 500;
const MAX_KEY = 100;
const MAX_ITEMS = 50;
const MAX_DEPTH = 8;
/** Characters kept of one call's arguments, give or take the last value. */
const BUDGET = 4_000;

export function redactedNames(args: JsonObject, secrets: readonly string[]): string[] {
  return Object.keys(args)
    .slice(0, MAX_ITEMS)
    .map((key) => redact(key, secrets, MAX_KEY));
}

/** A copy without credentials, cut to a few thousand characters. An ellipsis marks each cut. */
export function redactedArguments(args: JsonObject, secrets: readonly string[]): JsonObject {
  let left = BUDGET;
  function text(whole: string, length: number): string {
    const kept = redact(whole, secrets, length) + (whole.length > length ? "…" : "");
    left -= kept.length;
    return kept;
  }
  /** As many as there is room for, and a word on the rest. */
  function some<Item, Kept>(items: Item[], keep: (item: Item) => Kept, rest: (note: string) => Kept): Kept[] {
    const kept = items.slice(0, MAX_ITEMS).flatMap((item) => (left > 0 ? [keep(item)] : []));
    return kept.length < items.length ? [...kept, rest(`… ${items.length - kept.length} more`)] : kept;
  }
  function copy(value: unknown, depth: number): unknown {
    left -= 8;
    if (typeof value === "string")
      return exactDigits(value) && value.length < MAX_KEY ? value : text(value, MAX_STRING);
    if (typeof value !== "object" || value === null) return typeof value === "bigint" ? String(value) : value;
    if (depth > MAX_DEPTH) return "…";
    if (!isJsonObject(value)) {
      const item = (one: unknown) => copy(one, depth + 1);
      return some(Object.values(value), item, (note) => note);
    }
    // Headers and variables often come as { name, value }.
    const isSecretPair = [value.name, value.key].some((name) => typeof name === "string" && isSecretName(name));
    const entry = (key: string): [string, unknown] => {
      const isSecret = isSecretName(key) || (isSecretPair && key === "value");
      return [text(key, MAX_KEY), copy(isSecret ? REDACTED : value[key], depth + 1)];
    };
    return Object.fromEntries(some(Object.keys(value), entry, (note): [string, unknown] => ["…", note]));
  }
  return copy(args, 0) as JsonObject;
}
