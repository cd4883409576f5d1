/** Turns an operation's request body into a tool's arguments. */
import { asArray, asObject, type JsonObject } from "../../../lib/json/values.js";
import { isJsonType, isTextType } from "../../rest/reply.js";
import type { Body, BodyField } from "../plan.js";
import { trimmedText } from "../read/description.js";
import { described, type Inputs, readStyle } from "./inputs.js";
import { type Converted, SchemaRef, type Schemas } from "./schemas.js";

/** Easiest for a model first. */
const KINDS: Body["kind"][] = ["json", "form", "multipart", "text", "binary"];
const STRING = { type: "string" };
const FILE = {
  type: ["string", "object"],
  contentEncoding: "base64",
  properties: { text: STRING, base64: STRING, filename: STRING, content_type: STRING },
  additionalProperties: false,
};

const isFile = ({ type, format, contentMediaType, contentEncoding }: JsonObject) =>
  type === "file" || format === "binary" || (contentMediaType !== undefined && contentEncoding === undefined);

function bodyKind(mediaType: string, schema: JsonObject): Body["kind"] {
  if (isJsonType(mediaType)) return "json";
  if (/^application\/x-www-form-urlencoded/i.test(mediaType)) return "form";
  if (/^multipart\/form-data/i.test(mediaType)) return "multipart";
  // Spring writes this for any JSON body.
  if (mediaType === "*/*" && !isFile(schema)) return "json";
  return isTextType(mediaType) ? "text" : "binary";
}

function concrete(mediaType: string, kind: Body["kind"]): string {
  if (!mediaType.includes("*")) return mediaType;
  return kind === "json" ? "application/json" : kind === "text" ? "text/plain" : "application/octet-stream";
}

const fileSchema = (about: unknown) =>
  described(FILE, `${trimmedText(about) ?? "A file."} Give base64, or an object with "text" or "base64".`);

function bodyField(schemas: Schemas, kind: Body["kind"], name: string, written: unknown, encoding: JsonObject) {
  const schema = schemas.description.peek(written);
  const many = isFile(schemas.description.peek(schema.items));
  const holdsFiles = kind === "multipart" && (many || isFile(schema));
  const contentType = trimmedText(encoding.contentType)?.split(",")[0];
  const styled = encoding.style !== undefined || encoding.explode !== undefined;
  const field: BodyField = {
    name,
    argument: name,
    ...readStyle(encoding, "form"),
    json: !styled && (contentType ? isJsonType(contentType) : schema.type === "object" || "properties" in schema),
    isFile: holdsFiles,
    contentType: contentType?.includes("*") ? undefined : contentType,
  };
  const file = fileSchema(schema.description);
  return { field, file: holdsFiles ? (many ? { type: "array", items: file } : file) : undefined };
}

function neededWithBody(schema: Converted): Converted {
  const about = trimmedText((schema instanceof SchemaRef ? schema.beside : schema).description);
  return described(schema, `${about ?? ""} (Required if a body is sent.)`.trim());
}

/** The fields of a plain object become arguments. Any other body is the one argument `body`. */
export function addBody(inputs: Inputs, requestBody: JsonObject): Body | undefined {
  const { schemas } = inputs;
  const offered = Object.entries(asObject(requestBody.content)).map(([type, written]) => {
    const media = asObject(written);
    return { type, media, kind: bodyKind(type, schemas.description.peek(media.schema)) };
  });
  const rank = ({ kind, type }: (typeof offered)[number]) =>
    KINDS.indexOf(kind) - (type === "application/json" ? 1 : 0);
  const [chosen] = offered.sort((a, b) => rank(a) - rank(b));
  if (!chosen) return undefined;

  const { kind, media } = chosen;
  const required = requestBody.required === true;
  const about = trimmedText(requestBody.description);
  const body = { kind, mediaType: concrete(chosen.type, kind), required };
  const asOne = (schema: Converted): Body => ({
    ...body,
    argument: inputs.add("body", "request", schema, required),
    fields: [],
  });
  if (kind === "binary") return asOne(fileSchema(about));
  if (kind === "text") return asOne(described(STRING, about ?? `The request's body, as ${body.mediaType}.`));

  const object = schemas.asOneObject(media.schema);
  const whole = schemas.convert(object ? { ...object, nullable: false } : media.schema);
  if (!object || whole instanceof SchemaRef) return asOne(described(whole, about));
  const needed = asArray(whole.required);
  const properties = asObject(whole.properties) as Record<string, Converted>;
  const fields = Object.entries(properties).map(([name, converted]) => {
    const encoding = asObject(asObject(media.encoding)[name]);
    const { field, file } = bodyField(schemas, kind, name, asObject(object.properties)[name], encoding);
    const schema = file ?? converted;
    const shown = needed.includes(name) && !required ? neededWithBody(schema) : schema;
    return { ...field, argument: inputs.add(name, "body", shown, required && needed.includes(name)) };
  });
  inputs.others = whole.additionalProperties ?? false;
  return { ...body, fields };
}
