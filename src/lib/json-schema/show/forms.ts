/** Rewrites the forms of older drafts that span several keywords. Each gives the same object if it has nothing to do. */
import { isJsonObject, type JsonObject } from "../../json/values.js";
import { ANCHOR, mendNames, mendPattern } from "./keywords.js";

/** Draft-03 marks the property itself as required. */
export function gatherRequired(schema: JsonObject): JsonObject {
  const { properties } = schema;
  if (!isJsonObject(properties)) return schema;
  const marked = Object.keys(properties).filter((name) => {
    const property = properties[name];
    return isJsonObject(property) && property.required === true;
  });
  return marked.length > 0 ? { ...schema, required: [...(mendNames(schema.required) ?? []), ...marked] } : schema;
}

/** In draft-04, `exclusiveMinimum` is a flag on `minimum`. */
export function numberExclusiveBounds(schema: JsonObject): JsonObject {
  if (schema.exclusiveMinimum === true) {
    const { minimum = null, ...rest } = schema;
    return numberExclusiveBounds({ ...rest, exclusiveMinimum: minimum === true ? null : minimum });
  }
  if (schema.exclusiveMaximum !== true) return schema;
  const { maximum = null, ...rest } = schema;
  return { ...rest, exclusiveMaximum: maximum };
}

/** A draft-07 reader skips `prefixItems` and applies `items` to every item, so what follows a tuple is left open. */
export function prefixTuple(schema: JsonObject): JsonObject {
  if (!Array.isArray(schema.items)) return schema;
  const { items, additionalItems, ...rest } = schema;
  return { ...(additionalItems === false && { maxItems: items.length }), ...rest, prefixItems: items, items: {} };
}

/** Before 2019-09, an anchor was an `$id`, or an `id`, that is only a fragment. */
export function nameAnchor(schema: JsonObject): JsonObject {
  const id = schema.$id ?? schema.id;
  const isAnchor = typeof id === "string" && id.startsWith("#") && ANCHOR.test(id.slice(1));
  return isAnchor ? { ...schema, $anchor: id.slice(1) } : schema;
}

export function mendPropertyPatterns(schema: JsonObject): JsonObject {
  if (!isJsonObject(schema.patternProperties)) return schema;
  const entries = Object.entries(schema.patternProperties);
  if (entries.every(([pattern]) => mendPattern(pattern) === pattern)) return schema;
  const kept = entries.map(([pattern, value]) => [mendPattern(pattern), value]).filter(([key]) => key !== undefined);
  // The names that a lost pattern admitted must still be allowed.
  const { additionalProperties: _additional, unevaluatedProperties: _unevaluated, ...open } = schema;
  return { ...(kept.length < entries.length ? open : schema), patternProperties: Object.fromEntries(kept) };
}
