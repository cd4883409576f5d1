import { GatewayError, messageOf } from "../lib/errors.js";
import type { EmbedderState } from "./embedder.js";

const REMEMBER_MS = 30_000;

export function modelUnavailable(message: string, hint?: string, cause?: unknown): GatewayError {
  return new GatewayError("model_unavailable", message, { hint, cause });
}

export function closedError(): GatewayError {
  return modelUnavailable("The embedding model was closed.");
}

/** `fetch` says only "fetch failed", and keeps what went wrong in the cause. */
export function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : messageOf(error).replace(/\.$/, "");
}

/** Holds a failure for a short while, so that each search doesn't wait to meet it again. */
export class RecentFailure {
  private last: { error: GatewayError; at: number } | undefined;

  get error(): GatewayError | undefined {
    return this.last && Date.now() - this.last.at < REMEMBER_MS ? this.last.error : undefined;
  }

  get state(): EmbedderState | undefined {
    const { error } = this;
    return error && { kind: "unavailable", reason: [error.message, error.hint].filter(Boolean).join(" ") };
  }

  remember(error: GatewayError): GatewayError {
    this.last = { error, at: Date.now() };
    return error;
  }

  forget(): void {
    this.last = undefined;
  }
}
