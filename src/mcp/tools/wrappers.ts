import type { CallOptions, CallOutcome, CallResult, DryRun, FailedCall } from "../../calls/api.js";
import { dryRunDocument, errorMeta, errorText, withNotices } from "../../calls/render.js";
import { structuredText } from "../../calls/results/parts.js";
import type { Caller } from "../../domain/caller.js";
import { explainKnownError } from "../../domain/known-errors.js";
import { noteBlock, resultBlocks, type ToolResult, textBlock } from "../../domain/result.js";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { listNames, shorten } from "../../lib/text.js";
import { type ClientOptions, withBlockMeta, withNotesInMeta } from "../notes.js";
import { readWrapperArguments } from "./wrapper-arguments.js";

function resultOf(answered: CallResult): ToolResult {
  const { tool, unknownKeys } = answered;
  const result = withNotices(answered);
  if (unknownKeys.length === 0) return result;
  const keys = listNames(
    unknownKeys.map((key) => JSON.stringify(key)),
    300,
  );
  const note = `Note: the schema of ${tool.id} lacks these keys, so they may have had no effect: ${keys}.`;
  return { ...result, content: [...resultBlocks(result), noteBlock(note, "arguments")] };
}

function statusOf(outcome: CallOutcome): string {
  if ("result" in outcome) return outcome.result.isError ? "tool_error" : "ok";
  return outcome.error?.code ?? "not_run";
}

const nameOf = (outcome: CallOutcome) =>
  "tool" in outcome ? outcome.tool.id : outcome.name && shorten(outcome.name, 60);

function summarise(outcomes: CallOutcome[]): string {
  const statuses = outcomes.map(statusOf);
  const failed = statuses.flatMap((status, at) => (status === "ok" || status === "not_run" ? [] : at + 1));
  const done = statuses.filter((status) => status === "ok").length;
  const count = `${done} of ${outcomes.length} calls succeeded.`;
  if (failed.length === 0) return count;
  const others = statuses.includes("not_run") ? `, and the ${done > 0 ? "later ones" : "others"} were not run` : "";
  return `${count} ${failed.length === 1 ? "Call" : "Calls"} ${failed.join(", ")} failed${others}.`;
}

/** For a script: a call's own blocks, each marked with the call's position in the list. */
function markedBlocks(result: ToolResult, index: number): JsonObject[] {
  const { structuredContent } = result;
  const structured = structuredText(result);
  const blocks = resultBlocks(withNotesInMeta(result));
  if (blocks.length === 0) blocks.push(textBlock(structured ?? ""));
  return blocks.map((block, at) =>
    withBlockMeta(block, { "toolcaddy/call": { index, ...(at === 0 && structured && { structuredContent }) } }),
  );
}

/** A heading for each call, followed by its own blocks as they came. A script gets no words of ours unless a call failed. */
function reportOf(outcomes: CallOutcome[], readsInCode = false): ToolResult {
  const schemasShown = new Set<unknown>();
  const blocks = outcomes.flatMap<JsonObject>((outcome, at) => {
    const heading = `Call ${at + 1}, ${nameOf(outcome) ?? "unreadable"}:`;
    if ("result" in outcome) {
      const { result, callId, knownError, deprecation } = outcome;
      if (readsInCode) return markedBlocks(result, at);
      const status = `${heading} ${result.isError ? `failed (call id: ${callId})` : "ok"}`;
      const structured = structuredText(result);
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
    content: readsInCode && !isError ? blocks : [textBlock(summarise(outcomes)), ...blocks],
    ...(isError && { isError }),
    _meta: { "toolcaddy/calls": calls, ...(error && errorMeta(error)) },
  };
}

function dryRunResult(calls: DryRun[]): ToolResult {
  const note = "Nothing was sent. To run it, leave out dry_run. A tool's own dry_run goes in arguments.";
  return { content: [textBlock(stringifyJson({ dry_run: true, note, calls: calls.map(dryRunDocument) }))] };
}

/** Answers one of the three call wrappers. */
export async function callWrapper(
  gateway: Gateway,
  caller: Caller,
  args: JsonObject,
  options: CallOptions & ClientOptions,
): Promise<ToolResult> {
  const { asked, dryRun } = readWrapperArguments(args);
  const paged = async (result: ToolResult, summary?: string) =>
    options.readsInCode ? result : gateway.calls.fitResult(caller, result, summary);
  if (dryRun) return paged(dryRunResult(await gateway.calls.dryRun(caller, [asked].flat(), options)));
  if (Array.isArray(asked)) {
    const outcomes = await gateway.calls.callInOrder(caller, asked, options);
    // Each on its own first, so that one large result hides no other.
    const pageOne = async (outcome: CallOutcome) =>
      "result" in outcome ? { ...outcome, result: await paged(resultOf(outcome)) } : outcome;
    const fitted = await Promise.all(outcomes.map(pageOne));
    return paged(reportOf(fitted, options.readsInCode), summarise(outcomes));
  }
  if (asked instanceof GatewayError) {
    // The flow records the refusal, and gives it an id.
    const [refused] = (await gateway.calls.callInOrder(caller, [asked], options)) as [FailedCall];
    throw refused.error;
  }
  return paged(resultOf(await gateway.call(caller, { ...options, ...asked })));
}
