/** Makes an input schema cheaper to show, by dropping what tells a model nothing. */
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { mapValues } from "../../lib/json-schema/repair/walk.js";
import { firstSentence } from "../../lib/text.js";

const DEFINITION_KEYWORDS = ["$defs", "definitions"];
const HOLDS_NAMED_SCHEMAS = new Set(["properties", "patternProperties", "dependentSchemas", ...DEFINITION_KEYWORDS]);
const HOLDS_SCHEMAS = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"],
  ...["additionalProperties", "unevaluatedProperties", "propertyNames"],
]);
const REFERENCE = /"\$(?:ref|dynamicRef|recursiveRef)":"([^"]*)"/g;
const ARGUMENT_DESCRIPTION_LENGTH = 80;
/** What lies deeper is left as it is, so that no schema can overflow the stack. */
const MAX_DEPTH = 50;

type Edit = (schema: JsonObject, name?: string) => JsonObject;

/** Edits a schema and all those within it. Data, such as a default or an argument named `title`, is left alone. */
function editSchemas(schema: JsonObject, edit: Edit, name?: string, depth = 0): JsonObject {
  const visit = (value: unknown, key?: string) =>
    isJsonObject(value) && depth < MAX_DEPTH ? editSchemas(value, edit, key, depth + 1) : value;
  return mapValues(edit(schema, name), (value, keyword) => {
    if (HOLDS_NAMED_SCHEMAS.has(keyword) && isJsonObject(value)) return mapValues(value, visit);
    if (!HOLDS_SCHEMAS.has(keyword)) return value;
    return Array.isArray(value) ? value.map((item) => visit(item)) : visit(value);
  });
}

const letters = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "");

function saysNothing(keyword: string, value: unknown, name?: string): boolean {
  if (keyword === "required") return Array.isArray(value) && value.length === 0;
  if (keyword !== "title" && keyword !== "description") return keyword === "$schema";
  return typeof value === "string" && ["", letters(name ?? "")].includes(letters(value));
}

/** Whether a schema has a keyword that would read differently, or not at all, without its `$schema`. */
function needsItsDraft(schema: JsonObject): boolean {
  const flags = [schema.exclusiveMinimum, schema.exclusiveMaximum];
  return Array.isArray(schema.items) || "dependencies" in schema || flags.some((flag) => typeof flag === "boolean");
}

const findReferences = (value: unknown) => [...JSON.stringify(value).matchAll(REFERENCE)].map(([, to = ""]) => to);

/** Generated servers often attach all of an API's definitions to every tool. */
function withoutUnusedDefinitions(schema: JsonObject): JsonObject {
  const groups = DEFINITION_KEYWORDS.filter((keyword) => isJsonObject(schema[keyword]));
  if (groups.length === 0) return schema;
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !groups.includes(keyword)));
  const used = new Map(groups.map((keyword) => [keyword, new Map<string, unknown>()]));
  const references = new Set(findReferences(kept));
  for (const reference of references) {
    // An anchor, an address or an escaped name could point anywhere.
    if (!/^#(?:$|\/[^%~\\]*$)/.test(reference)) return schema;
    const [, keyword = "", name] = reference.split("/");
    const group = used.get(keyword);
    if (!group) continue;
    if (name === undefined) return schema;
    const definitions = schema[keyword] as JsonObject;
    if (group.has(name) || !Object.hasOwn(definitions, name)) continue;
    group.set(name, definitions[name]);
    for (const next of findReferences(definitions[name])) references.add(next);
  }
  for (const [keyword, group] of used) if (group.size > 0) kept[keyword] = Object.fromEntries(group);
  return kept;
}

/** The same schema, less what tells a model nothing. It accepts exactly the same arguments. */
export function compactSchema(schema: JsonObject): JsonObject {
  let keepsDraft = false;
  const compact = editSchemas(withoutUnusedDefinitions(schema), (part, name) => {
    keepsDraft ||= needsItsDraft(part);
    return Object.fromEntries(Object.entries(part).filter(([keyword, value]) => !saysNothing(keyword, value, name)));
  });
  return keepsDraft && "$schema" in schema ? { $schema: schema.$schema, ...compact } : compact;
}

/** The schema with each description cut to a short sentence, and no examples. */
export function withShortDescriptions(schema: JsonObject): JsonObject {
  return editSchemas(schema, ({ examples: _examples, ...part }) =>
    typeof part.description === "string"
      ? { ...part, description: firstSentence(part.description, ARGUMENT_DESCRIPTION_LENGTH) }
      : part,
  );
}
