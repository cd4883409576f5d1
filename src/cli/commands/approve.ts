import type { Approval, Requester } from "../../domain/approval.js";
import type { Caller } from "../../domain/caller.js";
import type { Approvals, ListedStanding } from "../../features/approvals/approvals.js";
import {
  approvalDocument,
  approvalPageDocument,
  standingApprovalDocument,
} from "../../features/approvals/documents.js";
import { GatewayError } from "../../lib/errors.js";
import { escapeHidden, visibleJson } from "../../policy/confirmation/question.js";
import { type GlobalOptions, type Report, report } from "../session.js";
import { type Column, facts, paragraphs, table } from "../terminal/table.js";
import { counted, duration, localTime, oneLine } from "../terminal/text.js";

interface Options extends GlobalOptions {
  always?: boolean;
  show?: boolean;
  cursor?: string;
  deny?: boolean;
  standing?: boolean;
  revoke?: boolean;
}

function holderText({ principal, tenant, profile }: Requester): string {
  return [principal, tenant !== "default" && `tenant ${tenant}`, profile && `profile ${profile}`]
    .filter(Boolean)
    .join(", ");
}

const STANDING_COLUMNS: Column<ListedStanding>[] = [
  { heading: "ID", cell: ({ id }) => id },
  { heading: "TOOL", cell: ({ toolId, lapsed }) => (lapsed ? `${toolId} (lapsed)` : toolId) },
  { heading: "CALLER", cell: holderText },
  { heading: "APPROVED", cell: ({ approvedAt, approvedBy }) => `${localTime(approvedAt)} by ${approvedBy}` },
];

/** The arguments are what is being approved, so they are shown whole, or else with the command that does so. */
function argumentLines({ id, arguments: args, preview, argumentBytes, state }: Approval): string[] {
  if (args) return [visibleJson(args)];
  const how = state === "pending" ? ` To read them, run toolcaddy approve ${id} --show.` : "";
  const notice = `The arguments, of ${counted(argumentBytes, "byte")}, are NOT SHOWN whole.${how}`;
  return preview ? [notice, escapeHidden(preview)] : [notice];
}

function approvalLines(approval: Approval): string[] {
  const { id, toolId, safety, state, expiresAt } = approval;
  const expires = state === "pending" ? `in ${duration(expiresAt - Date.now())}` : undefined;
  return [
    ...facts({ Approval: id, Tool: `${toolId} (${safety})`, Caller: holderText(approval), Expires: expires }),
    ...argumentLines(approval),
  ];
}

async function listPending(approvals: Approvals, caller: Caller, { cursor }: Options): Promise<Report> {
  const page = await approvals.pending(caller, { cursor });
  const more = page.nextCursor ? [`More are waiting: run toolcaddy approve --cursor ${page.nextCursor}`] : [];
  const next =
    page.approvals.length > 0
      ? "To approve one, run toolcaddy approve ID. Add --always for any call of its tool, or --deny to refuse it."
      : "No call is waiting for approval.";
  return {
    json: () => approvalPageDocument(page),
    lines: () => paragraphs(...page.approvals.map(approvalLines), [next, ...more]),
  };
}

async function show(approvals: Approvals, caller: Caller, id: string): Promise<Report> {
  const approval = await approvals.show(caller, id);
  return { json: () => approvalDocument(approval), lines: () => approvalLines(approval) };
}

async function listStanding(approvals: Approvals, caller: Caller): Promise<Report> {
  const standing = await approvals.standing(caller);
  return {
    json: () => ({ standing: standing.map(standingApprovalDocument) }),
    lines: () =>
      standing.length > 0
        ? paragraphs(table(standing, STANDING_COLUMNS), ["To end one, run toolcaddy approve ID --revoke."])
        : ["There are no standing approvals."],
  };
}

async function revoke(approvals: Approvals, caller: Caller, id: string): Promise<Report> {
  const ended = await approvals.revoke(caller, id);
  return {
    json: () => standingApprovalDocument(ended),
    lines: () => [oneLine(`Revoked. ${ended.toolId} needs approval again for ${holderText(ended)}.`)],
  };
}

function verdictOn({ state, tools, expiresAt }: Approval, always: boolean | undefined): string {
  const time = duration(expiresAt - Date.now() + 30_000);
  if (state === "denied") return `Denied. The identical call will be refused for ${time}.`;
  if (!always) return `Approved. The identical call will now go through, once, within ${time}.`;
  const ids = tools.map(({ toolId }) => toolId).join(", ");
  return `Approved. This caller may call ${ids} with any arguments, until the definition changes.`;
}

async function decide(approvals: Approvals, caller: Caller, id: string, { always, deny }: Options): Promise<Report> {
  const approval = await (deny ? approvals.deny(caller, id) : approvals.approve(caller, id, { always }));
  return {
    json: () => approvalDocument(approval),
    lines: () => paragraphs(approvalLines(approval), [verdictOn(approval, always)]),
  };
}

export async function run(options: Options, id?: string): Promise<void> {
  const action = (["always", "show", "deny", "revoke"] as const).find((flag) => options[flag]);
  if (action && id === undefined) {
    const hint = `"toolcaddy approve${action === "revoke" ? " --standing" : ""}" lists the ids.`;
    throw new GatewayError("request_invalid", `--${action} needs an approval's id.`, { hint });
  }
  if (options.cursor !== undefined && id !== undefined) {
    const hint = "To read one call, use --show.";
    throw new GatewayError("request_invalid", "--cursor lists approvals, and takes no id.", { hint });
  }
  if (options.standing && id !== undefined) {
    const hint = "To approve a tool for good, use --always.";
    throw new GatewayError("request_invalid", "--standing lists approvals, and takes no id.", { hint });
  }
  await report(options, ({ gateway: { approvals }, caller }) => {
    if (id === undefined) return (options.standing ? listStanding : listPending)(approvals, caller, options);
    if (options.show) return show(approvals, caller, id);
    return options.revoke ? revoke(approvals, caller, id) : decide(approvals, caller, id, options);
  });
}
