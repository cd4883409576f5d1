/** Finds a description's operations, restates those of OpenAPI 2 in the form of OpenAPI 3, and names them. */
import { fingerprintText } from "../../../lib/json/fingerprint.js";
import { asArray, asObject, isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import { type Description, trimmedText } from "../read/description.js";

const STYLES = new Map<unknown, string>([
  ["ssv", "spaceDelimited"],
  ["tsv", "tabDelimited"],
  ["pipes", "pipeDelimited"],
]);
const MULTIPART = "multipart/form-data";

const collectionStyle = ({ collectionFormat }: JsonObject) => ({
  style: STYLES.get(collectionFormat),
  explode: collectionFormat === "multi",
});

function toContent(types: unknown, schema: unknown): JsonObject {
  const stated = asArray(types).map(String);
  return Object.fromEntries((stated.length > 0 ? stated : ["application/json"]).map((type) => [type, { schema }]));
}

function toFormBody(fields: JsonObject[], consumes: unknown): JsonObject {
  const multipart = fields.some(({ type }) => type === "file") || String(asArray(consumes)[0]).startsWith(MULTIPART);
  const required = fields.filter((field) => field.required === true).map(({ name }) => name);
  const schema = { type: "object", required, properties: Object.fromEntries(fields.map((one) => [one.name, one])) };
  const encoding = Object.fromEntries(fields.map((field) => [field.name, collectionStyle(field)]));
  return {
    required: required.length > 0,
    content: { [multipart ? MULTIPART : "application/x-www-form-urlencoded"]: { schema, encoding } },
  };
}

export function swaggerServer({ root, address }: Description, schemes = root.schemes): JsonObject {
  const [host, basePath = ""] = [trimmedText(root.host), trimmedText(root.basePath)];
  const path = basePath.replace(/^\/?/, "/");
  if (!host) return { url: path };
  const offered = asArray(schemes);
  const plain = offered.length > 0 ? !offered.includes("https") : address.startsWith("http:");
  return { url: `${plain ? "http" : "https"}://${host}${path}` };
}

function fromSwagger(description: Description, operation: JsonObject & { parameters: JsonObject[] }) {
  const { root } = description;
  const { parameters, consumes = root.consumes, produces = root.produces } = operation;
  const body = parameters.find((parameter) => parameter.in === "body");
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  const responses = Object.entries(asObject(operation.responses)).map(([status, written]) => {
    const { schema } = status.startsWith("2") ? description.peek(written) : { schema: undefined };
    return [status, { content: schema || produces ? toContent(produces, schema) : undefined }];
  });
  return {
    ...operation,
    servers: [swaggerServer(description, operation.schemes)],
    parameters: parameters
      .filter((parameter) => parameter !== body && !fields.includes(parameter))
      .map((parameter): JsonObject => ({ schema: parameter, ...parameter, ...collectionStyle(parameter) })),
    requestBody: body
      ? { ...body, content: toContent(consumes, body.schema) }
      : fields.length > 0
        ? toFormBody(fields, consumes)
        : undefined,
    responses: Object.fromEntries(responses),
  };
}

const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch"]);

/** An operation as it stands in its description. */
export interface Entry {
  /** In capitals. */
  method: string;
  path: string;
  operation: JsonObject;
  item: JsonObject;
}

export function listOperations(description: Description, onBadPath: (path: string, error: unknown) => void): Entry[] {
  return Object.entries(asObject(description.root.paths)).flatMap(([path, written]) => {
    if (path.startsWith("x-")) return [];
    try {
      const item = description.follow(written);
      return Object.entries(item).flatMap(([key, operation]) =>
        METHODS.has(key) && isJsonObject(operation)
          ? [{ method: key.toUpperCase(), path, operation: description.follow(operation), item }]
          : [],
      );
    } catch (error) {
      onBadPath(path, error);
      return [];
    }
  });
}

/** An operation in the form of OpenAPI 3, with what it inherits. */
export interface Operation extends JsonObject {
  parameters: JsonObject[];
}

export function resolveOperation(description: Description, { operation, item }: Entry): Operation {
  const { root } = description;
  const declared = [...asArray(item.parameters), ...asArray(operation.parameters)].map((one) =>
    description.follow(one),
  );
  const byPlace = new Map(declared.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]));
  const whole = {
    summary: operation.description === undefined ? item.summary : undefined,
    security: root.security,
    ...operation,
    parameters: [...byPlace.values()],
    servers: [operation.servers, item.servers, root.servers].find((servers) => asArray(servers).length > 0),
  };
  return description.isSwagger ? fromSwagger(description, whole) : whole;
}

const words = (text: string) => text.replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
const routeName = ({ method, path }: Entry) => words(`${method.toLowerCase()} ${path.replaceAll("{", " by ")}`);

function ownName(entry: Entry): string {
  const id = trimmedText(entry.operation.operationId) ?? "";
  return /^[\w-]+$/.test(id) ? id : words(id) || routeName(entry);
}

/** Every operation that shares a name gets a longer one, so reordering a description never moves a name. */
function lengthenDuplicates(named: Map<Entry, string>, longer: (entry: Entry, name: string) => string): void {
  const uses = new Map<string, number>();
  for (const name of named.values()) uses.set(name, (uses.get(name) ?? 0) + 1);
  for (const [entry, name] of named) if (uses.get(name) !== 1) named.set(entry, longer(entry, name));
}

export function nameOperations(entries: Entry[]): Map<Entry, string> {
  const named = new Map(entries.map((entry) => [entry, ownName(entry)]));
  lengthenDuplicates(named, (entry, name) => (name === routeName(entry) ? name : `${name}_${routeName(entry)}`));
  lengthenDuplicates(named, ({ method, path }, name) => `${name}_${fingerprintText(method + path).slice(0, 6)}`);
  return named;
}

/** Hands out the names of one tool's arguments. A name that is taken gets its location in front. */
export class ArgumentNames {
  readonly #taken = new Set<string>();

  take(name: string, location: string): string {
    // Some model providers refuse a whole request over one property named like `$filter` or `page[size]`.
    let argument = name.replace(/[^\w.-]+/g, "_").replace(/^_|_$/g, "") || location;
    if (/^[\w.-]+$/.test(name)) argument = name;
    while (this.#taken.has(argument)) argument = `${location}_${argument}`;
    this.#taken.add(argument);
    return argument;
  }
}
