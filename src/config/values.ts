/** The value types that config keys share, and what turns a parsed value into one that the code reads. */

import { z } from "zod";
import { getOrAdd } from "../lib/collections.js";
import { LONGEST_TIMER_MS } from "../lib/time.js";

/** Digits in quotes have only one meaning. */
const unquote = (value: number) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value);

export const toTimerMs = (ms: number) => Math.min(Math.ceil(ms), LONGEST_TIMER_MS);

export const text = z.string().min(1);
export const texts = z.array(text);
export const flag = z.union([z.boolean(), z.stringbool()], "expected true or false");
export const count = z.preprocess(unquote, z.int().positive());
export const countFromZero = z.preprocess(unquote, z.int().min(0));
export const duration = z.preprocess(unquote, z.number().positive());
export const timerMs = z.preprocess(unquote, z.number().positive().overwrite(toTimerMs));

type CamelCase<Name> = Name extends `${infer Head}_${infer Rest}` ? `${Head}${Capitalize<CamelCase<Rest>>}` : Name;
export type CamelKeys<Fields> = { [Name in keyof Fields as CamelCase<Name>]: Fields[Name] };

export const camelCase = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

const camelNames = new Map<string, string>();

/** Renames the keys of what a schema has parsed, `max_tool_tokens` to `maxToolTokens`. Its values are left as they are. */
export function camelKeys<Fields extends object>(fields: Fields): CamelKeys<Fields> {
  const renamed: Record<string, unknown> = {};
  for (const name in fields) renamed[getOrAdd(camelNames, name, camelCase)] = fields[name];
  return renamed as CamelKeys<Fields>;
}

/** Copies as it freezes, since parts of an inline config are still the objects of the program that gave it. */
export function frozenCopy<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (Array.isArray(value)) return Object.freeze(value.map(frozenCopy)) as Value;
  if (value instanceof Map) return new Map([...value].map(([name, item]) => [name, frozenCopy(item)])) as Value;
  const copy = { ...value };
  for (const name in copy) if (typeof copy[name] === "object") copy[name] = frozenCopy(copy[name]);
  return Object.freeze(copy);
}
