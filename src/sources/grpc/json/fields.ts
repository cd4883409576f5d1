/** Names and look-ups of protobuf fields, shared by the JSON converters. */
import protobuf, { type Field, type OneOf, type ReflectionObject, type Type } from "protobufjs";

/** A message as protobufjs encodes and decodes it. */
export type Wire = Record<string, unknown>;

/** A JSON value that does not fit its field. */
export class TypeMismatch extends Error {
  /** Where the value is. `at` adds each key as the error passes up. */
  readonly path: (string | number)[] = [];
}

export function at<T>(key: string | number, convert: () => T): T {
  try {
    return convert();
  } catch (error) {
    if (error instanceof TypeMismatch) error.path.unshift(key);
    throw error;
  }
}

export const qualifiedName = ({ fullName }: ReflectionObject) => fullName.slice(1);

export const lowerCamel = (name: string) => name.replace(/_+(.?)/g, (_, next: string) => next.toUpperCase());

export function jsonName({ name, options, declaringField }: Field): string {
  if (declaringField) return `[${qualifiedName(declaringField)}]`;
  return typeof options?.json_name === "string" ? options.json_name : lowerCamel(name);
}

const indexes = new WeakMap<Type, Map<string, Field>>();

/** By its JSON name, or else by its name in the file. */
export function fieldNamed(type: Type, key: string): Field | undefined {
  let index = indexes.get(type);
  if (!index) {
    const spellings = [({ name }: Field) => name, jsonName];
    index = new Map(spellings.flatMap((nameOf) => type.fieldsArray.map((field) => [nameOf(field), field] as const)));
    indexes.set(type, index);
  }
  return index.get(key);
}

export const mapKeyType = (field: Field) => (field instanceof protobuf.MapField ? field.keyType : undefined);

/** The field's oneof. A field marked `optional` is alone in a synthetic one, which doesn't count. */
export function realOneof({ partOf }: Field): OneOf | undefined {
  return partOf && partOf.fieldsArray.length > 1 ? partOf : undefined;
}

export const isNullValue = ({ resolvedType }: Field) => resolvedType?.fullName === ".google.protobuf.NullValue";
