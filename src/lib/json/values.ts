/** Small checks on JSON values of unknown shape. */

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** For JSON from outside, where a part of the wrong type counts as empty. */
export const asObject = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Whether objects and arrays nest more than `levels` deep. It descends no further, so any value is safe to ask about. */
export function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (nestsDeeper(item, levels - 1)) return true;
  }
  return false;
}

/** A time in milliseconds as the JSON forms give it: ISO 8601, or null. */
export const isoOrNull = (at: number | undefined) => (at === undefined ? null : new Date(at).toISOString());
