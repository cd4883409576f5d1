/** The one place where an error becomes an HTTP reply: an RFC 9457 problem document. */
import { STATUS_CODES } from "node:http";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { asGatewayError, type ErrorCode, GatewayError, type HttpErrorCode, httpStatus } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";
import { isJsonObject } from "../lib/json/values.js";
import { LIMITS, overSize } from "../lib/limits.js";

interface Problem {
  code: ErrorCode | HttpErrorCode;
  message: string;
  hint?: string;
  details?: Record<string, unknown>;
}

export const problemDocument = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe("Stable, so branch on it"),
  detail: z.string().describe("The cause"),
  hint: z.string().optional().describe("The next step"),
  details: z.record(z.string(), z.unknown()).optional().describe("Facts for programs, such as `call_id`"),
});

/** Fastify's own refusals carry a client-error status. Anything else that is not a `GatewayError` is our fault. */
export function toProblem(error: unknown): Problem {
  const status = !(error instanceof GatewayError) && isJsonObject(error) ? Number(error.statusCode) : Number.NaN;
  if (status === 413) {
    return {
      code: "body_too_large",
      message: `The body is ${overSize(LIMITS.requestBytes)}.`,
      hint: "Send less at a time.",
    };
  }
  if (status === 415) {
    return {
      code: "media_type_unsupported",
      message: "The body is not marked as JSON.",
      hint: "Send the header Content-Type: application/json. An import also takes application/yaml and application/x-ndjson.",
    };
  }
  const failure = asGatewayError(error);
  return status >= 400 && status < 500 ? { code: "request_invalid", message: failure.message } : failure;
}

export function sendProblem(reply: FastifyReply, { code, message, hint, details = {} }: Problem): FastifyReply {
  const status = httpStatus(code);
  const document: z.infer<typeof problemDocument> = {
    type: "about:blank",
    title: STATUS_CODES[status] ?? "Client Closed Request",
    status,
    code,
    detail: message,
    hint,
    details: Object.keys(details).length > 0 ? details : undefined,
  };
  const wait = details.retry_after_seconds;
  if (typeof wait === "number") reply.header("retry-after", Math.ceil(wait));
  return reply.code(status).type("application/problem+json").send(stringifyJson(document));
}
