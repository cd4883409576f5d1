import { isJsonObject, type JsonObject, listOf, objectOf } from "../../../lib/json/values.js";
import type { Description } from "../read/description.js";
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

export function entriesOf(description: Description, onBadPath: (path: string, error: unknown) => void): Entry[] {
  return Object.entries(objectOf(description.root.paths)).flatMap(([path, written]) => {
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

export function operationOf(description: Description, { operation, item }: Entry): Operation {
  const { root } = description;
  const declared = [...listOf(item.parameters), ...listOf(operation.parameters)].map((one) => description.follow(one));
  const byPlace = new Map(declared.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]));
  const whole = {
    summary: operation.description === undefined ? item.summary : undefined,
    security: root.security,
    ...operation,
    parameters: [...byPlace.values()],
    servers: [operation.servers, item.servers, root.servers].find((servers) => listOf(servers).length > 0),
  };
  return description.isSwagger ? fromSwagger(description, whole) : whole;
}
