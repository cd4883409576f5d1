import type { Deprecation } from "../catalog/deprecation.js";
import type { Caller } from "../domain/caller.js";
import type { InvokeOptions } from "../domain/invocation.js";
import type { KnownError } from "../domain/known-errors.js";
import type { ToolResult } from "../domain/result.js";
import type { Wrapper } from "../domain/safety-class.js";
import type { Tool } from "../domain/tool.js";
import type { GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Ask } from "../policy/confirmation/question.js";

export interface CallTarget {
  /** An id or alias. */
  name: string;
  arguments: JsonObject;
  /** Keys that a wrapper was given beside `name` and `arguments`. */
  extraKeys?: JsonObject;
}

export interface CallOptions extends InvokeOptions {
  /** The wrapper that carried the call. It limits the classes that may be reached, and its arguments are mended. */
  wrapper?: Wrapper;
  /** The find that led here. */
  queryId?: string;
  /** How to ask the user to confirm, for a surface that is no MCP client. */
  ask?: Ask;
}

export interface CallRequest extends CallTarget, CallOptions {}

export interface CallResult {
  callId: string;
  tool: Tool;
  result: ToolResult;
  /** In a wrapper, the keys given that the schema's `properties` lack. */
  unknownKeys: readonly string[];
  deprecation?: Deprecation;
  /** The declared error that a failed result matches. */
  knownError?: KnownError;
}

/** A call that has no result. With no error either, it was held back by another's failure. */
export interface FailedCall {
  callId: string;
  name?: string;
  error?: GatewayError;
}

export type CallOutcome = CallResult | FailedCall;

/** What a call would send, and what stands in its way now. */
export interface DryRun {
  tool: Tool;
  /** In a pool, the one that would take it now. */
  instance?: string;
  /** After any mending. */
  arguments: JsonObject;
  unknownKeys: readonly string[];
  /** False too when it has been approved already. */
  needsApproval: boolean;
  /** For its rate, its quota, or an admin's denial. A list is refused as a whole. */
  refusal?: GatewayError;
}

export interface ResultQuery {
  handle: string;
  offset?: number;
  grep?: string;
  context?: number;
  tail?: number;
  path?: string;
}

/** The call flow's part of the gateway. */
export interface Calls {
  /** A refusal or failure is a `GatewayError` whose details hold `call_id`. A tool's own error is a result. */
  call(caller: Caller, request: CallRequest): Promise<CallResult>;
  /**
   * Checks every call, confirms them together, and runs them until one fails. An error in the list stands for a call
   * that could not be read. Rejects only when the list is refused as a whole: for approval, its rate or a quota.
   */
  callInOrder(
    caller: Caller,
    calls: readonly (CallTarget | GatewayError)[],
    options: CallOptions,
  ): Promise<CallOutcome[]>;
  /** Checks the calls as one list, and sends, asks and spends nothing. Rejects as the first that fails a check would. */
  dryRun(caller: Caller, calls: readonly (CallTarget | GatewayError)[], options?: CallOptions): Promise<DryRun[]>;
  /** The result itself, unless it is oversized: then it is kept for `readResult`, and this is its preview. */
  fitResult(caller: Caller, result: ToolResult, summary?: string): Promise<ToolResult>;
  /** Rejects with `not_found` when the handle has expired or is another caller's. */
  readResult(caller: Caller, query: ResultQuery, signal?: AbortSignal): Promise<ToolResult>;
}
