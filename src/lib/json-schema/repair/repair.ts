/** Repairs the schemas that clients are shown, since a client may reject a whole tool list over one bad schema. */

import { isJsonObject, type JsonObject } from "../../json/values.js";
import { createRefResolver } from "../references.js";
import { typeNamed } from "../types.js";
import {
  gatherRequired,
  nameAnchor,
  numberExclusiveBounds,
  prefixTuple,
  repairPropertyPatterns,
  VALUE_REPAIRS,
} from "./keywords.js";
import { editSchemas, mapValues } from "./walk.js";

const CURRENT_DRAFT = /^https:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/;
const DRAFT_07 = /^http:\/\/json-schema\.org\/draft-07\/schema#?$/;
const NEGATES = /"(not|oneOf|if|maxContains)":/;

function without(schema: JsonObject, keyword: string): JsonObject {
  return keyword in schema ? mapValues(schema, (value, key) => (key === keyword ? undefined : value)) : schema;
}

function repairValue(value: unknown, keyword: string): unknown {
  const repair = VALUE_REPAIRS.get(keyword);
  return repair ? repair(value) : value;
}

function repairKeywords(original: JsonObject): JsonObject {
  const schema = mapValues(
    repairPropertyPatterns(nameAnchor(prefixTuple(numberExclusiveBounds(original)))),
    repairValue,
  );
  // Ajv refuses `nullable` with no type to add to.
  return schema.type === undefined ? without(schema, "nullable") : schema;
}

/** Points each reference at where its target now is, or leaves it out. */
function repairReferences(root: JsonObject): JsonObject {
  const resolve = createRefResolver(root);
  return editSchemas(root, (schema) => {
    const { $ref } = schema;
    if (typeof $ref !== "string") return schema;
    const found = [
      $ref,
      $ref.replace(/\/items(?=\/\d+(\/|$))/g, "/prefixItems"),
      $ref.replace("#/definitions/", "#/$defs/"),
      $ref.replace("#/$defs/", "#/definitions/"),
    ].find((candidate) => (resolve(schema, candidate) ?? schema) !== schema);
    return found === $ref ? schema : found ? { ...schema, $ref: found } : without(schema, "$ref");
  });
}

function repairAll(root: JsonObject, repair: (schema: JsonObject) => JsonObject): JsonObject {
  let refers = false;
  const result = editSchemas(root, (schema) => {
    refers ||= "$ref" in schema;
    return repair(schema);
  });
  return refers ? repairReferences(result) : result;
}

function repairInputPart(original: JsonObject): JsonObject {
  const schema = repairKeywords(gatherRequired(original));
  const { type, items } = schema;
  const isList = type === "array" || (Array.isArray(type) && type.includes("array"));
  // VS Code drops a tool with an array that has no `items`.
  return isList && !isJsonObject(items) && items !== false && !typeNamed(items) ? { ...schema, items: {} } : schema;
}

/** Why no call could ever fit this input schema, if that is so. */
export function inputSchemaFault(schema: unknown): string | undefined {
  // PHP writes an empty object as [].
  if ((schema ?? true) === true || (Array.isArray(schema) && schema.length === 0)) return undefined;
  if (!isJsonObject(schema)) return "Its inputSchema is not a JSON object.";
  if (schema.type === "object") return undefined;
  const types = [schema.type].flat().map(typeNamed);
  const takesObject = types.length === 0 || types.some((type) => type === undefined || type === "object");
  return takesObject ? undefined : "Its inputSchema does not describe an object, as MCP requires.";
}

export function repairInputSchema(original: unknown): JsonObject {
  if (!isJsonObject(original)) return { type: "object" };
  const schema = repairAll(original.type === "object" ? original : { ...original, type: "object" }, repairInputPart);
  const draft = String(schema.$schema);
  // Repairs are written in 2020-12, which a schema that names no draft is taken to be.
  return CURRENT_DRAFT.test(draft) || (schema === original && DRAFT_07.test(draft))
    ? schema
    : without(schema, "$schema");
}

/** Clients check results against this, so a repair may admit more than the original did, and never less. */
export function repairOutputSchema(original: unknown): JsonObject | undefined {
  if (!isJsonObject(original)) return undefined;
  // Any other root is wrapped for legacy clients, and their results with it.
  const typed = !original.type && isJsonObject(original.properties) ? { ...original, type: "object" } : original;
  // Clients cache by `$id`, and two servers may use the same one.
  const plain = (part: JsonObject) =>
    without(CURRENT_DRAFT.test(String(part.$schema)) ? part : without(part, "$schema"), "$id");
  let repaired = false;
  const result = repairAll(typed, (part) => {
    const schema = repairKeywords(part);
    repaired ||= schema !== part;
    return plain(schema);
  });
  // Under a negation, a part that admits more makes the whole admit less.
  return repaired && NEGATES.test(JSON.stringify(original)) ? undefined : result;
}
