/**
 * A config key is one entry in a Zod object, made with `key()`. Types, checks and the reference page all derive from
 * it.
 */
import { z } from "zod";

export interface KeyFacts {
  /** The default in words, for one that the schema can't hold, such as "The server's name". */
  default?: string;
  /** The key is read only at the start, so a reload keeps its old value. */
  restart?: true;
  /**
   * Ignoring the key would leave something open, so a misspelling or a repeat of it stops the load. An `access` key,
   * which says who may do what, also stops the load when it is found in the wrong part of the file.
   */
  restricts?: true | "access";
  /** A server that is registered through the API may set it too. */
  registrable?: true;
}

/** The type of a parsed value that is shared, and so must never be changed. */
export type DeepReadonly<Value> = Value extends (...args: never[]) => unknown
  ? Value
  : Value extends ReadonlyMap<infer Key, infer Item>
    ? ReadonlyMap<Key, DeepReadonly<Item>>
    : Value extends object
      ? { readonly [Name in keyof Value]: DeepReadonly<Value[Name]> }
      : Value;

const facts = z.registry<KeyFacts>();

export function key<Schema extends z.ZodType>(schema: Schema, description: string, known: KeyFacts = {}): Schema {
  const described = schema.describe(description);
  facts.add(described, known);
  return described;
}

/** The schema inside a wrapper such as `optional`, `default`, `preprocess` or `transform`, if this is one. */
export function innerSchema(schema: z.ZodType): z.ZodType | undefined {
  if (schema instanceof z.ZodPipe) return (schema.in instanceof z.ZodTransform ? schema.out : schema.in) as z.ZodType;
  return "innerType" in schema.def ? (schema.def.innerType as z.ZodType) : undefined;
}

export function keyFacts(schema: z.ZodType): KeyFacts {
  const inner = innerSchema(schema);
  return facts.get(schema) ?? (inner ? keyFacts(inner) : {});
}

/** The keys of an object schema, under any wrappers. Any other schema has none. */
export function keyEntries(schema: z.ZodType): [name: string, schema: z.ZodType][] {
  if (schema instanceof z.ZodObject) return Object.entries(schema.shape);
  const inner = innerSchema(schema);
  return inner ? keyEntries(inner) : [];
}

export function keyNames(schema: z.ZodType, test: (facts: KeyFacts) => unknown = () => true): string[] {
  return keyEntries(schema).flatMap(([name, entry]) => (test(keyFacts(entry)) ? name : []));
}
