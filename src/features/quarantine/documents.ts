/** The JSON that REST and the command line both give. */
import type { Inspection, QuarantineList, QuarantineStatus } from "./quarantine.js";

export function quarantineStatusDocument({
  tool,
  fingerprint,
  causes,
  findings,
  heldAt,
  heldBy,
  note,
  releasedBy,
}: QuarantineStatus) {
  return {
    tool_id: tool.id,
    server: tool.server,
    status: tool.status,
    status_reason: tool.statusReason,
    safety: tool.safety,
    fingerprint,
    definition_fingerprint: tool.fingerprint,
    causes,
    findings,
    held_at: heldAt === undefined ? undefined : new Date(heldAt).toISOString(),
    held_by: heldBy,
    note,
    released_by: releasedBy,
  };
}

export function inspectionDocument({ trusted, diff, ...status }: Inspection) {
  return {
    ...quarantineStatusDocument(status),
    definition: status.tool.definition,
    trusted: trusted ?? null,
    diff: diff.join("\n"),
  };
}

export const quarantineListDocument = ({ tools, servers }: QuarantineList) => ({
  tools: tools.map(quarantineStatusDocument),
  servers,
});
