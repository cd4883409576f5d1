/** The reply to a wrapper's list of calls. */
import type { CallOutcome, FailedCall } from "../../calls/api.js";
import { errorMeta, errorText } from "../../calls/render.js";
import { structuredTextInSlices } from "../../calls/results/parts.js";
import { explainKnownError } from "../../domain/known-errors.js";
import { resultBlocks, type ToolResult, textBlock } from "../../domain/result.js";
import type { JsonObject } from "../../lib/json/values.js";
import { shorten } from "../../lib/text.js";
import { withBlockMeta, withNotesInMeta } from "../notes.js";

const statusOf = (call: CallOutcome) => ("result" in call ? call.outcome : (call.error?.code ?? "not_run"));

const nameOf = (outcome: CallOutcome) =>
  "tool" in outcome ? outcome.tool.id : outcome.name && shorten(outcome.name, 60);

export function summariseCalls(outcomes: CallOutcome[]): string {
  const statuses = outcomes.map(statusOf);
  const failed = statuses.flatMap((status, at) => (status === "ok" || status === "not_run" ? [] : at + 1));
  const done = statuses.filter((status) => status === "ok").length;
  const count = `${done} of ${outcomes.length} calls succeeded.`;
  if (failed.length === 0) return count;
  const others = statuses.includes("not_run") ? `, and the ${done > 0 ? "later ones" : "others"} were not run` : "";
  return `${count} ${failed.length === 1 ? "Call" : "Calls"} ${failed.join(", ")} failed${others}.`;
}

/** For a client that reads results in code: a call's own blocks, each marked with the call's position in the list. */
function markedBlocks(result: ToolResult, index: number, structured: string | undefined): JsonObject[] {
  const { structuredContent } = result;
  const blocks = resultBlocks(withNotesInMeta(result));
  if (blocks.length === 0) blocks.push(textBlock(structured ?? ""));
  return blocks.map((block, at) =>
    withBlockMeta(block, { "toolcaddy/call": { index, ...(at === 0 && structured && { structuredContent }) } }),
  );
}

/** A heading for each call, followed by its own blocks as they came. Code gets no words of ours unless a call failed. */
export async function reportCalls(outcomes: CallOutcome[], forCode: boolean): Promise<ToolResult> {
  const structuredTexts = await Promise.all(
    outcomes.map((outcome) => ("result" in outcome ? structuredTextInSlices(outcome.result) : undefined)),
  );
  const schemasShown = new Set<unknown>();
  const blocks = outcomes.flatMap<JsonObject>((outcome, at) => {
    const heading = `Call ${at + 1}, ${nameOf(outcome) ?? "unreadable"}:`;
    if ("result" in outcome) {
      const { result, callId, knownError, deprecation } = outcome;
      const structured = structuredTexts[at];
      if (forCode) return markedBlocks(result, at, structured);
      const status = `${heading} ${outcome.outcome !== "ok" ? `failed (call id: ${callId})` : "ok"}`;
      return [
        textBlock(
          [status, knownError && explainKnownError(knownError), deprecation?.message].filter(Boolean).join("\n"),
        ),
        ...resultBlocks(result),
        ...(structured === undefined ? [] : [textBlock(structured)]),
      ];
    }
    if (!outcome.error) return textBlock(`${heading} not run`);
    const schema = outcome.error.details.input_schema;
    const text = errorText(outcome.error, { withSchema: !schemasShown.has(schema) });
    schemasShown.add(schema);
    return textBlock(`${heading} ${text}`);
  });

  const error = outcomes.find((outcome): outcome is FailedCall => "error" in outcome)?.error;
  const calls = outcomes.map((outcome) => ({
    name: nameOf(outcome),
    outcome: statusOf(outcome),
    call_id: outcome.callId,
    _meta: "result" in outcome ? outcome.result._meta : undefined,
  }));
  const isError = calls.some(({ outcome }) => outcome !== "ok");
  return {
    content: forCode && !isError ? blocks : [textBlock(summariseCalls(outcomes)), ...blocks],
    ...(isError && { isError }),
    _meta: { "toolcaddy/calls": calls, ...(error && errorMeta(error)) },
  };
}

/** The three wrappers, through which a model calls the tools that it has found: one at a time, or a list in order. */
