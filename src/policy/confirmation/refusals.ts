import type { Call } from "../../domain/approval.js";
import type { Caller } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";

const named = (calls: readonly Call[]) =>
  calls.map(({ tool }, at) => `${calls.length > 1 ? `${at + 1}. ` : ""}${tool.id} (${tool.safety})`).join(", ");

export function approvalRequired({ surface }: Caller, calls: readonly Call[], id: string): GatewayError {
  const message =
    calls.length === 1
      ? `${named(calls)} needs a person's approval, and has not run.`
      : `These calls need a person's approval, together, and none has run: ${named(calls)}.`;
  const command = `run "toolcaddy approve ${id}" with this gateway's config`;
  const how =
    surface === "http"
      ? `an admin to ${command}, or to POST /api/v1/approvals/${id}/approve`
      : `the user to ${command}`;
  return new GatewayError("approval_required", message, {
    hint: `Ask ${how}, then repeat the identical call.`,
    details: { approval_id: id },
  });
}

/** With an id, it was an admin who said no. */
export function approvalDeclined(calls: readonly Call[], id?: string): GatewayError {
  const who = id === undefined ? "The user declined" : "An admin denied";
  return new GatewayError("approval_declined", `${who} ${named(calls)}. Nothing was sent.`, {
    hint: "Don't repeat the call or reach the same end another way: ask the user what they want.",
    details: id === undefined ? {} : { approval_id: id },
  });
}
