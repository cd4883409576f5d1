/** Visits each subschema of a schema, and puts an object wherever a schema belongs. */
import { isJsonObject, type JsonObject } from "../../json/values.js";
import { typeNamed } from "../types.js";
import { repairNames } from "./keywords.js";

type Edit = (schema: JsonObject) => JsonObject;
type Descend = (value: unknown, edit: Edit) => unknown;

/** Maps an object's values, leaving out those that become undefined. With nothing to change, it is the same object. */
export function mapValues(object: JsonObject, map: (value: unknown, key: string) => unknown): JsonObject {
  let copy: JsonObject | undefined;
  for (const key in object) {
    const mapped = map(object[key], key);
    if (mapped === object[key]) continue;
    copy ??= { ...object };
    if (mapped === undefined) delete copy[key];
    else copy[key] = mapped;
  }
  return copy ?? object;
}

/** Some clients take only an object where a schema belongs. */
function asSchema(value: unknown, edit: Edit): JsonObject {
  if (isJsonObject(value)) return editSchemas(value, edit);
  if (value === false) return { not: {} };
  const type = typeNamed(value);
  return type ? edit({ type }) : {};
}

const one: Descend = (value, edit) =>
  isJsonObject(value) || typeof value === "boolean" || typeNamed(value) ? asSchema(value, edit) : undefined;

const oneOrFlag: Descend = (value, edit) => (typeof value === "boolean" ? value : one(value, edit));

const list: Descend = (value, edit) => {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const schemas = value.map((item) => asSchema(item, edit));
  return schemas.every((schema, at) => schema === value[at]) ? value : schemas;
};

const named: Descend = (value, edit) =>
  isJsonObject(value) ? mapValues(value, (item) => asSchema(item, edit)) : undefined;

const dependencies: Descend = (value, edit) =>
  isJsonObject(value) ? mapValues(value, (item) => repairNames(item) ?? asSchema(item, edit)) : undefined;

const each = (keywords: string, descend: Descend) => keywords.split(" ").map((keyword) => [keyword, descend] as const);

const SUBSCHEMAS = new Map([
  ...each("items contains propertyNames not if then else contentSchema", one),
  ...each("additionalProperties additionalItems unevaluatedProperties unevaluatedItems", oneOrFlag),
  ...each("allOf anyOf oneOf prefixItems", list),
  ...each("properties patternProperties dependentSchemas definitions $defs", named),
  ...each("dependencies", dependencies),
]);

/** Edits a schema, then those within it. Data, such as a default, is left alone, and unchanged parts are shared. */
export function editSchemas(schema: JsonObject, edit: Edit): JsonObject {
  return mapValues(edit(schema), (value, keyword) => {
    const descend = SUBSCHEMAS.get(keyword);
    return descend ? descend(value, edit) : value;
  });
}
