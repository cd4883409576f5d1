import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { GatewayError } from "../lib/errors.js";

/** What each of the library's methods works on. */
export interface Session {
  core: Gateway;
  caller: Caller;
}

export function requireCount(name: string, value: number | undefined): void {
  if (value === undefined || (Number.isInteger(value) && value > 0)) return;
  throw new GatewayError("request_invalid", `${name} must be a whole number above 0, not ${value}.`);
}

export function requireQuery(method: string, query: unknown): void {
  if (typeof query === "string") return;
  throw new GatewayError("request_invalid", `${method} takes its query as a string, then its options.`);
}
