import { parseJson } from "./exact.js";

/** What text means as JSON, or undefined if it is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** A value that may have been sent as JSON text, even twice over. Other text stays as it is. */
export function decoded(value: unknown): unknown {
  const parsed = typeof value === "string" ? jsonIn(value) : undefined;
  return parsed === undefined ? value : decoded(parsed);
}
