/** The record step: builds the one event that the audit log keeps of a call. */

import type { Caller } from "../domain/caller.js";
import { newEventId, type UsageEvent } from "../domain/event.js";
import { resultTexts, type ToolResult } from "../domain/result.js";
import type { Tool } from "../domain/tool.js";
import { asGatewayError, GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { redact } from "../lib/redact.js";
import { type Attributes, type Span, traceIdOf } from "../lib/tracing.js";
import { neverRan } from "../sources/failures.js";
import type { CallDeps, CallInput, CallOptions, FailedCall } from "./api.js";
import { quotedValues, withoutWords } from "./quoted-values.js";
import { redactedArguments, redactedNames } from "./redact-arguments.js";

const MAX_TOOL_TEXT = 500;
/** Room for the end of a crashed server's stderr. */
const MAX_MESSAGE = 4000;
const WITHHELD = 'The cause is not kept, as "audit.arguments" is "never".';
const QUOTES_TOO_MUCH = "The cause is not kept, as it may quote too much of the arguments to redact.";

/** One call's event, which keeps why a call failed, and what `audit.arguments` allows. */
export class CallRecord {
  readonly event: UsageEvent;
  /** Why the call was refused or failed, with its `call_id`. */
  error: GatewayError | undefined;
  /** False if the call certainly never reached its tool, or was to a saved script that wrote nothing. */
  mayHaveRun = false;
  /** The parent of the call's steps. */
  span: Span | undefined;
  readonly #deps: CallDeps;
  readonly #instances: string[] = [];
  #started = performance.now();
  #given: JsonObject | undefined;
  #sent: JsonObject | undefined;
  #sentAt = 0;
  #isKnownTool = false;
  /** The arguments of a call that needs approval, as its approver is shown them. */
  #toApprove: JsonObject | undefined;
  /** What the operator is told of a tool that the caller was told is unknown. */
  #concealment: { denied: string; message: string; hint: string } | undefined;

  constructor(
    deps: CallDeps,
    readonly caller: Caller,
    readonly options: CallOptions,
    readonly input?: CallInput,
  ) {
    this.#deps = deps;
    this.event = { id: newEventId(), at: Date.now(), kind: "refusal", caller, queryId: options.queryId, outcome: "ok" };
    const traceId = traceIdOf(options);
    if (traceId) this.#add({ trace_id: traceId });
  }

  /** Whether the call counts against rate limits and quotas. A saved script does once it has begun. */
  get isCharged(): boolean {
    return this.mayHaveRun || this.error?.details.script_id !== undefined;
  }

  /** Why the caller's rights hide the tool, if they do. */
  get hiddenBecause(): string | undefined {
    return this.#concealment?.denied;
  }

  startSpan(): void {
    this.span = this.#deps.tracer?.start("execute_tool", this.options);
    const traceId = this.span?.traceId;
    if (traceId && traceId !== this.event.detail?.trace_id) this.#add({ trace_id: traceId });
  }

  /** A name that is no tool's is left out, since a caller may have written anything. */
  endSpan(more?: Attributes): void {
    const { span, event } = this;
    if (!span) return;
    const tool = this.#isKnownTool ? event.toolId : undefined;
    if (tool) span.name = `execute_tool ${tool}`;
    span.set({
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool,
      "toolcaddy.server": event.source,
      "toolcaddy.call.id": event.id,
      ...more,
    });
    span.end(event.outcome === "ok" ? undefined : event.outcome);
    this.span = undefined;
  }

  received(args: JsonObject): void {
    this.#given = args;
  }

  /** Names the call's tool, its cost center, and its class if a statement has raised that. */
  identified({ id, server, safety, raisedFrom, metadata }: Pick<Tool, "id" | "server"> & Partial<Tool>): void {
    this.event.toolId = id;
    this.event.source = server;
    this.#isKnownTool = safety !== undefined;
    if (raisedFrom) this.#add({ safety });
    if (metadata?.cost_center) this.#add({ cost_center: metadata.cost_center });
  }

  concealed(tool: Tool, reason: string): void {
    this.identified(tool);
    this.#concealment = {
      denied: reason,
      message: `${tool.id} is hidden from this caller. ${reason}`,
      hint: "Change the caller's rights, if they should have it.",
    };
  }

  restartClock(): void {
    this.#started = performance.now();
    this.event.at = Date.now();
  }

  needsApproval(args: JsonObject, rule: string): void {
    this.#toApprove = args;
    this.#add({ rule });
  }

  /** Puts the call in the store before it is sent, so that it is in the log even if this process is killed. */
  recordAhead(args: JsonObject): Promise<void> {
    if (this.#keepsValuesOfAnyOutcome()) this.#add(this.#keptArguments(args));
    return this.#deps.recorder.recordAhead(this.event);
  }

  sending(args: JsonObject, sloMs: number | undefined): void {
    this.event.kind = "call";
    this.event.measures = { sloMs, latencyMs: 0 };
    this.#sentAt = performance.now();
    this.#sent = args;
    this.mayHaveRun = true;
  }

  /** The event names the last instance that was tried, and those that failed before it. */
  trying(instance: string): void {
    const failed = this.#instances.length > 0 && { failed_instances: [...this.#instances] };
    this.#add({ instance, ...failed });
    this.#instances.push(instance);
  }

  answered(result: ToolResult): void {
    if (!result.isError) this.#end("ok");
    else this.#end("tool_error", { message: this.#storable(resultTexts(result).join("\n"), MAX_TOOL_TEXT) });
  }

  /** Gives a copy of the error with the call's id, since callers that shared a failed connection share its error. */
  failed(thrown: unknown): GatewayError {
    const { code, message, hint, details, cause } = asGatewayError(thrown);
    if (code === "tool_denied" && details.rule !== undefined) this.#add({ rule: details.rule });
    this.#end(code, { message: this.#storable(message, MAX_MESSAGE), hint, ...this.#concealment });
    this.endSpan();
    if (neverRan(thrown)) this.mayHaveRun = false;
    this.error = new GatewayError(code, message, { hint, details: { ...details, call_id: this.event.id }, cause });
    return this.error;
  }

  skipped(reason: string): void {
    this.restartClock();
    this.#end("cancelled", { message: `It was not run, because ${reason}.` });
    this.endSpan();
  }

  #add(detail: JsonObject | undefined): void {
    this.event.detail = { ...this.event.detail, ...detail };
  }

  #end(outcome: string, why?: JsonObject): void {
    this.event.outcome = outcome;
    const now = performance.now();
    this.event.durationMs = now - this.#started;
    if (this.event.measures) this.event.measures.latencyMs = now - this.#sentAt;
    if (why || this.#keepsValuesOfAnyOutcome()) {
      const kept = this.#keptArguments(this.#sent ?? this.#toApprove ?? this.#given);
      this.#add({ ...why, ...kept });
    }
    this.#deps.recorder.record(this.event);
  }

  #keepsValuesOfAnyOutcome(): boolean {
    return this.#toApprove !== undefined || this.#deps.config.audit.arguments === "always";
  }

  #keptArguments(args: JsonObject | undefined): JsonObject | undefined {
    if (!args || this.#deps.config.audit.arguments === "never") return undefined;
    // A stdio client's user owns the machine and the log, and has no other way to see what their model sent.
    const keepsValues = this.#keepsValuesOfAnyOutcome() || this.caller.surface === "stdio";
    if (keepsValues) return { arguments: redactedArguments(args, this.#deps.secrets.known()) };
    return { argument_names: redactedNames(args, this.#deps.secrets.known()) };
  }

  /** An error's text as the log may keep it. Servers quote arguments, and their own secrets, in their errors. */
  #storable(text: string, length: number): string {
    // A server may quote a value in a form that can't be recognised.
    if (this.#sent && this.#deps.config.audit.arguments === "never") return WITHHELD;
    const values = quotedValues(text, [this.#sent, this.#given]);
    if (!values) return QUOTES_TOO_MUCH;
    const kept = redact(text, [...this.#deps.secrets.known(), ...values], length);
    return this.#sent ? withoutWords(kept, values) : kept;
  }
}

/** The outcomes of the calls that got no result. Those that didn't fail themselves are recorded as skipped. */
export function unanswered(records: readonly CallRecord[], answered: number): FailedCall[] {
  const culprit = records.findIndex(({ event }) => event.outcome !== "ok");
  const wasSent = answered > 0 || records[culprit]?.event.kind === "call";
  return records.slice(answered).map((record) => {
    const { event, input, error } = record;
    if (!error) record.skipped(`call ${culprit + 1} of its list ${wasSent ? "failed" : "was refused"}`);
    return {
      callId: event.id,
      name: typeof input?.name === "string" ? input.name : undefined,
      ...(error && { error }),
    };
  });
}
