/** The one place where an error becomes an HTTP reply: an RFC 9457 problem document. */
import { STATUS_CODES } from "node:http";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { asGatewayError, type ErrorCode, GatewayError } from "../lib/errors.js";
import { stringifyJson } from "../lib/json/exact.js";
import { isJsonObject } from "../lib/json/values.js";
import { LIMITS, overSize } from "../lib/limits.js";

type HttpCode = "method_not_allowed" | "body_too_large" | "media_type_unsupported";

export interface Problem {
  code: ErrorCode | HttpCode;
  message: string;
  hint?: string;
  details?: Record<string, unknown>;
}

const STATUS_OF = {
  request_invalid: 400,
  wrong_wrapper: 400,
  unauthenticated: 401,
  forbidden: 403,
  tool_denied: 403,
  approval_required: 403,
  approval_declined: 403,
  tool_quarantined: 403,
  login_required: 403,
  address_forbidden: 403,
  not_found: 404,
  tool_unknown: 404,
  method_not_allowed: 405,
  tool_unavailable: 409,
  not_executable: 409,
  conflict: 409,
  lease_expired: 410,
  precondition_failed: 412,
  tool_sunset: 410,
  body_too_large: 413,
  media_type_unsupported: 415,
  arguments_invalid: 422,
  busy: 503,
  rate_limited: 429,
  quota_exceeded: 429,
  limit_reached: 422,
  cancelled: 499,
  config_invalid: 500,
  internal: 500,
  upstream_failed: 502,
  result_blocked: 502,
  no_instance: 409,
  upstream_unavailable: 503,
  model_unavailable: 503,
  store_unavailable: 503,
  store_too_new: 503,
  upstream_timeout: 504,
} satisfies Record<Problem["code"], number>;

export const problemDocument = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe(`Stable, so branch on it. Today, one of \`${Object.keys(STATUS_OF).join("`, `")}\``),
  detail: z.string().describe("The cause"),
  hint: z.string().optional().describe("The next step"),
  details: z.record(z.string(), z.unknown()).optional().describe("Facts for programs, such as `call_id`"),
});

/** Fastify's own refusals carry a client-error status. Anything else that is not a `GatewayError` is our fault. */
export function problemOf(error: unknown): Problem {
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
  const status = STATUS_OF[code];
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
