/** Turns an operation's parameters and request body into a tool's input schema. */
import { asArray, asObject, type JsonObject } from "../../../lib/json/values.js";
import { isJsonType, isTextType } from "../../rest/reply.js";
import { PLACEHOLDER } from "../../rest/url-parts.js";
import type { Body, BodyField, Location, Parameter, Style } from "../plan.js";
import { trimmedText } from "../read/description.js";
import { ArgumentNames } from "./operations.js";
import { type Converted, SchemaRef, type Schemas, selfContained } from "./schemas.js";

/** In the order in which they get to keep a name that they share. */
const LOCATIONS: Location[] = ["path", "query", "header", "cookie"];
const OWN_HEADER =
  /^(accept|authorization|connection|content-(type|length)|expect|host|keep-alive|transfer-encoding|upgrade)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

function described(schema: Converted, description: string | undefined): Converted {
  if (!description) return schema;
  return schema instanceof SchemaRef
    ? new SchemaRef(schema.reference, { ...schema.beside, description })
    : { ...schema, description };
}

function readStyle({ style, explode, allowReserved }: JsonObject, usual: string): Style {
  const chosen = trimmedText(style) ?? usual;
  return {
    style: chosen,
    explode: typeof explode === "boolean" ? explode : chosen === "form",
    allowReserved: allowReserved === true,
  };
}

/** The arguments of one tool, gathered from all parts of its request. */
export class Inputs {
  /** The schema of arguments beyond those named, which go into the body. */
  others: unknown = false;
  readonly #names = new ArgumentNames();
  readonly #properties = new Map<string, Converted>();
  readonly #required: string[] = [];

  constructor(readonly schemas: Schemas) {}

  /** Gives the argument's name. */
  add(name: string, location: string, schema: Converted, required: boolean): string {
    const argument = this.#names.take(name, location);
    this.#properties.set(argument, schema);
    if (required) this.#required.push(argument);
    return argument;
  }

  schema(): JsonObject {
    const properties = this.#properties;
    const required = this.#required;
    const others = this.others;
    const root = {
      type: "object",
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    };
    return selfContained({ ...root, additionalProperties: others }, this.schemas);
  }
}

/** `isSupplied` says which parameters the config fills, and so no caller does. */
export function addParameters(
  inputs: Inputs,
  path: string,
  declared: JsonObject[],
  isSupplied: (location: Location, name: string) => boolean,
): Parameter[] {
  const inPath = [...new Set([...path.matchAll(PLACEHOLDER)].map(([, name]) => name))].map(
    (name) => declared.find((one) => one.in === "path" && one.name === name) ?? { name, schema: { type: "string" } },
  );
  return LOCATIONS.flatMap((location) =>
    (location === "path" ? inPath : declared.filter((one) => one.in === location)).flatMap((parameter: JsonObject) => {
      const name = trimmedText(parameter.name);
      if (!name || (location === "header" && !HEADER_NAME.test(name))) {
        throw new Error(`a ${location} parameter has no usable name`);
      }
      if ((location === "header" && OWN_HEADER.test(name)) || isSupplied(location, name)) return [];
      const [mediaType = "", media] = Object.entries(asObject(parameter.content))[0] ?? [];
      const schema = inputs.schemas.convert(parameter.schema ?? asObject(media).schema);
      const required = location === "path" || parameter.required === true;
      const argument = inputs.add(name, location, described(schema, trimmedText(parameter.description)), required);
      const style = readStyle(parameter, location === "query" || location === "cookie" ? "form" : "simple");
      return [{ name, argument, in: location, ...style, json: isJsonType(mediaType) }];
    }),
  );
}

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
