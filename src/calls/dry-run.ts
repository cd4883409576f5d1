import type { Caller } from "../domain/caller.js";
import { GatewayError } from "../lib/errors.js";
import { approvalDeclined, type Confirmation } from "../policy/confirmation/confirm.js";
import type { CallLimits } from "../policy/limits.js";
import type { Calls, CallTarget } from "./api.js";
import type { CallRecord } from "./call-record.js";
import type { CheckedCall, createChecks } from "./check.js";

interface DryRunDeps {
  check: ReturnType<typeof createChecks>["check"];
  approvals: Pick<Confirmation, "foresee">;
  allowances: Pick<CallLimits, "refusal">;
  newRecord(caller: Caller, target: CallTarget | GatewayError): CallRecord;
}

/** Only a failed check is recorded, so that a dry run is no way to probe the policy unseen. */
export function createDryRun({ check, approvals, allowances, newRecord }: DryRunDeps): Calls["dryRun"] {
  return async (caller, targets, options = {}) => {
    const calls: CheckedCall[] = [];
    for (const target of targets) {
      const record = newRecord(caller, target);
      try {
        if (target instanceof GatewayError) throw target;
        calls.push(await check(caller, target, options, record.event));
      } catch (cause) {
        throw record.failed(cause);
      }
    }
    const { unapproved, deniedAs } = await approvals.foresee(caller, calls);
    const denial = deniedAs === undefined ? undefined : approvalDeclined(calls, deniedAs);
    const refusal = (await allowances.refusal(caller, calls)) ?? denial;
    return calls.map((call) => ({ ...call, needsApproval: unapproved.includes(call.tool.id), refusal }));
  };
}
