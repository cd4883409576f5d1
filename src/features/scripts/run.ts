/** One run of a script: steps its VM, sends its calls through the call flow, and stops when it ends or must wait. */
import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { AdmittedCall, CallOptions, CallResult } from "../../calls/api.js";
import type { CheckedCall } from "../../calls/validate.js";
import type { ScriptsConfig } from "../../config/sections.js";
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import { LIMITS, overSize } from "../../lib/limits.js";
import { REDACTED } from "../../lib/redact.js";
import type { ScriptDeps } from "./api.js";
import { Clock } from "./clock.js";
import { atLine, limitReached, REFUSALS, ranTooLong, scriptFailed, writesRedaction } from "./errors.js";
import { Inbox, type InboxState } from "./inbox.js";
import type { JournalEntry } from "./journal.js";
import { addCall, addWarnings, answered, blockWords, failed, type Journal, toScriptValue } from "./journal.js";
import type { ScriptError, ScriptRequest, ScriptValue, Vm, VmOutcome } from "./sandbox/types.js";

const HAS_ENDED = "its script had ended";

/** A call that the script waits for, with its position in the journal. */
type WantedCall = Extract<ScriptRequest, { kind: "call" }> & { position: number };
type Checked = { request: WantedCall; call: CheckedCall };

/** What a paused script waits for. */
export interface Waits extends InboxState {
  calls: WantedCall[];
}

export interface Ending {
  value?: ScriptValue;
  error?: GatewayError;
  /** Set if the error is that a confirmation is missing. The VM is then still alive. */
  waits?: Waits;
}

export interface RunTerms {
  calls: ScriptDeps["calls"];
  caller: Caller;
  options: CallOptions;
  limits: ScriptsConfig;
  journal: Journal;
  vm: Vm;
  saved?: Tool;
}

export class ScriptRun {
  readonly #terms: RunTerms;
  readonly #callOptions: CallOptions;
  readonly #stop = new AbortController();
  readonly #inbox: Inbox;
  readonly #clock: Clock;
  /** Calls that need confirming, and the writes that came with or after them. */
  #held: Checked[] = [];
  /** Calls to saved scripts that have paused. This script pauses too, once it can do nothing else. */
  readonly #paused: { request: WantedCall; error: GatewayError }[] = [];
  /** Keeps the scripts within one another from multiplying at each level. */
  readonly #oneAtATime = pLimit(1);
  /** Work that waits for one of the `max_parallel_calls` places. */
  readonly #queue: (() => Promise<void>)[] = [];
  #active = 0;
  /** Kept results by handle, so that each is parsed once. */
  readonly #loaded = new Map<string, Promise<ScriptValue>>();
  /** The errors of calls by request, for a script that doesn't catch one. */
  readonly #errors = new Map<number, GatewayError>();
  #ending: Ending | undefined;
  #wake = () => {};
  #isConfirming = false;
  #abortedWith: GatewayError | undefined;
  readonly #spent: { calls: number };
  #progress = 0;

  constructor(terms: RunTerms) {
    this.#terms = terms;
    const { timeout_seconds, memory_mb } = terms.limits;
    const ownMs = terms.saved?.metadata.timeout_ms;
    const ms = ownMs ?? timeout_seconds * 1000;
    this.#clock = new Clock(ms, () => this.abort(ranTooLong(ms, ownMs !== undefined)));
    this.#inbox = new Inbox(memory_mb, () => this.#wake());
    const { wrapper, queryId, ask, peer, meta, span, routing, onLink } = terms.options;
    const {
      saved,
      options: { script: outer },
    } = terms;
    this.#spent = outer?.spent ?? { calls: 0 };
    this.#spent.calls += terms.journal.entries.length;
    const depth = (outer?.depth ?? 0) + (saved ? 1 : 0);
    const script = { saved, depth, spent: this.#spent, holdClock: () => this.#holdClock() };
    this.#callOptions = { wrapper, queryId, ask, peer, meta, span, routing, onLink, script, signal: this.#stop.signal };
    setMaxListeners(0, this.#stop.signal);
  }

  /**
   * Ends the script and cancels its calls. One that waits for a confirmation pauses instead, since a client that has
   * given up on a slow answer sends the script again.
   */
  abort(error: GatewayError): void {
    this.#abortedWith = error;
    this.#stop.abort();
    if (this.#isConfirming || this.#ending?.waits) return;
    this.#end({ error });
    this.#terms.vm.end();
  }

  /** Never rejects, and resolves only when no call is under way, so that the journal is final. */
  async finish(waits?: Waits): Promise<Ending> {
    this.#clock.start();
    try {
      await (waits ? this.#resume(waits) : this.#step());
      while (!this.#ending) {
        if (this.#inbox.hasAnswers) await this.#step();
        else if (this.#held.length > 0 && this.#active === 0) await this.#confirmHeld();
        else if (this.#paused[0] && this.#active === 0) this.#pause(this.#paused[0].error, this.#paused[0].request);
        else await this.#change();
      }
    } catch (error) {
      this.#end({ error: asGatewayError(error) });
    }
    while (this.#active > 0) await this.#change();
    this.#clock.stop();
    this.#inbox.close();
    for (const { call } of this.#held) call.record.skipped(HAS_ENDED);
    return this.#ending ?? {};
  }

  #change(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  #end(ending: Ending): void {
    this.#ending ??= ending;
    this.#wake();
  }

  #holdClock(): () => void {
    const releases = [this.#clock.hold(), this.#terms.options.script?.holdClock()];
    return () => {
      for (const release of releases) release?.();
    };
  }

  #pause(error: GatewayError, at: WantedCall | undefined, held: readonly Checked[] = []): void {
    const calls = [...this.#paused, ...held].map(({ request }) => request);
    this.#end({ error: atLine(error, at?.line), waits: { calls, ...this.#inbox.close() } });
  }

  /** The same calls are confirmed before anything else happens, since the approval is for exactly that list. */
  async #resume({ calls, ...rest }: Waits): Promise<void> {
    this.#inbox.restore(rest);
    await this.#accept(calls);
    while (this.#held.length > 0 && this.#active > 0) await this.#change();
    if (this.#held.length > 0 && !this.#ending) await this.#confirmHeld();
  }

  async #step(): Promise<void> {
    const { vm, journal, limits } = this.#terms;
    const { requests, logs, images, outcome } = await vm.step(this.#inbox.take());
    for (const line of logs) journal.logs.push(line);
    for (const image of images) journal.images.push(image);
    if (outcome) return this.#end(this.#endingOf(outcome));

    const calls = requests.filter((request) => request.kind === "call");
    const excess = calls[limits.max_calls - this.#spent.calls];
    if (excess || this.#spent.calls > limits.max_calls) {
      const message = `The script would make more than ${limits.max_calls} calls.`;
      throw atLine(limitReached("max_calls", message), excess?.line);
    }
    this.#spent.calls += calls.length;
    for (const call of calls) this.#requireRoom(call);
    for (const request of requests) {
      if (request.kind === "timer") this.#inbox.setTimer(request.id, Date.now() + request.ms);
      else if (request.kind === "result") this.#enqueue(() => this.#load(request));
    }
    await this.#accept(calls.map((request) => ({ ...request, position: addCall(journal, request) })));
  }

  #requireRoom({ id, line, arguments: args }: Omit<WantedCall, "position">): void {
    if (Buffer.byteLength(args) > LIMITS.requestBytes) {
      const message = `A call's arguments are ${overSize(LIMITS.requestBytes)}.`;
      throw new GatewayError("limit_reached", message, { hint: "Send the data in parts.", details: { line } });
    }
    this.#inbox.count(id, args.length);
  }

  /** An error in work that nothing awaited fails the script too, or a lost write would pass for a success. */
  #endingOf(outcome: VmOutcome): Ending {
    const toError = (error: ScriptError) => {
      const own = error.request === undefined ? undefined : this.#errors.get(error.request);
      return own ? atLine(own, error.line) : scriptFailed(error);
    };
    if (outcome.status === "failed") return { error: toError(outcome.error) };
    const [first] = outcome.unhandled;
    if (!first) return { value: outcome.value };
    const { code, message, hint, details } = toError(first);
    const error = new GatewayError(code, `In work that was not awaited: ${message}`, { hint, details });
    return { value: outcome.value, error };
  }

  async #load({ id, handle }: { id: number; handle: string }): Promise<void> {
    const { calls, caller, journal } = this.#terms;
    if (this.#ending) return;
    const loading =
      this.#loaded.get(handle) ??
      calls.loadResult(caller, handle).then(async ({ value, warnings }) => {
        addWarnings(journal, warnings.map(blockWords));
        const loaded = await toScriptValue(value);
        if ((loaded.json ?? loaded.text)?.includes(REDACTED)) journal.sawRedaction = true;
        return loaded;
      });
    this.#loaded.set(handle, loading);
    await loading.then(
      (value) => this.#inbox.add({ id, ...value }),
      (error: unknown) => {
        this.#loaded.delete(handle);
        this.#throwInScript(id, asGatewayError(error));
      },
    );
  }

  #throwInScript(id: number, error: GatewayError, tool?: string): void {
    const { code, message, hint, details } = error;
    const { call_id, retry_after_seconds } = details;
    this.#errors.set(id, error);
    this.#inbox.add({ id, error: { message, code, hint, tool, call_id, retry_after_seconds } });
  }

  #entryOf({ position }: WantedCall): JournalEntry {
    return this.#terms.journal.entries[position] as JournalEntry;
  }

  #fail(request: WantedCall, cause: unknown, mayHaveRun = false): void {
    const error = asGatewayError(cause);
    failed(this.#terms.journal, this.#entryOf(request), error, mayHaveRun);
    if (REFUSALS.includes(error.code)) this.#end({ error: atLine(error, request.line) });
    else this.#throwInScript(request.id, error, request.tool);
  }

  /**
   * Checks calls that were made together. While any waits to be confirmed, only reads go ahead: they may lead to more
   * calls for the same question, and a refusal then leaves nothing half done.
   */
  async #accept(requests: readonly WantedCall[]): Promise<void> {
    const { calls, caller } = this.#terms;
    const check = (request: WantedCall) =>
      calls.check(caller, { name: request.tool, arguments: request.arguments }, this.#callOptions).then(
        (call) => this.#unlessRedacted({ request, call }),
        (error: unknown) => this.#fail(request, error),
      );
    const checked = (await Promise.all(requests.map(check))).flatMap((one) => one ?? []);
    const holding = this.#held.length > 0 || checked.some(({ call }) => call.needsApproval);
    for (const one of checked) {
      const { tool, needsApproval } = one.call;
      Object.assign(this.#entryOf(one.request).call, { tool: tool.id, safety: tool.safety });
      if (needsApproval || (holding && tool.safety !== "read")) this.#held.push(one);
      else this.#enqueue(() => this.#send(one));
    }
  }

  /** A model is warned not to write a redacted result back, but a script would have done so before anyone read that. */
  #unlessRedacted(checked: Checked): Checked | undefined {
    const { request, call } = checked;
    if (!this.#terms.journal.sawRedaction || call.tool.safety === "read" || !request.arguments.includes(REDACTED))
      return checked;
    this.#fail(request, call.record.failed(writesRedaction(call.tool.id)));
    return undefined;
  }

  async #confirmHeld(): Promise<void> {
    const { calls, caller } = this.#terms;
    const held = this.#held.splice(0);
    const guarded = held.filter(({ call }) => call.needsApproval);
    let admitted: AdmittedCall[];
    const releaseClock = this.#holdClock();
    this.#isConfirming = true;
    try {
      const list = guarded.map(({ call }) => call);
      admitted = await calls.admitTogether(caller, list, this.#callOptions);
    } catch (cause) {
      const error = asGatewayError(cause);
      if (error.code === "approval_required" || error.code === "cancelled")
        return this.#pause(error, guarded[0]?.request, held);
      for (const { request, call } of [...guarded, ...held.filter(({ call }) => !call.needsApproval)]) {
        if (!call.needsApproval) call.record.skipped("a call that was made with it was refused");
        this.#fail(request, error);
      }
      return;
    } finally {
      this.#isConfirming = false;
      releaseClock();
      if (this.#abortedWith) this.abort(this.#abortedWith);
    }
    for (const one of held) {
      const turn = one.call.needsApproval ? admitted.shift() : undefined;
      this.#enqueue(() => this.#send(one, turn));
    }
  }

  #send(checked: Checked, admitted?: AdmittedCall): Promise<void> {
    const send = () => this.#sendNow(checked, admitted);
    return checked.call.tool.script && this.#terms.options.script ? this.#oneAtATime(send) : send();
  }

  /** Once the script has ended, a call that has not been sent is dropped. */
  async #sendNow({ request, call }: Checked, admitted?: AdmittedCall): Promise<void> {
    const { calls, caller, journal, options } = this.#terms;
    if (this.#ending) return admitted ? admitted.drop(HAS_ENDED) : call.record.skipped(HAS_ENDED);
    let result: CallResult | undefined;
    try {
      const [turn] = admitted ? [admitted] : await calls.admitTogether(caller, [call], this.#callOptions);
      result = await (turn as AdmittedCall).send();
    } catch (error) {
      if (error instanceof GatewayError && error.details.paused === true) {
        this.#entryOf(request).call.status = call.record.mayHaveRun ? "unknown" : "not_run";
        this.#paused.push({ request, error });
      } else this.#fail(request, error, call.record.mayHaveRun);
    }
    if (result) this.#inbox.add({ id: request.id, ...(await answered(journal, this.#entryOf(request), result)) });
    options.onProgress?.({ progress: ++this.#progress, message: `Called ${call.tool.id}` });
  }

  #enqueue(work: () => Promise<void>): void {
    this.#queue.push(work);
    if (this.#active < this.#terms.limits.max_parallel_calls) void this.#work();
  }

  async #work(): Promise<void> {
    this.#active++;
    for (let next = this.#queue.shift(); next; next = this.#queue.shift()) {
      await next().catch((error: unknown) => this.#end({ error: asGatewayError(error) }));
      this.#wake();
    }
    this.#active--;
    this.#wake();
  }
}
