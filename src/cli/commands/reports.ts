import type { ReportHeading } from "../../domain/report.js";
import { type GlobalOptions, report } from "../session.js";
import { fileLines } from "../terminal/output.js";
import { paragraphs, table } from "../terminal/table.js";
import { localTime } from "../terminal/text.js";

function listLines(reports: ReportHeading[], enabled: boolean): string[] {
  const optIn = enabled ? [] : ['To let agents report problems, set "report_problem": true in the config.'];
  if (reports.length === 0) return ["There are no reports.", ...optIn];
  const rows = table(reports, [
    { heading: "REPORT", cell: ({ id }) => id },
    { heading: "TIME", cell: ({ at }) => localTime(Date.parse(at)) },
    { heading: "CALLER", cell: ({ principal }) => principal },
    { heading: "SUMMARY", cell: ({ summary }) => summary, elastic: true },
  ]);
  return paragraphs(rows, ["For an issue text, run toolcaddy reports REPORT."]);
}

export function run(options: GlobalOptions, id?: string): Promise<void> {
  return report(options, async ({ gateway: { config, problemReports }, caller }) => {
    if (id) {
      const found = await problemReports.get(caller, id.trim());
      return { json: () => found, lines: () => fileLines(found.issue.body) };
    }
    const [reports, enabled] = [await problemReports.list(caller), config.reportProblem];
    return { json: () => ({ enabled, reports }), lines: () => listLines(reports, enabled) };
  });
}

export function dismiss(options: GlobalOptions, id: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const gone = await gateway.problemReports.dismiss(caller, id.trim());
    return { json: () => gone, lines: () => [`Dismissed report ${gone.id}.`] };
  });
}
