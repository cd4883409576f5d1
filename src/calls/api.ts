/** What goes into the call flow, and what comes out. */
import type { Credentials } from "../access/credentials/credentials.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Deprecation } from "../catalog/deprecation.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { CatalogView } from "../catalog/view.js";
import type { Config } from "../config/config.js";
import type { Secrets } from "../domain/accounts.js";
import type { Caller } from "../domain/caller.js";
import type { InvokeOptions, ServerRequest } from "../domain/invocation.js";
import type { KnownError } from "../domain/known-errors.js";
import type { ToolResult } from "../domain/result.js";
import type { Wrapper } from "../domain/safety-class.js";
import type { Tool } from "../domain/tool.js";
import type { GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Tracer } from "../lib/tracing.js";
import type { Rule } from "../policy/argument-rules.js";
import type { Confirmation } from "../policy/confirmation/confirm.js";
import type { Ask } from "../policy/confirmation/question.js";
import type { Permission, Policy } from "../policy/policy.js";
import type { ReturnTypes } from "../search/returns/return-types.js";
import type { HealthChecks } from "../sources/health/health-checks.js";
import type { Recorder } from "../store/recorder.js";
import type { Store } from "../store/store.js";
import type { CheckedCall } from "./validate.js";

/** The parts of the gateway that the call flow uses. The features that build on the flow pick theirs from these. */
export interface CallDeps {
  config: Config;
  store: Store;
  catalog: Catalog;
  sync: SyncScheduler;
  checks: HealthChecks;
  policy: Policy;
  view(caller: Caller): CatalogView;
  approvals: Confirmation;
  recorder: Recorder;
  returnTypes: Pick<ReturnTypes, "observe" | "describe">;
  secrets: Secrets;
  tracer?: Tracer;
  credentials: Pick<Credentials, "requireLinked" | "linkFor">;
  /** A function, since scripts are built on the call flow. */
  savedScripts(): SavedScripts;
  /** Throws `store_unavailable` when the store has been out of reach for too long. */
  assertStoreFresh(): void;
}

/** What the flow invokes in place of a source, for a saved script. */
export interface SavedScripts {
  invoke(call: CheckedCall): Promise<ToolResult>;
  /** Whether an identical call began, with any approval that this one needs, and its script has since paused. */
  isPaused(call: CheckedCall): Promise<boolean>;
}

/** The script that makes a call. */
export interface ScriptScope {
  /** Set if it is a saved script, with the class that its own call was checked as. */
  saved?: Tool;
  /** The saved scripts that the call is within. */
  depth: number;
  /** Shared by all the scripts within one another. */
  spent: { calls: number };
  /** Stops its clock, and those of the scripts around it, while a person is asked. Gives what starts them again. */
  holdClock(): () => void;
}

/** A call as its caller gave it. A model's may be malformed: the flow reads it, so that its refusal is recorded too. */
export interface CallInput {
  /** A tool's id or alias. */
  name: unknown;
  /** An object, or its JSON text. */
  arguments: unknown;
  /** Keys that a wrapper was given beside `name` and `arguments`. */
  extraKeys?: JsonObject;
}

/** A call that has been read. */
export interface CallTarget extends CallInput {
  name: string;
  arguments: JsonObject;
}

/**
 * Who reads a result. A `model` has a limited context and can call `read_result`, so it gets a preview of a large
 * result. A `script` would take a preview for data, so it gets the whole result, as does any reader that is not named.
 */
export type Reader = "model" | "script";

export interface CallOptions extends InvokeOptions {
  /** The wrapper that carried the call. It limits the classes that may be called, and its arguments are coerced. */
  wrapper?: Wrapper;
  reader?: Reader;
  /** The find that led to the call. */
  queryId?: string;
  /** How to ask the user to confirm, for a surface that is no MCP client. */
  ask?: Ask;
  script?: ScriptScope;
}

export interface CallRequest extends CallInput, CallOptions {}

/** A call that its tool answered. */
export interface CallResult {
  callId: string;
  tool: Tool;
  outcome: "ok" | "tool_error";
  result: ToolResult;
  deprecation?: Deprecation;
  /** The declared error that a failed result matches. */
  knownError?: KnownError;
}

/** A call that has no result. If it has no error either, it was skipped because another call of its list failed. */
export interface FailedCall {
  callId: string;
  name?: string;
  error?: GatewayError;
}

export type CallOutcome = CallResult | FailedCall;

/** What a call would send, and what stands in its way now. */
export interface DryRun {
  tool: Tool;
  /** In a pool, the instance that would take the call now. */
  instance?: string;
  /** After any coercion. */
  arguments: JsonObject;
  /** In a wrapper, the keys given that the schema's `properties` lack. */
  unknownKeys: readonly string[];
  /** Also false when the call has been approved already. */
  needsApproval: boolean;
  /** A rate limit, a quota or an admin's denial that would refuse the whole list. */
  refusal?: GatewayError;
}

export interface Explanation {
  toolId: string;
  decision: { action: "allow" | "confirm" | "deny"; rule: string; reason: string };
  /** Present if arguments were given, and the call is not denied. */
  plan?: DryRun;
  /** The rules on arguments that cover the tool. */
  argumentRules: readonly Rule[];
}

/** A call that is reserved and confirmed. Use one of its methods, once. */
export interface AdmittedCall {
  /** Rejects as `Calls.call` does. */
  send(): Promise<CallResult>;
  /** Records that it was not run, and gives back what it reserved. */
  drop(reason: string): Promise<void>;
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
  /** A refusal or failure rejects with a `GatewayError` whose details hold `call_id`. A tool's own error is a result. */
  call(caller: Caller, request: CallRequest): Promise<CallResult>;
  /**
   * Checks every call, confirms them together, and runs them until one fails. Rejects only when the list is refused as
   * a whole: for approval, a rate limit or a quota.
   */
  callInOrder(caller: Caller, calls: readonly CallInput[], options: CallOptions): Promise<CallOutcome[]>;
  /** Checks the calls as one list, and sends, asks and spends nothing. Rejects if a call fails its checks. */
  dryRun(caller: Caller, calls: readonly CallInput[], options?: CallOptions): Promise<DryRun[]>;
  /** The flow's first half, for calls that run side by side: the steps that spend nothing. Rejects as `call` does. */
  check(caller: Caller, call: CallInput, options: CallOptions): Promise<CheckedCall>;
  /** Its second half: reserves all of the calls or none, and confirms them with one question. */
  admitTogether(caller: Caller, calls: readonly CheckedCall[], options: CallOptions): Promise<AdmittedCall[]>;
  /** The tool that a call by this name would reach, waited for as that call would. Nothing is recorded. */
  findTool(caller: Caller, name: string, options: CallOptions): Promise<Tool | undefined>;
  /** Looks up and authorises a tool whose arguments are not known yet. Only a refusal is recorded. */
  checkName(caller: Caller, name: string, options: CallOptions): Promise<{ tool: Tool; decision: Permission }>;
  /** Tells an admin which rule decides this caller's call. Without `arguments`, only the tool is judged. */
  explain(asker: Caller, caller: Caller, call: CallInput, signal?: AbortSignal): Promise<Explanation>;
  /** Sends a request about a task that one of this caller's calls began, and screens the result that it may bring. */
  followTask(caller: Caller, request: ServerRequest, options: CallOptions): Promise<JsonObject>;
  /** Records a request in which no call could be made out, and gives the error with its `call_id`. */
  refuse(caller: Caller, cause: unknown, options: CallOptions): GatewayError;
  /** Pages a reply that was put together from results or errors, as the flow pages each result. */
  page(
    caller: Caller,
    reply: ToolResult,
    options: Pick<CallOptions, "reader" | "wrapper"> & { summary?: string },
  ): Promise<ToolResult>;
  /** Reads part of a saved result. Rejects with `not_found` when the handle has expired or is another caller's. */
  readResult(caller: Caller, query: ResultQuery, signal?: AbortSignal): Promise<ToolResult>;
  /** Gives a saved result whole, parsed if it is JSON. Rejects as `readResult` does. */
  loadResult(caller: Caller, handle: string): Promise<{ value: unknown; warnings: JsonObject[] }>;
  /** Saves a text with screening's warnings about it, and gives its handle. */
  keepResult(caller: Caller, text: string, warnings: readonly string[]): Promise<string>;
}
