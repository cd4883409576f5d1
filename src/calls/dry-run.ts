import type { Caller } from "../domain/caller.js";
import { GatewayError } from "../lib/errors.js";
import type { Confirmation } from "../policy/confirmation/confirm.js";
import { approvalDeclined } from "../policy/confirmation/refusals.js";
import type { Allowances } from "../policy/limits/allowances.js";
import type { Calls, CallTarget, DryRun } from "./api.js";
import type { CallRecord } from "./call-record.js";
import type { Checked, createChecks } from "./check.js";

interface DryRunDeps {
  check: ReturnType<typeof createChecks>["check"];
  approvals: Pick<Confirmation, "foresee">;
  allowances: Pick<Allowances, "refusal">;
  newRecord(caller: Caller, target: CallTarget | GatewayError): CallRecord;
}

/** A dry run as every surface gives it. */
export function dryRunDocument({ tool, instance, arguments: args, unknownKeys, needsApproval, refusal }: DryRun) {
  return {
    tool_id: tool.id,
    server: tool.server,
    instance,
    safety: tool.safety,
    arguments: args,
    unknown_keys: unknownKeys.length > 0 ? [...unknownKeys] : undefined,
    needs_approval: needsApproval,
    refusal: refusal && { code: refusal.code, message: [refusal.message, refusal.hint].filter(Boolean).join(" ") },
  };
}

/** Only a failed check is recorded, so that a dry run is no way to probe the policy unseen. */
export function createDryRun({ check, approvals, allowances, newRecord }: DryRunDeps): Calls["dryRun"] {
  return async (caller, targets, options = {}) => {
    const calls: Checked[] = [];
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
