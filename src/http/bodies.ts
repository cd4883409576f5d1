/** How request bodies are parsed, and how a request that fails its schema is refused. */

import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { FILE_FORMATS } from "../features/registry/formats/file-format.js";
import { readToolFile } from "../features/registry/formats/tool-file.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";
import { decodedSlices } from "../lib/json/sliced.js";
import { type Parsed, parseInSlices, parseWhole } from "../lib/json/sliced-parse.js";
import { LIMITS, overNesting } from "../lib/limits.js";
import { baseSchema } from "../operations/flags.js";

const utf8 = () => new TextDecoder("utf-8", { fatal: true });
const MAX_FAULTS_SHOWN = 20;
/** None is a type that a page on another site can send without asking. */
const FILE_TYPES = {
  json: ["application/json"],
  jsonl: ["application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines"],
  yaml: ["application/yaml", "application/x-yaml", "text/yaml", "text/x-yaml"],
};

async function parseBody(bytes: Buffer): Promise<Parsed> {
  try {
    return (await parseInSlices(decodedSlices([bytes], utf8()))) ?? parseWhole(utf8().decode(bytes));
  } catch (cause) {
    throw new GatewayError("request_invalid", `The body is not valid JSON: ${messageOf(cause)}`, {
      hint: "Send one JSON object, in UTF-8.",
    });
  }
}

async function readBody(bytes: Buffer): Promise<unknown> {
  if (bytes.length === 0) return undefined;
  const { value, isTooDeep } = await parseBody(bytes);
  if (!isTooDeep) return value;
  throw new GatewayError("request_invalid", `The body is ${overNesting(LIMITS.nesting)}.`, {
    hint: "Send a flatter value.",
  });
}

function fieldFaults(issue: z.core.$ZodIssue): { field: string; message: string }[] {
  if (issue.code !== "unrecognized_keys") return [{ field: issue.path.join("."), message: issue.message }];
  return issue.keys.map((key) => ({ field: [...issue.path, key].join("."), message: "unknown key" }));
}

/** The object that a schema describes, if it is one. */
function asObjectSchema(schema: z.ZodType | undefined): z.ZodObject | undefined {
  const base = schema && baseSchema(schema);
  return base instanceof z.ZodObject ? base : undefined;
}

/** Names the keys of the object that has an unknown one, which may be a field of the body. */
function keysHint(schema: z.ZodType, issues: readonly z.core.$ZodIssue[]): string | undefined {
  const [field] = issues.find(({ code }) => code === "unrecognized_keys")?.path ?? [];
  const outer = asObjectSchema(schema);
  const inner = asObjectSchema(typeof field === "string" ? outer?.shape[field] : undefined);
  const object = inner ?? outer;
  return object && `${inner ? String(field) : "It"} takes: ${Object.keys(object.shape).join(", ")}.`;
}

function refusal(part: string, schema: z.ZodType, { issues }: z.ZodError): GatewayError {
  const errors = issues.flatMap(fieldFaults).slice(0, MAX_FAULTS_SHOWN);
  const faults = errors.map(({ field, message }) => (field ? `${field}: ${message}` : message));
  return new GatewayError("request_invalid", `The ${part} is not valid. ${faults.join("; ")}.`, {
    hint: keysHint(schema, issues),
    details: { errors },
  });
}

/** JSON is the only body type, its numbers keep their digits both ways, and routes describe it with zod objects. */
export function useJson(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<Buffer>("application/json", { parseAs: "buffer" }, async (_: unknown, bytes: Buffer) =>
    readBody(bytes),
  );
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart = "request" }) => (data) => {
    // No body at all is an empty object, so a route whose keys are all optional needs none.
    const parsed = schema.safeParse(data ?? {}, {
      error: ({ input }) => (input === undefined ? "required" : undefined),
    });
    return parsed.success ? { value: parsed.data } : { error: refusal(httpPart, schema, parsed.error) };
  });
  app.setSerializerCompiler(() => (data) => stringifyJson(data));
}

/** Makes the body of each of this plugin's routes a `ToolFile`. Returns the usual media type of each format. */
export function takeToolFiles(app: FastifyInstance): string[] {
  app.removeAllContentTypeParsers();
  for (const format of FILE_FORMATS) {
    app.addContentTypeParser<Buffer>(FILE_TYPES[format], { parseAs: "buffer" }, (_: unknown, bytes: Buffer) =>
      readToolFile(bytes, format),
    );
  }
  return FILE_FORMATS.flatMap((format) => FILE_TYPES[format].slice(0, 1));
}
