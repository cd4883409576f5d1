import { ownerCaller } from "../../domain/caller.js";
import type { AuditEntry, AuditFilter } from "../../domain/event.js";
import type { AuditPage, ExportFormat } from "../../features/audit-log/audit-log.js";
import { GatewayError } from "../../lib/errors.js";
import { shorten } from "../../lib/text.js";
import { exitStatusAfter } from "../failure.js";
import { type GlobalOptions, report, withSession } from "../session.js";
import { currentRun, io } from "../surroundings.js";
import { jsonText } from "../terminal/output.js";
import { paragraphs, table } from "../terminal/table.js";
import { localTime, paint } from "../terminal/text.js";

const DETAIL_LENGTH = 200;

interface LogOptions extends GlobalOptions, AuditFilter {
  limit: number;
  cursor?: string;
  export?: ExportFormat;
}

function callerOf({ principal, tenant }: AuditEntry): string {
  return `${principal ?? ""}${tenant && tenant !== "default" ? ` (${tenant})` : ""}`;
}

function summaryOf({ detail }: AuditEntry): string {
  const pairs = Object.entries(detail).map(([key, value]) => `${key}=${jsonText(value, 0)}`);
  return shorten(typeof detail.message === "string" ? detail.message : pairs.join(" "), DETAIL_LENGTH);
}

function pageLines({ events, nextCursor }: AuditPage): string[] {
  if (events.length === 0) return ["No such events are recorded."];
  const rows = table(events, [
    { heading: "ID", cell: ({ id }) => id },
    { heading: "TIME", cell: ({ at }) => localTime(Date.parse(at)) },
    { heading: "KIND", cell: ({ kind }) => kind },
    { heading: "CALLER", cell: callerOf },
    { heading: "SUBJECT", cell: ({ tool_id, server }) => tool_id ?? server ?? "", colour: (text) => paint.bold(text) },
    { heading: "OUTCOME", cell: ({ outcome }) => outcome },
    { heading: "DETAIL", cell: summaryOf, elastic: true },
  ]);
  return paragraphs(rows, nextCursor ? [`For older events, add --cursor ${nextCursor}`] : []);
}

/** Resolves once the reader has taken it: false if the reader has gone, as `head` does. */
const written = (text: string) =>
  new Promise<boolean>((resolve) => io().stdout.write(text, (error) => resolve(!error)));

function exportAll(options: LogOptions, format: ExportFormat): Promise<void> {
  if (options.json) {
    throw new GatewayError("request_invalid", "--export and --json can't be used together.", {
      hint: "For JSON, use --export jsonl.",
    });
  }
  return withSession(options, { oneShot: true }, async ({ gateway, stopped }) => {
    for await (const text of gateway.auditLog.export(ownerCaller("cli"), options, format)) {
      const outcome = await Promise.race([stopped, written(text)]);
      if (typeof outcome === "string") currentRun().exitCode = exitStatusAfter(outcome);
      if (outcome !== true) return;
    }
  });
}

export async function run(options: LogOptions): Promise<void> {
  if (options.export) return exportAll(options, options.export);
  return report(options, async ({ gateway, caller }) => {
    const page = await gateway.auditLog.list(caller, options);
    return {
      json: () => ({ events: page.events, next_cursor: page.nextCursor ?? null }),
      lines: () => pageLines(page),
    };
  });
}
