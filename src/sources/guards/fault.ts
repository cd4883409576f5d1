import { GatewayError, type Symptom } from "../../lib/errors.js";

export type FaultKind =
  | "timeout"
  /** The server's process ended under the call. */
  | "exited"
  /** The network or the server failed in a way that may pass. */
  | "transient";

/** A failure of the transport, as opposed to an answer that says no. Only these trip a breaker or are retried. */
export class Fault extends GatewayError {
  constructor(
    readonly kind: FaultKind,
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
export function heldOff(cause: string, waitMs: number): GatewayError {
  return new GatewayError("upstream_unavailable", cause, {
    hint: `The call was not sent. It can be tried again in ${Math.ceil(waitMs / 1000)} s.`,
    details: { may_have_run: false, retry_after_ms: Math.ceil(waitMs) },
  });
}
