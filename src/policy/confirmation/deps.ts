import type { Catalog } from "../../catalog/catalog.js";
import type { Config } from "../../config/config.js";
import type { Holder } from "../../domain/approval.js";
import type { Caller } from "../../domain/caller.js";
import { newEventId } from "../../domain/event.js";
import type { ApprovalStore } from "../../store/approvals.js";
import type { Recorder } from "../../store/recorder.js";

/** How long a request waits for a decision, and how long the decision then holds. */
export const APPROVAL_MS = 15 * 60_000;

export interface ApprovalDeps {
  config: Pick<Config, "approvals">;
  catalog: Pick<Catalog, "snapshot">;
  store: { approvals: ApprovalStore };
  recorder: Pick<Recorder, "record">;
}

interface Decision {
  /** `approved` is an admin's decision on a request, and `self_confirmed` the caller's own answer to a question. */
  outcome: "approved" | "self_confirmed" | "denied" | "revoked";
  by: Caller;
  holder: Holder;
  toolIds: readonly string[];
  always?: boolean;
  /** Absent when the caller's own user answered a question. */
  id?: string;
}

/** One event for each tool, so that a tool's history is whole. */
export function recordDecision({ catalog, recorder }: ApprovalDeps, decision: Decision): void {
  const { outcome, by: caller, holder, toolIds, always = false, id } = decision;
  const detail = {
    approval_id: id,
    via: id === undefined ? "question" : "admin",
    always,
    for_principal: holder.principal,
    for_tenant: holder.tenant,
  };
  for (const toolId of toolIds) {
    const source = catalog.snapshot().byName.get(toolId)?.server;
    recorder.record({ id: newEventId(), at: Date.now(), kind: "approval", caller, source, toolId, outcome, detail });
  }
}
