/** Keys that arrive among a call's arguments, but are meant for the gateway or the client. */
import type { JsonObject } from "../lib/json/values.js";

/** Gemini CLI adds this to every tool's schema, acts on it itself, and still forwards it. */
const CLIENT_KEYS = ["wait_for_previous"];

/** Arguments without the keys that a client adds for its own use, unless the tool declares them. */
export function withoutClientKeys(args: JsonObject, declared?: ReadonlySet<string>): JsonObject {
  const added = CLIENT_KEYS.filter((key) => Object.hasOwn(args, key) && !declared?.has(key));
  return added.length === 0 ? args : Object.fromEntries(Object.entries(args).filter(([key]) => !added.includes(key)));
}

/** Strict model stacks fill in every key, with an empty value for those that they don't mean. */
export const isBlank = (value: unknown) =>
  value === undefined ||
  value === null ||
  value === "" ||
  (typeof value === "object" && Object.keys(value).length === 0);

export const isDryRunKey = (key: string) => /^-{0,2}dry[-_ ]?run$/i.test(key);

/** Only a plain no lets a call run. */
export const isYes = (value: unknown) =>
  !isBlank(value) && (typeof value === "object" || !/^(false|0)$/i.test(String(value)));
