import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { messageOf } from "../lib/errors.js";
import { isJsonObject } from "../lib/json/values.js";
import type { FieldProblem } from "../lib/json-schema/check/run.js";

/** One of zod, ArkType or any library that implements both Standard Schema and Standard JSON Schema. */
export type TypedSchema<Value> = StandardSchemaV1<unknown, Value> & StandardJSONSchemaV1<unknown, Value>;

/** Of the two forms, the first takes a literal, and the second a value whose type is an interface. */
export type JsonSchema = { "~standard"?: never; [keyword: string]: unknown } | (object & { "~standard"?: never });

export interface ToolSchema {
  json: unknown;
  /** Applies what JSON Schema can't say: refinements, defaults and transforms. */
  parse(value: unknown): Promise<{ value: unknown; problems?: undefined } | { problems: FieldProblem[] }>;
}

function isStandard(schema: unknown): schema is TypedSchema<unknown> {
  return (isJsonObject(schema) || typeof schema === "function") && "~standard" in schema;
}

function toFieldProblem({ path = [], message }: StandardSchemaV1.Issue): FieldProblem {
  const field = path.map((part) => String(typeof part === "object" ? part.key : part)).join(".");
  return { field, problem: `is invalid: ${message}` };
}

function toJsonSchema({ "~standard": { jsonSchema, vendor } }: TypedSchema<unknown>, side: "input" | "output") {
  if (!jsonSchema)
    throw new Error(`this ${vendor} schema does not implement Standard JSON Schema, as zod does from 4.2`);
  const { $schema: _, ...json } = jsonSchema[side]({ target: "draft-2020-12" });
  return json;
}

/** Throws an error that names the key at fault. */
export function readSchema(side: "input" | "output", given: unknown): ToolSchema {
  if (!isStandard(given)) {
    // Most often a zod shape that lacks its `z.object()`.
    if (isJsonObject(given) && !Object.values(given).some(isStandard)) {
      return { json: given, parse: async (value) => ({ value }) };
    }
    throw new Error(`"${side}Schema" must be one schema of an object, such as z.object({ … }), or a JSON Schema`);
  }
  try {
    return {
      json: toJsonSchema(given, side),
      async parse(value) {
        const outcome = await given["~standard"].validate(value);
        return outcome.issues ? { problems: outcome.issues.map(toFieldProblem) } : outcome;
      },
    };
  } catch (error) {
    throw new Error(`"${side}Schema" can't be written as JSON Schema: ${messageOf(error)}`, { cause: error });
  }
}
