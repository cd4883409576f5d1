import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import { newEventId, type UsageEvent } from "../domain/event.js";
import { resultTexts, type ToolResult } from "../domain/result.js";
import type { Secrets } from "../domain/secrets.js";
import { asGatewayError, GatewayError } from "../lib/errors.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { redact } from "../lib/redact.js";
import { readTraceId } from "../lib/transport/trace-context.js";
import type { Recorder } from "../store/recorder.js";
import type { CallTarget, FailedCall } from "./api.js";
import { quotedValues, redactedArguments, redactedNames, withoutWords } from "./redact-arguments.js";

const MAX_TOOL_TEXT = 500;
/** Room for the end of a crashed server's stderr. */
const MAX_MESSAGE = 4000;
const WITHHELD = 'The cause is not kept, as "audit.arguments" is "never".';

interface RecordDeps {
  config: Config;
  recorder: Pick<Recorder, "record" | "recordAhead">;
  secrets: Pick<Secrets, "known">;
}

/** One call's event, which keeps why a call failed, and what `audit.arguments` allows. */
export class CallRecord {
  readonly event: UsageEvent;
  readonly #deps: RecordDeps;
  readonly #given: JsonObject | undefined;
  readonly #instances: string[] = [];
  #started = performance.now();
  #sent: JsonObject | undefined;
  #sentAt = 0;
  /** The arguments of a call that needs approval, as its approver is shown them. */
  #toApprove: JsonObject | undefined;

  constructor(deps: RecordDeps, caller: Caller, target: CallTarget | GatewayError, queryId: string | undefined) {
    this.#deps = deps;
    this.#given = target instanceof GatewayError ? undefined : target.arguments;
    this.event = { id: newEventId(), at: Date.now(), kind: "refusal", caller, queryId, outcome: "ok" };
  }

  within(meta: JsonObject | undefined): this {
    const traceId = readTraceId(meta);
    if (traceId) this.event.detail = { ...this.event.detail, trace_id: traceId };
    return this;
  }

  /** A call in a list is not charged for those before it. */
  restartClock(): void {
    this.#started = performance.now();
    this.event.at = Date.now();
  }

  needsApproval(args: JsonObject): void {
    this.#toApprove = args;
  }

  /** Puts the call in the store before it is sent, so that it is in the log even if this process is killed. */
  recordAhead(args: JsonObject): Promise<void> {
    if (this.#keepsValuesOfAnyOutcome()) this.event.detail = { ...this.event.detail, ...this.#keptArguments(args) };
    return this.#deps.recorder.recordAhead(this.event);
  }

  sending(args: JsonObject, sloMs: number | undefined): void {
    this.event.kind = "call";
    this.event.measures = { sloMs, latencyMs: 0 };
    this.#sentAt = performance.now();
    this.#sent = args;
  }

  /** The event names the last instance that was tried, and those that failed before it. */
  trying(instance: string): void {
    const failed = this.#instances.length > 0 && { failed_instances: [...this.#instances] };
    this.event.detail = { ...this.event.detail, instance, ...failed };
    this.#instances.push(instance);
  }

  answered(result: ToolResult): void {
    if (!result.isError) this.#end("ok");
    else this.#end("tool_error", { message: this.#storable(resultTexts(result).join("\n"), MAX_TOOL_TEXT) });
  }

  /** Gives the error with the call's id: a copy, since callers that shared a failed connection share its error. */
  failed(thrown: unknown): GatewayError {
    const { code, message, hint, details, cause } = asGatewayError(thrown);
    this.#end(code, { message: this.#storable(message, MAX_MESSAGE), hint });
    return new GatewayError(code, message, { hint, details: { ...details, call_id: this.event.id }, cause });
  }

  heldBack(reason: string): FailedCall {
    this.restartClock();
    this.#end("cancelled", { message: `It was not run, because ${reason}.` });
    return { callId: this.event.id };
  }

  #end(outcome: string, why?: JsonObject): void {
    this.event.outcome = outcome;
    const now = performance.now();
    this.event.durationMs = now - this.#started;
    if (this.event.measures) this.event.measures.latencyMs = now - this.#sentAt;
    if (why || this.#keepsValuesOfAnyOutcome()) {
      const kept = this.#keptArguments(this.#sent ?? this.#toApprove ?? this.#given);
      this.event.detail = { ...this.event.detail, ...why, ...kept };
    }
    this.#deps.recorder.record(this.event);
  }

  #keepsValuesOfAnyOutcome(): boolean {
    return this.#toApprove !== undefined || this.#deps.config.audit.arguments === "always";
  }

  /** A stdio client's user owns the machine and the log, and has no other way to see what their model sent. */
  #keptArguments(args: JsonObject | undefined): JsonObject | undefined {
    const setting = this.#deps.config.audit.arguments;
    if (setting === "never" || !isJsonObject(args)) return undefined;
    const keepsValues = this.#keepsValuesOfAnyOutcome() || this.event.caller?.surface === "stdio";
    if (keepsValues) return { arguments: redactedArguments(args, this.#deps.secrets.known()) };
    return { argument_names: redactedNames(args, this.#deps.secrets.known()) };
  }

  /** Servers quote arguments, and their own secrets, in their errors. */
  #storable(text: string, length: number): string {
    // A server may quote a value in a form that can't be recognised.
    if (this.#sent && this.#deps.config.audit.arguments === "never") return WITHHELD;
    const values = quotedValues(text, length, [this.#sent, this.#given]);
    const kept = redact(text, [...this.#deps.secrets.known(), ...values], length);
    return this.#sent ? withoutWords(kept, values) : kept;
  }
}
