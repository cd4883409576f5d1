import type { FastifyInstance, FastifySchemaCompiler } from "fastify";
import { z } from "zod";
import { GatewayError, messageOf } from "../lib/errors.js";
import { parseJson, stringifyJson } from "../lib/json/exact.js";
import { nestsDeeper } from "../lib/json/values.js";
import { LIMITS, overNesting } from "../lib/limits.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });
const MAX_FAULTS_SHOWN = 20;

function parseBody(bytes: Buffer): unknown {
  try {
    return bytes.length > 0 ? parseJson(utf8.decode(bytes)) : undefined;
  } catch (cause) {
    throw new GatewayError("request_invalid", `The body is not valid JSON: ${messageOf(cause)}`, {
      hint: "Send one JSON object, in UTF-8.",
    });
  }
}

function readBody(bytes: Buffer): unknown {
  const body = parseBody(bytes);
  if (!nestsDeeper(body, LIMITS.nesting)) return body;
  throw new GatewayError("request_invalid", `The body is ${overNesting(LIMITS.nesting)}.`, {
    hint: "Send a flatter value.",
  });
}

function faultsOf(issue: z.core.$ZodIssue): { field: string; message: string }[] {
  if (issue.code !== "unrecognized_keys") return [{ field: issue.path.join("."), message: issue.message }];
  return issue.keys.map((key) => ({ field: [...issue.path, key].join("."), message: "unknown key" }));
}

/** The object that a schema describes, if it is one, also when it is optional or transformed. */
function objectIn(schema: unknown): z.ZodObject | undefined {
  if (schema instanceof z.ZodPipe) return objectIn(schema.in);
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return objectIn(schema.unwrap());
  return schema instanceof z.ZodObject ? schema : undefined;
}

/** Names the keys of the object that has an unknown one, which may be a field of the body. */
function keysHint(schema: z.ZodType, issues: readonly z.core.$ZodIssue[]): string | undefined {
  const [field] = issues.find(({ code }) => code === "unrecognized_keys")?.path ?? [];
  const outer = objectIn(schema);
  const inner = objectIn(typeof field === "string" && outer?.shape[field]);
  const object = inner ?? outer;
  return object && `${inner ? String(field) : "It"} takes: ${Object.keys(object.shape).join(", ")}.`;
}

function refusal(part: string, schema: z.ZodType, { issues }: z.ZodError): GatewayError {
  const errors = issues.flatMap(faultsOf).slice(0, MAX_FAULTS_SHOWN);
  const faults = errors.map(({ field, message }) => (field ? `${field}: ${message}` : message));
  return new GatewayError("request_invalid", `The ${part} is not valid. ${faults.join("; ")}.`, {
    hint: keysHint(schema, issues),
    details: { errors },
  });
}

/** JSON is the only body type, its numbers keep their digits both ways, and routes describe it with zod objects. */
export function speakJson(app: FastifyInstance): void {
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

/** For a route whose body the registry checks, as it does for every surface, and without holding up the event loop. */
export function allButBody(app: FastifyInstance): FastifySchemaCompiler<unknown> {
  return (part) => (part.httpPart !== "body" && app.validatorCompiler?.(part)) || ((value) => ({ value }));
}
