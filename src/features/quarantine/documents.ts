/** The JSON that REST and the command line both give. */
import type { Held, Inspection, Standing } from "./quarantine.js";

export function standingDocument({ tool, fingerprint, causes, findings, heldAt, heldBy, note, releasedBy }: Standing) {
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

export function inspectionDocument({ trusted, diff, ...standing }: Inspection) {
  return {
    ...standingDocument(standing),
    definition: standing.tool.definition,
    trusted: trusted ?? null,
    diff: diff.join("\n"),
  };
}

export const heldDocument = ({ tools, servers }: Held) => ({ tools: tools.map(standingDocument), servers });
