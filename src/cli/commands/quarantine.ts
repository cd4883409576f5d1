import {
  inspectionDocument,
  quarantineListDocument,
  quarantineStatusDocument,
} from "../../features/quarantine/documents.js";
import type { Inspection, QuarantineStatus } from "../../features/quarantine/quarantine.js";
import { GatewayError } from "../../lib/errors.js";
import { spellOut } from "../../lib/text.js";
import { diffLines } from "../change-lines.js";
import { type GlobalOptions, report } from "../session.js";
import { facts, paragraphs, table } from "../terminal/table.js";
import { localTime, paint } from "../terminal/text.js";

interface Options extends GlobalOptions {
  server?: string;
  note?: string;
}

const NOTHING_HELD = "Nothing is quarantined.";

const usage = (message: string, form: string) =>
  new GatewayError("request_invalid", message, { hint: `Run toolcaddy quarantine ${form}.` });

/** A server's name can be any text, and this is meant to be pasted into a shell. */
const shellWord = (name: string) => (/^\w[\w.-]*$/.test(name) ? name : "NAME");

function listLines(held: QuarantineStatus[]): string[] {
  if (held.length === 0) return [NOTHING_HELD];
  const rows = table(held, [
    { heading: "TOOL", cell: ({ tool }) => tool.id, colour: (id) => paint.bold(id) },
    { heading: "CAUSE", cell: ({ causes }) => causes.join(", ") },
    { heading: "SINCE", cell: ({ heldAt }) => (heldAt ? localTime(heldAt) : "") },
    { heading: "FINDING", cell: ({ findings }) => findings[0]?.reason ?? "", elastic: true },
  ]);
  return paragraphs(rows, [
    "To review one, run toolcaddy quarantine TOOL_ID; for a server's, add --server NAME instead.",
  ]);
}

function inspectionLines(shown: Inspection): string[] {
  const { tool, fingerprint, findings, heldAt, heldBy, note, releasedBy, trusted, diff } = shown;
  return paragraphs(
    facts({
      Tool: `${tool.id} (${tool.safety})`,
      Status: `${tool.status}. ${tool.statusReason ?? ""}`,
      Since: heldAt === undefined ? undefined : localTime(heldAt),
      "Held by": heldBy,
      Note: note && spellOut(note),
      "Released by": releasedBy,
      Fingerprint: fingerprint,
    }),
    findings.flatMap(({ path, reason, excerpt }) => [
      `${paint.yellow(spellOut(path))}: ${reason}`,
      `  ${spellOut(excerpt)}`,
    ]),
    [
      trusted ? `Changes from the last trusted definition, ${trusted.fingerprint}:` : "Its definition:",
      ...diffLines(diff),
    ],
  );
}

function releasedLine({ tool }: QuarantineStatus): string {
  return tool.status === "active" ? `${tool.id} is active.` : `${tool.id} is ${tool.status}. ${tool.statusReason}`;
}

export async function run(options: Options, id?: string): Promise<void> {
  const { server } = options;
  if (id !== undefined && server !== undefined) throw usage("Give a tool or --server, not both.", "TOOL_ID");
  return report(options, async ({ gateway: { quarantine }, caller }) => {
    if (id !== undefined) {
      const shown = await quarantine.show(caller, id);
      const next = `To release it, run toolcaddy quarantine release ${shown.tool.id} ${shown.fingerprint}`;
      return {
        json: () => inspectionDocument(shown),
        lines: () => paragraphs(inspectionLines(shown), shown.causes.length > 0 ? [next] : []),
      };
    }
    const held = await quarantine.list(caller, { server });
    const [joint] = held.servers;
    if (server === undefined || !joint)
      return { json: () => quarantineListDocument(held), lines: () => listLines(held.tools) };
    const shown: Inspection[] = [];
    for (const { tool } of held.tools) shown.push(await quarantine.show(caller, tool.id));
    const next = `To release all of these, run toolcaddy quarantine release --server ${shellWord(server)} ${joint.fingerprint}`;
    return {
      json: () => ({ tools: shown.map(inspectionDocument), servers: held.servers }),
      lines: () => paragraphs(...shown.map(inspectionLines), [next]),
    };
  });
}

export async function release(options: Options, first?: string, second?: string): Promise<void> {
  const { server } = options;
  if (first === undefined || (server === undefined) === (second === undefined)) {
    throw usage(
      "A release takes a tool or --server, and then the fingerprint that its review shows.",
      "TOOL_ID, or toolcaddy quarantine --server NAME, which ends with the command",
    );
  }
  return report(options, async ({ gateway: { quarantine }, caller }) => {
    if (server !== undefined) {
      const released = await quarantine.releaseServer(caller, server, first);
      return {
        json: () => ({ tools: released.map(quarantineStatusDocument) }),
        lines: () => released.map(releasedLine),
      };
    }
    const released = await quarantine.release(caller, first, second ?? "");
    return { json: () => quarantineStatusDocument(released), lines: () => [releasedLine(released)] };
  });
}

export function hold(options: Options, id: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const held = await gateway.quarantine.hold(caller, id, options.note);
    const { tool } = held;
    return {
      json: () => quarantineStatusDocument(held),
      lines: () => [
        `${tool.id} is held. To release it, run toolcaddy quarantine release ${tool.id} ${held.fingerprint}`,
      ],
    };
  });
}
