import { isJsonObject, type JsonObject } from "../../../lib/json/values.js";

/** The keys, at any depth of an entry, whose value may be a URL that the gateway would go to. */
export const ADDRESS_KEYS = new Set(["url", "spec", "issuer", "token_url"]);
/** Documents given whole. What they name is checked when it is used. */
const DOCUMENT_KEYS = new Set(["spec", "proto"]);

type Change = (text: string, key: string, parent: string | undefined) => string;

/** A copy of an entry, with each text in its settings changed. */
export function mapSettings(entry: JsonObject, change: Change, parent?: string): JsonObject {
  const mapped = Object.entries(entry).map(([key, value]) => {
    if (typeof value === "string") return [key, change(value, key, parent)];
    const isDocument = parent === undefined && DOCUMENT_KEYS.has(key);
    return [key, isJsonObject(value) && !isDocument ? mapSettings(value, change, key) : value];
  });
  return Object.fromEntries(mapped);
}

export function settingsOf(entry: JsonObject): { text: string; key: string; parent?: string }[] {
  const found: ReturnType<typeof settingsOf> = [];
  mapSettings(entry, (text, key, parent) => {
    found.push({ text, key, parent });
    return text;
  });
  return found;
}
