import { isDeprecated } from "../catalog/deprecation.js";
import type { Config } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { InvokeOptions } from "../domain/invocation.js";
import { matchKnownError, withKnownError } from "../domain/known-errors.js";
import type { Secrets } from "../domain/secrets.js";
import type { Tool } from "../domain/tool.js";
import type { Approvals } from "../features/approvals/approvals.js";
import { GatewayError } from "../lib/errors.js";
import { type CallLimitDeps, createCallLimits, type Reservation } from "../policy/limits.js";
import { neverRan } from "../sources/failures.js";
import type { Recorder } from "../store/recorder.js";
import type { CallOptions, CallOutcome, CallResult, Calls, CallTarget } from "./api.js";
import { CallRecord } from "./call-record.js";
import { type CheckDeps, type CheckedCall, createChecks } from "./check.js";
import type { Bound } from "./choose-definition.js";
import { createDryRun } from "./dry-run.js";
import { progressAcross } from "./progress.js";
import { createResults, type ResultDeps } from "./results/paging.js";
import { type Screen, screenError } from "./screen.js";

interface CallDeps extends CheckDeps {
  config: Config;
  store: CallLimitDeps["store"] & ResultDeps["store"];
  screen: Screen;
  secrets: Pick<Secrets, "known">;
  approvals: Pick<Approvals, "confirm" | "foresee">;
  recorder: Pick<Recorder, "record" | "recordAhead">;
}

const wasNeverSent = ({ event }: CallRecord, error: unknown) => event.kind === "refusal" || neverRan(error);

/** The call flow: look up, authorise, check freshness, validate, admit, confirm, record ahead, bind, invoke, screen, record. */
export function createCalls(deps: CallDeps): Calls {
  const { approvals, screen } = deps;
  const checks = createChecks(deps);
  const { bind } = checks;
  const allowances = createCallLimits(deps);

  async function check(
    caller: Caller,
    target: CallTarget,
    options: CallOptions,
    record: CallRecord,
  ): Promise<CheckedCall> {
    const checked = await checks.check(caller, target, options, record.event);
    if (checked.needsApproval) record.needsApproval(checked.arguments);
    return checked;
  }

  /** A pool's other definitions may have been held or changed since the call was checked. */
  function stillAllowed(caller: Caller, alternatives: CheckedCall[], options: CallOptions): Tool[] {
    return alternatives.flatMap((alternative) => {
      try {
        bind(caller, alternative, options);
        return alternative.tool;
      } catch {
        return [];
      }
    });
  }

  async function invoke(
    caller: Caller,
    call: Bound<CheckedCall>,
    options: CallOptions,
    record: CallRecord,
  ): Promise<CallResult> {
    const { unknownKeys, alternatives = [] } = call;
    let { tool } = call;
    if ([call, ...alternatives].some((one) => one.tool.safety !== "read")) await record.recordAhead(call.arguments);
    const source = bind(caller, call, options);
    record.sending(call.arguments, tool.metadata.slo?.latency_p95_ms);
    const tracked: InvokeOptions = {
      ...options,
      alternatives: stillAllowed(caller, alternatives, options),
      onInstance: (id) => record.trying(id),
      onDefinition: (served) => {
        tool = served;
      },
    };
    const answer = await source.invoke(caller, tool, call.arguments, tracked).catch(async (error: unknown) => {
      throw withKnownError(tool.metadata, await screenError(screen, tool, error, record.event));
    });
    const result = await screen(tool, answer, record.event);
    record.answered(result);
    const deprecation = isDeprecated(tool) ? deps.view(caller).deprecationOf(tool) : undefined;
    const knownError = matchKnownError(tool.metadata, answer);
    return { callId: record.event.id, tool, result, unknownKeys, deprecation, knownError };
  }

  /** Room is kept first, so that a refusal for lack of it spends no approval, and nobody is asked in vain. */
  async function clear(caller: Caller, calls: CheckedCall[], options: CallOptions) {
    const admission = await allowances.admit(caller, calls);
    try {
      await approvals.confirm(caller, calls, options);
      admission?.start();
      return admission;
    } catch (error) {
      await admission?.giveBackFrom(0);
      throw error;
    }
  }

  const call: Calls["call"] = async (caller, request) => {
    const record = new CallRecord(deps, caller, request, request.queryId).within(request.meta);
    let admission: Reservation | undefined;
    try {
      const checked = await check(caller, request, request, record);
      admission = await clear(caller, [checked], request);
      return await invoke(caller, checked, request, record);
    } catch (cause) {
      if (wasNeverSent(record, cause)) await admission?.giveBackFrom(0);
      throw record.failed(cause);
    }
  };

  const callInOrder: Calls["callInOrder"] = async (caller, targets, options) => {
    const entries = targets.map((target) => ({
      target,
      record: new CallRecord(deps, caller, target, options.queryId).within(options.meta),
    }));
    const outcomes: (CallOutcome | undefined)[] = [];
    const report = (reason: string) =>
      entries.map(({ target, record }, at) => ({
        name: target instanceof GatewayError ? undefined : target.name,
        ...(outcomes[at] ?? record.heldBack(reason)),
      }));
    const failure = (record: CallRecord, cause: unknown) => ({ callId: record.event.id, error: record.failed(cause) });

    const ready: (CheckedCall & { record: CallRecord })[] = [];
    await Promise.all(
      entries.map(async ({ target, record }, at) => {
        try {
          if (target instanceof GatewayError) throw target;
          ready[at] = { ...(await check(caller, target, options, record)), record };
        } catch (cause) {
          outcomes[at] = failure(record, cause);
        }
      }),
    );
    if (outcomes.length > 0) return report(`call ${outcomes.findIndex(Boolean) + 1} of its list was refused`);

    const admission = await clear(caller, ready, options).catch((cause) => {
      throw ready.map(({ record }) => record.failed(cause))[0];
    });
    const progress = options.onProgress && progressAcross(ready.length, options.onProgress);
    let sent = 0;
    for (const [at, { record, ...checked }] of ready.entries()) {
      record.restartClock();
      const own = { ...options, onProgress: progress?.(at, checked.tool.id) };
      const outcome = await invoke(caller, checked, own, record).catch((cause) => failure(record, cause));
      outcomes[at] = outcome;
      if (!("error" in outcome && wasNeverSent(record, outcome.error))) sent++;
      if ("error" in outcome || outcome.result.isError) break;
    }
    await admission?.giveBackFrom(sent);
    return report(`call ${outcomes.length} of its list failed`);
  };

  const dryRun = createDryRun({
    check: checks.check,
    approvals,
    allowances,
    newRecord: (caller, target) => new CallRecord(deps, caller, target, undefined),
  });

  return { call, callInOrder, dryRun, ...createResults(deps) };
}
