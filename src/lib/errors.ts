/** Codes are stable: programs branch on them. Each surface translates them in one place. */
export type ErrorCode =
  | "config_invalid"
  | "request_invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "tool_unknown"
  | "tool_denied"
  | "tool_unavailable"
  | "tool_sunset"
  | "not_executable"
  | "no_instance"
  | "wrong_wrapper"
  | "arguments_invalid"
  | "approval_required"
  | "approval_declined"
  | "tool_quarantined"
  | "result_blocked"
  | "login_required"
  | "address_forbidden"
  | "conflict"
  | "precondition_failed"
  | "lease_expired"
  | "upstream_unavailable"
  | "upstream_timeout"
  | "upstream_failed"
  | "busy"
  | "rate_limited"
  | "quota_exceeded"
  | "limit_reached"
  | "cancelled"
  | "model_unavailable"
  | "store_unavailable"
  | "store_too_new"
  | "internal";

/** Why a server could not be used, more finely than a code says. It picks the doctor's fix, and no surface shows it. */
export type Symptom =
  | "folder_missing"
  | "command_missing"
  | "command_not_executable"
  | "sandbox_missing"
  | "sandbox_failed"
  | "no_answer"
  | "host_unknown"
  | "connection_refused"
  | "certificate"
  | "unreachable"
  | "access_refused"
  | "path_wrong"
  | "server_failing";

interface ErrorExtras {
  /** What to do next, as a sentence. */
  hint?: string;
  /** Facts for programs, in snake_case: surfaces pass them on as they are. */
  details?: Record<string, unknown>;
  symptom?: Symptom;
  cause?: unknown;
}

export class GatewayError extends Error {
  override readonly name = "GatewayError";
  readonly code: ErrorCode;
  readonly hint: string | undefined;
  readonly details: Record<string, unknown>;
  readonly symptom: Symptom | undefined;

  constructor(code: ErrorCode, message: string, { hint, details = {}, symptom, cause }: ErrorExtras = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
    this.details = details;
    this.symptom = symptom;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError && error.errors.length > 0) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

export function asGatewayError(error: unknown): GatewayError {
  return error instanceof GatewayError ? error : new GatewayError("internal", messageOf(error), { cause: error });
}
