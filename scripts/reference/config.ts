/** The page of config keys, from the schemas in src/config. It fails if a key has no description. */
import { z } from "zod";
import { serverSchema } from "../../src/config/server.js";
import { settingsSchema } from "../../src/config/settings.js";
import { KINDS, SOURCE_TYPES } from "../../src/config/source-kinds.js";
import { innerSchema, keyEntries, keyFacts } from "../../src/domain/keys.js";
import { toolMetadataSchema } from "../../src/domain/metadata.js";
import { code, table } from "./markdown.js";

type Entry = [name: string, schema: z.ZodType];

/** A schema and each one that it wraps, outermost first. */
function layers(schema: z.ZodType): z.ZodType[] {
  const inner = schema instanceof z.ZodLazy ? (schema.unwrap() as z.ZodType) : innerSchema(schema);
  return [schema, ...(inner ? layers(inner) : [])];
}
const unwrap = (schema: unknown) => layers(schema as z.ZodType).at(-1) as z.ZodType;
const describe = (schema: z.ZodType) => layers(schema).find((layer) => layer.description)?.description;

function typeName(wrapped: unknown): string {
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodEnum) return schema.options.map(code).join(", ");
  if (schema instanceof z.ZodUnion) {
    const names = new Set(schema.options.map(typeName));
    return names.size === 2 && names.has("boolean") && names.has("text") ? "boolean" : [...names].join(" or ");
  }
  if (schema instanceof z.ZodArray) return `list of ${typeName(schema.element).replace(/^object$/, "objects")}`;
  if (schema instanceof z.ZodNumber) return schema.format === "safeint" ? "integer" : "number";
  const names: Record<string, string> = { string: "text", boolean: "boolean", bigint: "number", tuple: "list of text" };
  return names[schema.def.type] ?? "object";
}

function defaultText(schema: z.ZodType): string {
  const stated = keyFacts(schema).default;
  if (stated) return stated;
  const { success, data } = schema.safeParse(undefined);
  if (!success) return "Required";
  const isEmpty =
    data === undefined || data === "" || (typeof data === "object" && !(Array.isArray(data) && data.length));
  return isEmpty ? "" : code(typeof data === "string" ? data : JSON.stringify(data));
}

/** The objects inside a key's value, each with the path that leads to it. */
function nestedObjects(path: string, wrapped: unknown): [path: string, object: z.ZodObject][] {
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodObject) return [[path, schema]];
  if (schema instanceof z.ZodRecord) return nestedObjects(`${path}.NAME`, schema.valueType);
  if (schema instanceof z.ZodArray) return nestedObjects(`${path}[]`, schema.element);
  const isPlainUnion = schema instanceof z.ZodUnion && !(schema instanceof z.ZodDiscriminatedUnion);
  return isPlainUnion ? schema.options.flatMap((option) => nestedObjects(path, option)) : [];
}

/** By an object's key, the path under which it has been listed. Such keys as a rate limit's recur, and are listed once. */
const listed = new Map<z.ZodType, string>(keyEntries(toolMetadataSchema).map(([, schema]) => [schema, ""]));

function rows(entries: Entry[], prefix = ""): string[][] {
  return entries.flatMap(([name, schema]) => {
    const path = prefix + name;
    const notes = [describe(schema), keyFacts(schema).restart && "A change waits for a restart."];
    if (!notes[0]) throw new Error(`The config key ${path} has no description. Declare it with key().`);
    const nested = nestedObjects(path, schema).flatMap(([inner, object]) => {
      const all = keyEntries(object);
      // An object with no described key is another spelling of a value, such as { "secret": "NAME" }.
      if (!all.some(([, entry]) => describe(entry))) return [];
      const fresh = all.filter(([, entry]) => !listed.has(entry));
      const elsewhere = all.map(([, entry]) => listed.get(entry)).find((place) => place !== undefined);
      if (elsewhere) notes.push(`It has the keys of ${code(elsewhere)}.`);
      else if (elsewhere === "") notes.push("See [tool metadata](#tool-metadata).");
      for (const [, entry] of fresh) listed.set(entry, inner);
      return rows(fresh, `${inner}.`);
    });
    const type = path === "type" ? SOURCE_TYPES.map(code).join(", ") : typeName(schema);
    return [[code(path), type, defaultText(schema), notes.filter(Boolean).join(" ")], ...nested];
  });
}

const keyTable = (entries: Entry[]) => table(["Key", "Type", "Default", "Meaning"], rows(entries));

function authSections(): string[] {
  const methods = (unwrap(serverSchema.shape.auth) as z.ZodUnion).options as z.ZodObject[];
  const typeOf = (method: z.ZodObject) => code(method.shape.type.value);
  const explained = new Map<z.ZodType, string>();
  return methods.map((method) => {
    const keys = keyEntries(method).filter(([name]) => name !== "type");
    const fresh = keys.filter(([, schema]) => !explained.has(schema));
    const repeated = keys.flatMap(([name, schema]) => (explained.has(schema) ? code(name) : []));
    for (const [, schema] of fresh) explained.set(schema, typeOf(method));
    const also = repeated.length > 0 ? ` It takes ${repeated.join(", ")}, as above.` : "";
    return [`### ${typeOf(method)}`, method.shape.type.description + also, fresh.length > 0 ? keyTable(fresh) : ""]
      .filter(Boolean)
      .join("\n\n");
  });
}

const kindSections = () =>
  KINDS.flatMap(({ type, keys }) => (keys ? `### ${code(type)}\n\n${keyTable(keyEntries(keys))}` : []));

export default () => `# Config keys

Every key is optional unless it is marked as required. \`NAME\` stands for a name that you choose, and \`[]\` for each item of
a list. A running gateway takes up a change to the file at once, unless the key says that it waits for a restart.

## Top-level keys

The servers go under \`mcpServers\`, by name. Each has the [server keys](#server-keys).

${keyTable(keyEntries(settingsSchema))}

## Server keys

${keyTable(keyEntries(serverSchema))}

## Keys for one \`type\` of server

${kindSections().join("\n\n")}

## Keys for one \`type\` of \`auth\`

${authSections().join("\n\n")}

## Tool metadata

These keys describe one tool, in \`tool_overrides\`, in \`http_tools\` and in the registry.

${keyTable(keyEntries(toolMetadataSchema))}
`;
