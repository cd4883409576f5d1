/** JSON to a message. The library's own conversion would drop or alter what does not fit, and this refuses it. */
import protobuf, { type Enum, type Field, type Type } from "protobufjs";
import { isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import {
  at,
  fieldNamed,
  isNullValue,
  jsonName,
  mapKeyType,
  qualifiedName,
  realOneof,
  TypeMismatch,
  type Wire,
} from "./fields.js";
import { scalar } from "./scalars.js";
import { hasOwnForm, isAny, typeAt, wellKnown } from "./well-known.js";

function expectObject(json: unknown): JsonObject {
  if (isJsonObject(json)) return json;
  throw new TypeMismatch("expected an object");
}

function enumToWire({ values }: Enum, json: unknown): unknown {
  if (typeof json === "number") return scalar("int32").toWire(json);
  if (typeof json === "string" && Object.hasOwn(values, json)) return values[json];
  throw new TypeMismatch(`expected one of ${Object.keys(values).join(", ")}`);
}

function itemToWire(field: Field, json: unknown): unknown {
  const { resolvedType: type } = field;
  if (!type) return scalar(field.type).toWire(json);
  if (type instanceof protobuf.Type) return toWire(type, json);
  return json === null && isNullValue(field) ? 0 : enumToWire(type, json);
}

function keyToWire(type: string, key: string): string {
  if (type !== "bool") return String(scalar(type).toWire(key));
  if (key !== "true" && key !== "false") throw new TypeMismatch("expected the key true or false");
  // The encoder takes a key's truthiness.
  return key === "true" ? key : "";
}

function fieldToWire(field: Field, json: unknown): unknown {
  const keyType = mapKeyType(field);
  if (keyType) {
    const entries = Object.entries(expectObject(json));
    return Object.fromEntries(
      entries.map(([key, item]) => at(key, () => [keyToWire(keyType, key), itemToWire(field, item)])),
    );
  }
  if (!field.repeated) return itemToWire(field, json);
  if (!Array.isArray(json)) throw new TypeMismatch("expected a list");
  return json.map((item, index) => at(index, () => itemToWire(field, item)));
}

function anyToWire(any: Type, { "@type": url, ...rest }: JsonObject): Wire {
  const type = typeof url === "string" && typeAt(url, any);
  if (!type) throw new TypeMismatch('"@type" must name a message of the service\'s .proto files');
  return {
    type_url: url.includes("/") ? url : `type.googleapis.com/${url}`,
    value: type.encode(toWire(type, hasOwnForm(type) ? rest.value : rest)).finish(),
  };
}

/** Null leaves a field unset, unless it is a value of the field's type. */
function takesNull(field: Field): boolean {
  if (field.repeated || field.map || !field.resolvedType) return false;
  return isNullValue(field) || qualifiedName(field.resolvedType) === "google.protobuf.Value";
}

/** Throws a `TypeMismatch`. */
export function toWire(type: Type, json: unknown): Wire {
  const special = wellKnown(type);
  if (special) return special.toWire(json);
  if (isAny(type)) return anyToWire(type, expectObject(json));

  const { fieldsArray: fields } = type;
  const wire: Wire = {};
  const takenBy = new Map<object, string>();
  for (const [key, item] of Object.entries(expectObject(json))) {
    const field = fieldNamed(type, key);
    if (!field)
      throw new TypeMismatch(`unknown field "${key}"; ${type.name} has: ${fields.map(jsonName).join(", ") || "none"}`);
    if (item === undefined || (item === null && !takesNull(field))) continue;
    const slot = realOneof(field) ?? field;
    if (takenBy.has(slot)) throw new TypeMismatch(`give only one of "${takenBy.get(slot)}" and "${key}"`);
    takenBy.set(slot, key);
    wire[field.name] = at(key, () => fieldToWire(field, item));
  }
  const absent = fields.find(({ required, name }) => required && !Object.hasOwn(wire, name));
  if (absent) throw new TypeMismatch(`"${jsonName(absent)}" is required`);
  return wire;
}
