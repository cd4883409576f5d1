/** Finds a description's operations, and names them and their arguments. */
import { fingerprintText } from "../../../lib/json/fingerprint.js";
import { asArray, asObject, isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import { type Description, trimmedText } from "../read/description.js";
import { fromSwagger } from "./swagger.js";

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
