import { type JsonObject, objectOf } from "../../../lib/json/values.js";
import { isJsonType } from "../../rest/reply.js";
import type { Schemas } from "./schemas.js";

const MAX_FIELDS = 40;
const JSON_TYPES = new Set<unknown>(["string", "number", "integer", "boolean", "array", "object"]);

/** The content of each reply that is no error, by media type. */
export function successesOf({ description }: Schemas, responses: unknown): JsonObject[] {
  return Object.entries(objectOf(responses))
    .filter(([status]) => /^2/.test(status))
    .map(([, response]) => objectOf(description.peek(response).content));
}

export function acceptOf(successes: JsonObject[]): string | undefined {
  const types = [...new Set(successes.flatMap(Object.keys))].filter((type) => /^[\x20-\x7e]+$/.test(type));
  const json = types.includes("application/json") ? "application/json" : types.find(isJsonType);
  return json ? `${json}, */*;q=0.8` : types.join(", ") || undefined;
}

/**
 * Clients refuse a result that breaks this schema, and services drift from their descriptions. So there is one only
 * if success is always a JSON object, and it says no more than the names and types of its fields, any of them null.
 */
export function outputSchemaOf(schemas: Schemas, successes: JsonObject[]): JsonObject | undefined {
  const [content, ...others] = successes;
  const media = Object.entries(content ?? {});
  if (others.length > 0 || !media.every(([type]) => isJsonType(type))) return undefined;
  const object = schemas.asOneObject(objectOf(media[0]?.[1]).schema);
  const fields = Object.entries(objectOf(object?.properties));
  if (object?.type !== "object" || object.nullable || fields.length > MAX_FIELDS) return undefined;
  const properties = fields.flatMap(([name, written]) => {
    const { type, writeOnly } = schemas.description.peek(written);
    return writeOnly ? [] : [[name, JSON_TYPES.has(type) ? { type: [type, "null"] } : {}]];
  });
  return { type: "object", properties: Object.fromEntries(properties) };
}
