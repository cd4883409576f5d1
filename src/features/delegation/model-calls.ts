/** Does what a sub-agent asks for, and words the outcome for it. */

import type { CallResult } from "../../calls/api.js";
import { runTool } from "../../calls/built-in-tool.js";
import { errorText } from "../../calls/render.js";
import { splitContent, structuredText } from "../../calls/results/parts.js";
import { explainKnownError } from "../../domain/known-errors.js";
import { isWarning, noteKind, type ToolResult, textBlock } from "../../domain/result.js";
import { asGatewayError, type ErrorCode, type GatewayError } from "../../lib/errors.js";
import { decodeJsonText } from "../../lib/json/exact.js";
import { asObject } from "../../lib/json/values.js";
import { shorten } from "../../lib/text.js";
import type { ModelCall } from "../../models/chat/conversation.js";
import type { Run } from "./api.js";
import { SUB_AGENT_TOOLS } from "./toolbox.js";

const NAME_LENGTH = 60;
const ARGUMENTS_LENGTH = 200;
const EXCERPT_LENGTH = 300;
const MAX_ATTACHMENTS = 4;

/** A sub-agent can't correct these, and after a person's refusal it must not look for another way. */
const FATAL_CODES: readonly ErrorCode[] = [
  "approval_required",
  "approval_declined",
  "login_required",
  "rate_limited",
  "quota_exceeded",
  "store_unavailable",
  "cancelled",
];

interface ModelCallOutcome {
  text: string;
  failed: boolean;
}

/** A sub-agent reads text alone. The rest of a result is for its caller. */
function toText(run: Run, result: ToolResult): string {
  const { texts, others } = splitContent(result);
  const notes = others.map((block) => {
    if (isWarning(block)) {
      run.warnings.set(block.text, block);
      return String(block.text);
    }
    if (noteKind(block)) return String(block.text);
    run.attachments = [...run.attachments, block].slice(-MAX_ATTACHMENTS);
    const label = [block.type, block.mimeType, block.name, block.uri].filter(Boolean).join(" ");
    return `[${shorten(label, EXCERPT_LENGTH)}: not shown to you. The last ${MAX_ATTACHMENTS} such go with your answer]`;
  });
  return [...texts, structuredText(result), ...new Set(notes)].filter(Boolean).join("\n") || "(no content)";
}

function answerText(run: Run, { result, knownError, deprecation }: CallResult): string {
  const notes = [knownError && explainKnownError(knownError), deprecation?.message];
  return [toText(run, result), ...notes].filter(Boolean).join("\n");
}

async function failureText(run: Run, error: GatewayError): Promise<string> {
  if (error.code === "wrong_wrapper")
    return "tool_denied: It has become riskier since this task began. Say so in your answer.";
  // A server's error can hold a whole web page.
  return toText(run, await run.gateway.calls.page(run.caller, { content: [textBlock(errorText(error))] }, run.options));
}

async function callTool(run: Run, call: ModelCall): Promise<ModelCallOutcome> {
  const { gateway, caller, state } = run;
  const name = shorten(call.name, NAME_LENGTH);
  const note = (outcome: string, callId: string | undefined, text: string): ModelCallOutcome => {
    const excerpt = shorten(text.slice(0, 2 * EXCERPT_LENGTH), EXCERPT_LENGTH);
    state.calls.push({ name, arguments: shorten(call.input, ARGUMENTS_LENGTH), outcome, callId, excerpt });
    return { text, failed: outcome !== "ok" };
  };
  run.reportProgress(`Calling ${name}`);
  try {
    const answered = await gateway.calls.call(caller, {
      ...run.options,
      name: call.name,
      arguments: call.input.trim(),
      queryId: state.offered.find(({ id }) => id === call.name)?.queryId,
      onProgress: ({ message }) => run.reportProgress(message ? `${name}: ${message}` : `Calling ${name}`),
    });
    return note(answered.outcome, answered.callId, answerText(run, answered));
  } catch (cause) {
    const error = asGatewayError(cause);
    const callId = error.details.call_id as string | undefined;
    if (!FATAL_CODES.includes(error.code)) return note(error.code, callId, await failureText(run, error));
    // The hint is left out, since it is for whoever makes the call themselves.
    note(error.code, callId, error.message);
    throw error;
  }
}

export const findBuiltIn = ({ name }: ModelCall) => SUB_AGENT_TOOLS.find((tool) => tool.name === name);

/** Rejects when the delegation must stop. The sub-agent is told of any other failure, and may correct it. */
export async function runModelCall(run: Run, call: ModelCall): Promise<ModelCallOutcome> {
  const builtIn = findBuiltIn(call);
  if (!builtIn) return callTool(run, call);
  try {
    return {
      text: toText(run, await runTool(builtIn, asObject(decodeJsonText(call.input.trim())), run)),
      failed: false,
    };
  } catch (error) {
    return { text: errorText(asGatewayError(error)), failed: true };
  }
}
