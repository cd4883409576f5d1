/** Turns an operation's parameters into a tool's input schema. */
import { asObject, type JsonObject } from "../../../lib/json/values.js";
import { isJsonType } from "../../rest/reply.js";
import { PLACEHOLDER } from "../../rest/url-parts.js";
import type { Location, Parameter, Style } from "../plan.js";
import { trimmedText } from "../read/description.js";
import { ArgumentNames } from "./operations.js";
import { type Converted, SchemaRef, type Schemas } from "./schemas.js";
import { selfContained } from "./self-contained.js";

/** In the order in which they get to keep a name that they share. */
const LOCATIONS: Location[] = ["path", "query", "header", "cookie"];
const OWN_HEADER =
  /^(accept|authorization|connection|content-(type|length)|expect|host|keep-alive|transfer-encoding|upgrade)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export function described(schema: Converted, description: string | undefined): Converted {
  if (!description) return schema;
  return schema instanceof SchemaRef
    ? new SchemaRef(schema.reference, { ...schema.beside, description })
    : { ...schema, description };
}

export function readStyle({ style, explode, allowReserved }: JsonObject, usual: string): Style {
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
