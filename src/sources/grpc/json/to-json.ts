/** A decoded message to JSON. Zeros and empty lists are written out, as a reader would not guess them. */
import protobuf, { type Field, type Type } from "protobufjs";
import type { JsonObject } from "../../../lib/json/values.js";
import { LIMITS } from "../../../lib/limits.js";
import { isNullValue, jsonName, mapKeyType, type Wire } from "./fields.js";
import { scalar } from "./scalars.js";
import { hasOwnForm, isAny, typeAt, wellKnown } from "./well-known.js";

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

export function decodeToJson(type: Type, bytes: Uint8Array, depth = 0): unknown {
  return toJson(type, type.decode(bytes) as unknown as Wire, depth);
}
