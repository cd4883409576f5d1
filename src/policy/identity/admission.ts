import type { Caller } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";

/** A caller, and how long their token holds. */
export interface Admission {
  caller: Caller;
  expiresAt?: number;
  /** Fires when an API token is revoked. */
  revoked?: AbortSignal;
}

/** A longer delay would make a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function invalidToken(message = "The token is not valid."): GatewayError {
  return new GatewayError("unauthenticated", message, {
    hint: 'Get a new one: from your identity provider, or from an admin, who runs "toolcaddy token create NAME".',
  });
}

/** A JWT is followed by another for the same principal. An API token is its principal's only one. */
export const isRenewable = ({ caller }: Admission) => caller.bearer !== undefined;

/** Calls back when the token is revoked or expires, and never before this returns. Gives the function that stops it. */
export function whenEnded({ expiresAt, revoked }: Admission, listener: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  function stop(): void {
    clearTimeout(timer);
    revoked?.removeEventListener("abort", end);
  }
  function end(): void {
    stop();
    listener();
  }
  function wait(until: number): void {
    const check = () => (Date.now() >= until ? end() : wait(until));
    timer = setTimeout(check, Math.max(0, Math.min(until - Date.now(), LONGEST_TIMER_MS))).unref();
  }
  revoked?.addEventListener("abort", end);
  const until = revoked?.aborted ? 0 : expiresAt;
  if (until !== undefined) wait(until);
  return stop;
}
