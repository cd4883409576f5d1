/**
 * The call flow: look up, authorise, validate, reserve, confirm, bind, invoke, screen, record.
 * A single call is a list of one, and a dry run stops before anything is reserved.
 */

import { setImmediate } from "node:timers/promises";
import type { Caller } from "../domain/caller.js";
import { asGatewayError } from "../lib/errors.js";
import { needsSlices } from "../lib/json/sliced.js";
import { step } from "../lib/steps.js";
import { approvalDeclined } from "../policy/confirmation/confirm.js";
import { createCallLimits, type Reservation } from "../policy/limits.js";
import type { AdmittedCall, CallDeps, CallInput, CallOptions, CallOutcome, CallResult, Calls, DryRun } from "./api.js";
import { authorise } from "./authorise.js";
import { CallRecord, unanswered } from "./call-record.js";
import { createExplain } from "./explain.js";
import { bind, inTurn, invoke, mayWrite, toCallResult } from "./invoke.js";
import { lookUp, readCall } from "./look-up.js";
import { createPaging } from "./results/paging.js";
import { createScreen } from "./screen.js";
import { createTasks } from "./tasks.js";
import { type CheckedCall, validate } from "./validate.js";

/** Records a failure of the work as the call's. */
const recording = <T>(record: CallRecord, work: Promise<T>) =>
  work.catch((error: unknown) => Promise.reject(record.failed(error)));

export function createCalls(deps: CallDeps): Calls {
  const { approvals } = deps;
  const limits = createCallLimits(deps);
  const screen = createScreen(deps);
  const tasks = createTasks(deps, screen);
  const paging = createPaging(deps);

  /** The steps that spend nothing. */
  async function check(record: CallRecord): Promise<CheckedCall> {
    const call = readCall(record);
    const tool = await step(record.span, "call.look_up", () => lookUp(deps, call));
    // Each step walks the arguments, so with large ones other requests get a turn between the steps.
    const isLarge = needsSlices(call.arguments);
    if (isLarge) await setImmediate();
    step(record.span, "call.authorise", () => authorise(deps, call, tool));
    if (isLarge) await setImmediate();
    const checked = await step(record.span, "call.validate", () => validate(deps, call, tool));
    if (isLarge) await setImmediate();
    return checked;
  }

  /**
   * Gives a reservation for each list. Reserves before asking, so that a rate-limited call doesn't use up an approval or
   * trouble the user.
   */
  async function admit(caller: Caller, lists: CheckedCall[][], options: CallOptions) {
    const calls = lists.flat();
    const reservations: (Reservation | undefined)[] = [];
    const mayWait = calls.some(({ needsApproval }) => needsApproval);
    try {
      for (const list of lists)
        reservations.push(
          await step(list[0]?.record.span, "call.reserve", () => limits.reserve(caller, list, mayWait)),
        );
      const unsettled = calls.filter(({ resumes }) => !resumes);
      if (unsettled.length > 0)
        await step(unsettled[0]?.record.span, "call.confirm", () => approvals.confirm(caller, unsettled, options));
    } catch (error) {
      for (const reservation of reservations) await reservation?.releaseFrom(0);
      throw calls.map(({ record }) => record.failed(error))[0];
    }
    for (const reservation of reservations) reservation?.start();
    return reservations;
  }

  async function send(call: CheckedCall): Promise<CallResult> {
    const { caller, options, record } = call;
    if (mayWrite(call)) await step(record.span, "call.record", () => record.recordAhead(call.arguments));
    const binding = step(record.span, "call.bind", () => bind(deps, call));
    const { tool, answer } = await step(record.span, "call.invoke", (span) => invoke(call, binding, screen, span));
    if (options.ownName || options.task || options.takesTask) tasks.note(caller, tool, record.event, answer);
    const result = await step(record.span, "call.screen", () => screen(tool, answer, record.event));
    step(record.span, "call.record", () => record.answered(result));
    record.endSpan();
    // A task's first answer is not the tool's result.
    if (!result.task) deps.returnTypes.observe(caller, { tool, arguments: call.arguments, result });
    const answered = toCallResult(deps, call, tool, result);
    return { ...answered, result: await paging.page(caller, answered.result, options) };
  }

  async function run(caller: Caller, inputs: readonly CallInput[], options: CallOptions): Promise<CallOutcome[]> {
    const { records, calls } = await checkAll(caller, inputs, options);
    if (!calls) return unanswered(records, 0);
    const [reservation] = await admit(caller, [calls], options);
    const results: CallResult[] = [];
    for (const call of inTurn(calls)) {
      const result = await send(call).catch((error: unknown) => void call.record.failed(error));
      if (result) results.push(result);
      if (result?.outcome !== "ok") break;
    }
    await reservation?.releaseFrom(records.filter((record) => record.isCharged).length);
    return [...results, ...unanswered(records, results.length)];
  }

  async function admitTogether(caller: Caller, calls: readonly CheckedCall[], options: CallOptions) {
    const lists = calls.map((call) => [call]);
    const reservations = await admit(caller, lists, options);
    return calls.map((call, at): AdmittedCall => {
      const release = async () => {
        if (!call.record.isCharged) await reservations[at]?.releaseFrom(0);
      };
      return {
        send() {
          call.record.restartClock();
          return recording(call.record, send(call)).catch((error: unknown) =>
            release().then(() => Promise.reject(error)),
          );
        },
        drop(reason) {
          call.record.skipped(reason);
          return release();
        },
      };
    });
  }

  async function checkName(record: CallRecord) {
    const call = readCall(record);
    const tool = await lookUp(deps, call);
    return { tool, decision: authorise(deps, call, tool) };
  }

  /** Checks every call, so that one reply can name all that is wrong. `calls` is absent if any was refused. */
  async function checkAll(caller: Caller, inputs: readonly CallInput[], options: CallOptions) {
    const records = inputs.map((input) => new CallRecord(deps, caller, options, input));
    for (const record of records) record.startSpan();
    const checked = await Promise.all(
      records.map((record) => check(record).catch((error: unknown) => void record.failed(error))),
    );
    return { records, calls: checked.every((call) => call !== undefined) ? checked : undefined };
  }

  /** Only a failed check is recorded, so that a dry run is no way to probe the policy unseen. */
  async function dryRun(caller: Caller, inputs: readonly CallInput[], options: CallOptions = {}): Promise<DryRun[]> {
    const { records, calls } = await checkAll(caller, inputs, options);
    for (const record of records) record.endSpan({ "toolcaddy.dry_run": true });
    if (!calls) throw records.find(({ error }) => error)?.error;
    return preview(caller, calls);
  }

  async function preview(caller: Caller, calls: readonly CheckedCall[]): Promise<DryRun[]> {
    const { unapproved, deniedAs } = await approvals.preview(caller, calls);
    const denial = deniedAs === undefined ? undefined : approvalDeclined(calls, deniedAs);
    const refusal = (await limits.refusal(caller, calls)) ?? denial;
    return calls.map(({ tool, instance, arguments: args, unknownKeys }) => {
      return { tool, instance, arguments: args, unknownKeys, needsApproval: unapproved.includes(tool.id), refusal };
    });
  }

  return {
    async call(caller, request) {
      const [outcome] = (await run(caller, [request], request)) as [CallOutcome];
      if ("result" in outcome) return outcome;
      throw outcome.error;
    },
    callInOrder: run,
    check(caller, input, options) {
      const record = new CallRecord(deps, caller, options, input);
      record.startSpan();
      return recording(record, check(record));
    },
    admitTogether,
    findTool: (caller, name, options) =>
      lookUp(deps, readCall(new CallRecord(deps, caller, options, { name, arguments: {} }))).catch((error: unknown) =>
        asGatewayError(error).code === "tool_unknown" ? undefined : Promise.reject(error),
      ),
    checkName(caller, name, options) {
      const record = new CallRecord(deps, caller, options, { name, arguments: {} });
      return recording(record, checkName(record));
    },
    dryRun,
    explain: createExplain(deps, { check, checkName, preview }),
    followTask: tasks.request,
    refuse: (caller, cause, options) => new CallRecord(deps, caller, options).failed(cause),
    ...paging,
  };
}
