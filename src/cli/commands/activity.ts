import { UNFINISHED } from "../../domain/event.js";
import { GatewayError } from "../../lib/errors.js";
import { shorten } from "../../lib/text.js";
import type { CallRecord } from "../../store/audit-log.js";
import { type GlobalOptions, report } from "../session.js";
import { jsonText } from "../terminal/output.js";
import { facts, paragraphs, table } from "../terminal/table.js";
import { figure, localTime, paint, plainText } from "../terminal/text.js";

const CAUSE_LENGTH = 200;

interface ActivityOptions extends GlobalOptions {
  errors?: boolean;
  server?: string;
  tool?: string;
  limit: number;
}

const took = ({ durationMs }: CallRecord) => (durationMs === undefined ? "" : `${figure(Math.round(durationMs))} ms`);

/** A tool's own error has no hint, and may have no text. An unfinished call has neither. */
function explained(call: CallRecord): CallRecord {
  if (call.outcome === UNFINISHED) {
    const message = "No end is recorded: the call is still running, or its gateway was stopped meanwhile.";
    return { ...call, message, hint: "It may have run. Check at its server before you repeat it." };
  }
  if (call.outcome !== "tool_error") return call;
  return {
    ...call,
    message: call.message || "The tool ran, and answered with an error that held no text.",
    hint: call.hint ?? `For what its server printed, run toolcaddy server logs ${call.server}.`,
  };
}

function callDocument({
  callId,
  at,
  toolId,
  durationMs,
  queryId,
  traceId,
  argumentNames,
  failedInstances,
  ...rest
}: CallRecord) {
  const named = {
    tool_id: toolId,
    duration_ms: durationMs,
    query_id: queryId,
    trace_id: traceId,
    argument_names: argumentNames,
  };
  return { call_id: callId, at: new Date(at).toISOString(), ...named, ...rest, failed_instances: failedInstances };
}

function callLines(call: CallRecord): string[] {
  const prose = (text: string | undefined) => (text ? [plainText(text)] : []);
  return paragraphs(
    facts({
      Call: call.callId,
      Time: localTime(call.at),
      Tool: call.toolId,
      Instance: call.instance,
      "Failed at": call.failedInstances?.join(", "),
      Caller: `${call.principal} (${call.surface})`,
      Trace: call.traceId,
      Profile: call.profile,
      Outcome: call.kind === "refusal" ? `${call.outcome} (never sent)` : call.outcome,
      Took: took(call),
      Arguments: call.argumentNames?.length ? `${call.argumentNames.join(", ")} (values are not kept)` : undefined,
    }),
    prose(call.message),
    prose(call.hint),
    call.arguments ? ["Arguments, redacted:", jsonText(call.arguments)] : [],
  );
}

function listLines(calls: CallRecord[]): string[] {
  if (calls.length === 0) return ["No such calls are recorded."];
  const rows = table(calls, [
    { heading: "CALL", cell: ({ callId }) => callId },
    { heading: "TIME", cell: ({ at }) => localTime(at) },
    { heading: "TOOL", cell: ({ toolId = "" }) => toolId, colour: (text) => paint.bold(text) },
    {
      heading: "OUTCOME",
      cell: ({ outcome }) => outcome,
      colour: (text) => (text === "ok" ? paint.green : text === UNFINISHED ? paint.yellow : paint.red)(text),
    },
    { heading: "TOOK", cell: took, align: "right" },
    {
      heading: "CAUSE",
      cell: ({ message = "" }) => shorten(message.split("\n", 1).join(), CAUSE_LENGTH),
      elastic: true,
    },
  ]);
  const failed = calls.some(({ outcome }) => outcome !== "ok");
  return paragraphs(rows, failed ? ["For the whole cause and the next step, run toolcaddy activity CALL."] : []);
}

export function run(options: ActivityOptions, callId?: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const { server, tool: toolId, errors: errorsOnly, limit } = options;
    const filter = callId ? { callId: callId.trim(), limit: 1 } : { server, toolId, errorsOnly, limit };
    const calls = (await gateway.auditLog.recentCalls(caller, filter)).map(explained);
    if (!callId) return { json: () => ({ calls: calls.map(callDocument) }), lines: () => listLines(calls) };
    const [call] = calls;
    if (call) return { json: () => callDocument(call), lines: () => callLines(call) };
    throw new GatewayError("not_found", `No call "${callId}" is recorded.`, {
      hint: `Give the same --config and --data-dir as the gateway that made it. Calls are kept for ${gateway.config.audit.retention_days} days.`,
    });
  });
}
