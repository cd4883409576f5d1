/** What a built-in tool is: one object, from which its listing, its argument parsing and its dispatch all come. */
import { z } from "zod";
import type { ToolResult } from "../domain/result.js";
import { GatewayError } from "../lib/errors.js";
import { exactDigits } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import { withoutClientKeys } from "./arguments/coerce.js";

/** `Context` is what the tool is given besides its arguments: an MCP client's request, or a sub-agent's run. */
export interface BuiltInTool<Context, Arguments extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string | ((context: Context) => string);
  /** Plain Zod: `runTool` reads it leniently. With `z.looseObject`, the handler also gets any undeclared keys. */
  arguments: Arguments;
  /** The next step to suggest when the arguments are refused. */
  hint?: string;
  annotations?: JsonObject;
  /** Whether the tool is listed and can be called. Without this, it always is. */
  isOffered?(context: Context): boolean;
  /** No server's tool may take this name, even in a mode that doesn't offer this tool. */
  reserved?: true;
  run(args: z.output<Arguments>, context: Context): Promise<ToolResult>;
}

/** Types a tool's handler from its arguments. */
export function defineTool<Context, Arguments extends z.ZodObject>(
  tool: BuiltInTool<Context, Arguments>,
): BuiltInTool<Context> {
  return tool;
}

/** A listed schema is paid for in every request, so it has no bounds or formats: a refusal names those when needed. */
const LISTED_KEYWORDS = ["type", "description", "default", "properties", "items", "required", "additionalProperties"];
const inputSchemas = new WeakMap<z.ZodObject, JsonObject>();

function toInputSchema(schema: z.ZodObject): JsonObject {
  const { type, properties, required } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of Object.keys(jsonSchema)) if (!LISTED_KEYWORDS.includes(keyword)) delete jsonSchema[keyword];
    },
  });
  return { type, properties, ...(required && { required }) };
}

/** The tool as a model is shown it. */
export function describeTool<Context>(tool: BuiltInTool<Context>, context: Context) {
  const inputSchema = inputSchemas.get(tool.arguments) ?? toInputSchema(tool.arguments);
  inputSchemas.set(tool.arguments, inputSchema);
  const description = typeof tool.description === "string" ? tool.description : tool.description(context);
  return { name: tool.name, description, inputSchema };
}

/** Parses the arguments and runs the handler. Arguments that don't fit are refused with `request_invalid`. */
export async function runTool<Context>(tool: BuiltInTool<Context>, given: JsonObject, context: Context) {
  const args = { ...withoutClientKeys(given) };
  for (const [key, schema] of Object.entries(tool.arguments.shape)) {
    if (key in args) args[key] = coerce(args[key], schema);
  }
  const parsed = tool.arguments.safeParse(args, { error: describeIssue });
  if (parsed.success) return tool.run(parsed.data, context);
  const [issue] = parsed.error.issues;
  throw invalidArgument(String(issue?.path[0]), String(issue?.message), tool.hint);
}

export function invalidArgument(field: string, problem: string, hint?: string): GatewayError {
  return new GatewayError("request_invalid", `"${field}" ${problem}.`, { hint, details: { field } });
}

/** Takes what models really send: null or "" for an argument that they leave out, "8" for 8, and 404 for "404". */
function coerce(value: unknown, schema: z.ZodType): unknown {
  if (value === null || value === "") return undefined;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    return coerce(value, schema.unwrap() as z.ZodType);
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = exactDigits(value) ?? String(value);
  if (schema instanceof z.ZodString) return text;
  return schema instanceof z.ZodNumber ? Number(text) : value;
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const isText = issue.inst instanceof z.ZodString || issue.origin === "string";
  if (issue.input === undefined || issue.input === "") return "is missing";
  if (issue.code === "too_small" && !isText) return `must be ${issue.minimum} or more`;
  if (issue.code === "too_big") return isText ? `is over ${issue.maximum} characters` : "is too large";
  if (issue.code !== "invalid_type") return undefined;
  return `must be ${{ string: "text", int: "a whole number" }[issue.expected as string] ?? `a ${issue.expected}`}`;
}
