/** Writes a tool's input schema as a one-line signature, for replies that have no room for the schema. */
import { exactDigits, stringifyJson } from "../../lib/json/exact.js";
import { resolvePointer } from "../../lib/json/pointer.js";
import { asArray, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { takeWithinBytes } from "../../lib/text.js";

const MAX_ENUM_LENGTH = 80;
const MAX_NESTED_LENGTH = 80;
const MAX_REQUIRED_BYTES = 600;
/** Deep enough for a list of objects behind references. It also ends a schema that refers to itself. */
const MAX_DEPTH = 5;
/** Schemas to read for one argument: references can make a small document describe a vast tree. */
const MAX_VISITS = 60;
const PLAIN_TYPES = ["string", "number", "integer", "boolean", "null", "object"];
const TELLING_FORMATS = ["date", "date-time", "time", "uri", "email", "uuid"];

interface SchemaWalk {
  root: JsonObject;
  visitsLeft: number;
}

/** Single quotes, since double ones would each cost a backslash inside the reply. */
function literal(value: unknown): string {
  const json = stringifyJson(value);
  return typeof value === "string" && !exactDigits(value) && !/['\\]/.test(json) ? `'${value}'` : json;
}

function listFields(schema: JsonObject): { label: string; required: boolean; schema: unknown }[] {
  const required = new Set(asArray(schema.required).filter((name) => typeof name === "string"));
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  return [...new Set([...required, ...Object.keys(properties)])].map((name) => ({
    label: `${/^[\p{L}\p{N}_$.-]+$/u.test(name) ? name : literal(name)}${required.has(name) ? "" : "?"}`,
    required: required.has(name),
    schema: properties[name],
  }));
}

function union(types: string[]): string {
  const distinct = [...new Set(types)];
  return distinct.length === 0 || distinct.includes("any") ? "any" : distinct.join("|");
}

function describeType(schema: unknown, walk: SchemaWalk, depth: number): string {
  if (!isJsonObject(schema) || depth > MAX_DEPTH || walk.visitsLeft-- <= 0) return "any";
  const inner = (part: unknown) => describeType(part, walk, depth + 1);

  const values = "const" in schema ? [schema.const] : asArray(schema.enum);
  if (values.length > 0) {
    const literals = values.slice(0, MAX_ENUM_LENGTH).map(literal);
    if (literals.join("|").length <= MAX_ENUM_LENGTH) return literals.join("|");
    return [...takeWithinBytes(literals, MAX_ENUM_LENGTH / 2), "…"].join("|");
  }
  if ("$ref" in schema) return inner(resolvePointer(walk.root, schema.$ref));
  const choices = asArray(schema.anyOf ?? schema.oneOf);
  if (choices.length > 0 && !schema.type) return union(choices.map(inner));
  if (asArray(schema.allOf).length === 1 && !schema.type) return inner(asArray(schema.allOf)[0]);

  const types = [schema.type ?? (schema.properties ? "object" : schema.items && "array")].flat();
  return union(
    types.map((type) => {
      if (type === "array") {
        const item = inner(schema.items);
        return /^\w+$|^\{[^{}]*\}$/.test(item) ? `${item}[]` : `(${item})[]`;
      }
      if (type === "object") {
        const fields = listFields(schema).map((field) => `${field.label}: ${inner(field.schema)}`);
        const shape = fields.join(", ");
        return shape && shape.length <= MAX_NESTED_LENGTH ? `{${shape}}` : type;
      }
      const format = TELLING_FORMATS.find((known) => known === schema.format);
      if (type === "string" && format) return `${format} string`;
      return PLAIN_TYPES.find((known) => known === type) ?? "any";
    }),
  );
}

/**
 * A tool's arguments on one line, required ones first: `(repo: string, state?: 'open'|'closed', …)`.
 * Optional ones are held to `optionalBytes`, and `…` stands wherever the schema says more.
 */
export function toSignature(root: JsonObject, optionalBytes: number): string {
  const referred = resolvePointer(root, root.$ref);
  const schema = isJsonObject(referred) && !root.properties ? referred : root;
  const fields = listFields(schema);
  const written = (required: boolean, bytes: number) => {
    const texts = fields
      .filter((field) => field.required === required)
      .slice(0, bytes)
      .map((field) => {
        const type = describeType(field.schema, { root, visitsLeft: MAX_VISITS }, 0);
        // Leaving an optional argument out does what null would.
        return `${field.label}: ${required ? type : type.replace(/\|null$/, "")}`;
      });
    return takeWithinBytes(texts, bytes);
  };
  const shown = [...written(true, MAX_REQUIRED_BYTES), ...written(false, optionalBytes)];
  const saysMore =
    ["anyOf", "oneOf", "allOf", "$ref", "patternProperties"].some((keyword) => keyword in schema) ||
    (fields.length === 0 && Boolean(schema.additionalProperties));
  return `(${[...shown, ...(saysMore || shown.length < fields.length ? ["…"] : [])].join(", ")})`;
}
