/** Does what a sub-agent asks for, and words the outcome for it. */

import type { CallResult, FailedCall } from "../../calls/api.js";
import { errorText } from "../../calls/render.js";
import { splitContent, structuredText } from "../../calls/results/parts.js";
import { READ_RESULT, readResultArguments } from "../../calls/results/read-tool.js";
import { explainKnownError } from "../../domain/known-errors.js";
import { isWarning, noteKind, type ToolResult, textBlock } from "../../domain/result.js";
import { asGatewayError, type ErrorCode, GatewayError } from "../../lib/errors.js";
import { parseJson } from "../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { listNames, shorten } from "../../lib/text.js";
import type { ModelCall } from "../../models/chat/conversation.js";
import type { Run } from "./api.js";
import { serverNotes } from "./briefing.js";
import { FIND_TOOLS, findMore } from "./toolbox.js";

const NAME_LENGTH = 60;
const ARGUMENTS_LENGTH = 200;
const EXCERPT_LENGTH = 300;
const MAX_ATTACHMENTS = 4;

/** A sub-agent can't mend these, and after a person's refusal it must not look for another way. */
const FINAL: readonly ErrorCode[] = [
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

function argumentsOf({ name, input }: ModelCall): JsonObject | GatewayError {
  try {
    const args = input.trim() ? (parseJson(input) ?? {}) : {};
    if (isJsonObject(args)) return args;
  } catch {}
  const message = `The arguments for ${shorten(name, NAME_LENGTH)} are not a valid JSON object.`;
  return new GatewayError("request_invalid", message, { hint: "Write them again." });
}

/** A sub-agent reads text alone. The rest of a result is for its caller. */
function textOf(run: Run, result: ToolResult): string {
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

async function answerText(run: Run, { result, knownError, deprecation, unknownKeys }: CallResult): Promise<string> {
  const strays =
    unknownKeys.length > 0 &&
    `Note: its schema lacks these keys, so they may have had no effect: ${listNames(unknownKeys, EXCERPT_LENGTH)}.`;
  // The call has run, so a result that is too large even to keep must not pass for its failure.
  const text = await run.deps.fitResult(run.caller, result).then(
    (fitted) => textOf(run, fitted),
    (error: unknown) => errorText(asGatewayError(error)),
  );
  return [text, knownError && explainKnownError(knownError), deprecation?.message, strays].filter(Boolean).join("\n");
}

async function failureText(run: Run, error: GatewayError): Promise<string> {
  if (error.code === "wrong_wrapper")
    return "tool_denied: It has become riskier since this task began. Say so in your answer.";
  // A server's error can hold a whole web page.
  return textOf(run, await run.deps.fitResult(run.caller, { content: [textBlock(errorText(error))] }));
}

async function callTool(run: Run, call: ModelCall, args: JsonObject | GatewayError): Promise<ModelCallOutcome> {
  const { deps, caller, state } = run;
  const name = shorten(call.name, NAME_LENGTH);
  const note = (outcome: string, callId: string | undefined, text: string): ModelCallOutcome => {
    const excerpt = shorten(text.slice(0, 2 * EXCERPT_LENGTH), EXCERPT_LENGTH);
    state.calls.push({ name, arguments: shorten(call.input, ARGUMENTS_LENGTH), outcome, callId, excerpt });
    return { text, failed: outcome !== "ok" };
  };
  run.tell(`Calling ${name}`);
  try {
    if (args instanceof GatewayError) {
      // The flow records the refusal, and gives it an id.
      const [refused] = (await deps.callInOrder(caller, [args], run.options)) as [FailedCall];
      throw refused.error;
    }
    const answered = await deps.call(caller, {
      ...run.options,
      name: call.name,
      arguments: args,
      queryId: state.offered.find(({ id }) => id === call.name)?.queryId,
      onProgress: ({ message }) => run.tell(message ? `${name}: ${message}` : `Calling ${name}`),
    });
    return note(answered.result.isError ? "tool_error" : "ok", answered.callId, await answerText(run, answered));
  } catch (cause) {
    const error = asGatewayError(cause);
    const callId = error.details.call_id as string | undefined;
    if (!FINAL.includes(error.code)) return note(error.code, callId, await failureText(run, error));
    // Without its hint, which is for whoever makes the call themselves.
    note(error.code, callId, error.message);
    throw error;
  }
}

async function useOwnTool(run: Run, name: string, args: JsonObject): Promise<string> {
  const { deps, caller, state, options } = run;
  if (name === READ_RESULT.name) {
    return textOf(run, await deps.readResult(caller, readResultArguments(args), options.signal));
  }
  run.tell("Searching for tools");
  const found = await findMore(run, args);
  if (found.length === 0) return "No tool in this domain fits. Try other words, or say that it can't be done here.";
  const briefed = String(state.messages[0]?.content);
  const notes = serverNotes(deps.view(caller), found).filter((text) => !briefed.includes(text));
  return [`You can now call: ${found.map(({ id }) => id).join(", ")}.`, ...notes].join("\n\n");
}

export const isBuiltIn = ({ name }: ModelCall): boolean => name === FIND_TOOLS.name || name === READ_RESULT.name;

/** Rejects when the delegation must stop. Any other failure is the sub-agent's to mend. */
export async function runModelCall(run: Run, call: ModelCall): Promise<ModelCallOutcome> {
  const args = argumentsOf(call);
  if (!isBuiltIn(call)) return callTool(run, call, args);
  try {
    if (args instanceof GatewayError) throw args;
    return { text: await useOwnTool(run, call.name, args), failed: false };
  } catch (error) {
    return { text: errorText(asGatewayError(error)), failed: true };
  }
}
