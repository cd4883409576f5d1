import { GatewayError, messageOf, type Symptom } from "../lib/errors.js";

export type TransportErrorKind =
  | "timeout"
  /** The server's process ended under the call. */
  | "exited"
  /** The network or the server failed in a way that may pass. */
  | "transient";

/** A failure of the transport, as opposed to an answer that says no. Only these trip a breaker or are retried. */
export class TransportError extends GatewayError {
  constructor(
    readonly kind: TransportErrorKind,
    { code, message, hint, details, symptom }: GatewayError,
  ) {
    super(code, message, { hint, details, symptom });
  }
}

export const SAFE_TO_REPEAT = "The call did not run, so it is safe to repeat.";

export const neverRan = (error: unknown) => error instanceof GatewayError && error.details.may_have_run === false;

/** A refusal by the gateway itself, of which the server knows nothing. */
export function notSent(
  code: GatewayError["code"],
  message: string,
  hint = SAFE_TO_REPEAT,
  symptom?: Symptom,
): GatewayError {
  return new GatewayError(code, message, { hint, details: { may_have_run: false }, symptom });
}

/** A refusal of a call to what is known to be failing. */
export function pausedError(cause: string, waitMs: number): GatewayError {
  return new GatewayError("upstream_unavailable", cause, {
    hint: `The call was not sent. It can be tried again in ${Math.ceil(waitMs / 1000)} s.`,
    details: { may_have_run: false, retry_after_ms: Math.ceil(waitMs) },
  });
}

/** A failure on its way to becoming a `GatewayError`. Its message is part of a sentence. */
export class Trouble extends Error {
  constructor(
    message: string,
    readonly symptom?: Symptom,
  ) {
    super(message);
  }
}

export const errorSymptom = (error: unknown) =>
  error instanceof GatewayError || error instanceof Trouble ? error.symptom : undefined;

export function statusSymptom(status: number): Symptom | undefined {
  if (status === 401 || status === 403) return "access_refused";
  if (status === 404 || status === 405) return "path_wrong";
  return status >= 500 ? "server_failing" : undefined;
}

/** For a failure to connect. The gRPC library and the SDK's event stream keep only its words, so those are read too. */
export function networkSymptom(cause: unknown): Symptom {
  if (cause instanceof GatewayError) return cause.symptom ?? "unreachable";
  const said = `${cause instanceof Error && "code" in cause ? cause.code : ""} ${messageOf(cause)}`;
  if (/ENOTFOUND|EAI_AGAIN|Name resolution/.test(said)) return "host_unknown";
  if (/ECONNREFUSED/.test(said)) return "connection_refused";
  if (/certificate|CERT_|"tls\./i.test(said)) return "certificate";
  return statusSymptom(Number(/HTTP (\d{3})\b/.exec(said)?.[1])) ?? "unreachable";
}
