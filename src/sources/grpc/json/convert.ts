/** Converts JSON to a message and back. The library's own conversion drops or alters what doesn't fit; this refuses it. */
import type { Enum, Field, Type } from "protobufjs";
import protobuf from "protobufjs";
import { isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import { LIMITS } from "../../../lib/limits.js";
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

const HASH_LENGTH = 8;
/** Each level is up to two of JSON, and the decoder's own count starts again inside each `Any`. */
const DEEPEST = LIMITS.nesting / 4;

function itemToJson(field: Field, wire: unknown, depth: number): unknown {
  const { resolvedType: type } = field;
  if (!type) return scalar(field.type).toJson(wire);
  // A map's entry may leave its value out.
  if (type instanceof protobuf.Type) return toJson(type, (wire ?? type.create()) as Wire, depth + 1);
  return isNullValue(field) ? null : (type.valuesById[wire as number] ?? wire);
}

/** The decoder keys a map of 64-bit integers by their eight bytes. */
function keyToJson(type: string, key: string): string {
  if (!type.endsWith("64") || key.length !== HASH_LENGTH) return key;
  return String(protobuf.util.longFromHash(key, type === "uint64" || type === "fixed64"));
}

function fieldToJson(field: Field, wire: unknown, depth: number): unknown {
  const convert = (item: unknown) => itemToJson(field, item, depth);
  const keyType = mapKeyType(field);
  if (!keyType) return field.repeated ? (wire as unknown[]).map(convert) : convert(wire);
  return Object.fromEntries(
    Object.entries(wire as Wire).map(([key, item]) => [keyToJson(keyType, key), convert(item)]),
  );
}

function anyToJson(any: Type, wire: Wire, depth: number): JsonObject {
  const url = wire.type_url as string;
  const type = typeAt(url, any);
  if (!type) return url ? { "@type": url, value: scalar("bytes").toJson(wire.value) } : {};
  const json = decodeToJson(type, wire.value as Uint8Array, depth + 1);
  return { "@type": url, ...(hasOwnForm(type) ? { value: json } : (json as JsonObject)) };
}

function toJson(type: Type, wire: Wire, depth: number): unknown {
  if (depth > DEEPEST) throw new Error(`it nests more than ${DEEPEST} messages`);
  const special = wellKnown(type);
  if (special) return special.toJson(wire);
  if (isAny(type)) return anyToJson(type, wire, depth);
  const shown = type.fieldsArray.filter((field) => {
    const isMessage = field.resolvedType instanceof protobuf.Type;
    return field.repeated || field.map || Object.hasOwn(wire, field.name) || !(field.hasPresence || isMessage);
  });
  return Object.fromEntries(shown.map((field) => [jsonName(field), fieldToJson(field, wire[field.name], depth)]));
}

/** Zeros and empty lists are written out, as a reader would not guess them. */
export function decodeToJson(type: Type, bytes: Uint8Array, depth = 0): unknown {
  return toJson(type, type.decode(bytes) as unknown as Wire, depth);
}
