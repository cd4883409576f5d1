/** Protobuf's scalar types, by the proto3 JSON mapping. */
import { exactDigits } from "../../../lib/json/exact.js";
import type { JsonObject } from "../../../lib/json/values.js";
import { decodeBase64, readsAsText } from "../../base64.js";
import { TypeMismatch } from "./fields.js";

export interface Form {
  /** What a caller is told to send. */
  input: JsonObject;
  /** All that a reply may hold, where that differs. */
  output?: JsonObject;
}

interface Scalar extends Form {
  toWire(json: unknown): unknown;
  toJson(wire: unknown): unknown;
}

const NOT_FINITE = ["NaN", "Infinity", "-Infinity"];
const FLOAT_DIGITS = [6, 7, 8, 9];

function plain(type: "string" | "boolean"): Scalar {
  return {
    input: { type },
    toWire(json) {
      if (typeof json === type && exactDigits(json) === undefined) return json;
      throw new TypeMismatch(`expected a ${type}`);
    },
    toJson: (wire) => wire,
  };
}

function integer(bits: 32 | 64, signed: boolean): Scalar {
  const [least, most] = signed
    ? [-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n]
    : [0n, 2n ** BigInt(bits) - 1n];
  const write = bits === 64 ? String : Number;
  const format = `${signed ? "" : "u"}int${bits}`;
  const pattern = signed ? "^-?\\d+$" : "^\\d+$";
  return {
    input:
      bits === 64
        ? { type: ["integer", "string"], pattern, format }
        : { type: "integer", format, ...(!signed && { minimum: 0 }) },
    output: bits === 64 ? { type: "string", pattern } : { type: "integer" },
    toWire(json) {
      const digits = exactDigits(json) ?? (typeof json === "object" ? "" : String(json));
      const value = /^-?\d{1,20}$/.test(digits) ? BigInt(digits) : undefined;
      if (value !== undefined && value >= least && value <= most) return write(value);
      throw new TypeMismatch(`expected a whole number from ${least} to ${most}`);
    },
    toJson: write,
  };
}

function real(round: (value: number) => number): Scalar {
  return {
    input: { type: "number" },
    output: { anyOf: [{ type: "number" }, { enum: NOT_FINITE }] },
    toWire(json) {
      if (NOT_FINITE.includes(json as string)) return Number(json);
      const value = typeof json === "number" ? json : Number(exactDigits(json));
      if (Number.isFinite(round(value))) return value;
      throw new TypeMismatch("expected a number within the range of its type");
    },
    toJson(wire) {
      const value = wire as number;
      if (!Number.isFinite(value)) return String(value);
      // A float's 0.1 would otherwise be shown as 0.10000000149011612.
      return (
        FLOAT_DIGITS.map((digits) => Number(value.toPrecision(digits))).find((short) => round(short) === value) ?? value
      );
    },
  };
}

const bytes: Scalar = {
  input: { type: "string", contentEncoding: "base64" },
  toWire(json) {
    const decoded = typeof json === "string" && decodeBase64(json);
    if (!decoded) throw new TypeMismatch("expected base64");
    if (!readsAsText(json)) return decoded;
    throw new TypeMismatch('expected base64, but this reads as a path or plain text. If it is base64, end it with "="');
  },
  toJson: (wire) => Buffer.from(wire as Uint8Array).toString("base64"),
};

const SCALARS: Record<string, Scalar> = {
  string: plain("string"),
  bool: plain("boolean"),
  bytes,
  double: real(Number),
  float: real(Math.fround),
  int32: integer(32, true),
  sint32: integer(32, true),
  sfixed32: integer(32, true),
  uint32: integer(32, false),
  fixed32: integer(32, false),
  int64: integer(64, true),
  sint64: integer(64, true),
  sfixed64: integer(64, true),
  uint64: integer(64, false),
  fixed64: integer(64, false),
};

/** For the type of a field that is neither a message nor an enum. */
export const scalar = (type: string) => SCALARS[type] as Scalar;
