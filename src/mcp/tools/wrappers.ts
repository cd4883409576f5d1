/** The three wrappers, through which a model calls the tools that it has found: one, a list in order, or a script. */
import { z } from "zod";
import type { DryRun } from "../../calls/api.js";
import { defineTool } from "../../calls/built-in-tool.js";
import { dryRunDocument, withNotices } from "../../calls/render.js";
import { type ToolResult, textBlock } from "../../domain/result.js";
import type { Wrapper } from "../../domain/safety-class.js";
import { renderScript } from "../../features/scripts/render.js";
import { stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { reportCalls, summariseCalls } from "./call-list.js";
import { ANNOTATIONS, offersWrappers, type ToolContext } from "./context.js";
import { readRequest, type WrapperRequest } from "./wrapper-request.js";

/** These are in every prompt, so the later ones refer to the first. */
const DESCRIPTIONS: Record<Wrapper, string> = {
  call_read_tool: "Call a found read-only tool, or several with calls.",
  call_tool: "Like call_read_tool, but may also write.",
  call_destructive_tool: "Like call_tool, but may also delete, run code or change access.",
};

/** Some clients never show the instructions, so this goes in a description. A preview teaches `result(handle)`. */
const ABOUT_SCRIPTS =
  " To filter, count, chain or copy data unread, send only script, an async JavaScript body: " +
  "await tools.NAME(args) gives its returns type, else parsed JSON or text. " +
  "Has csv(rows), csv.parse(text). Return the answer.";

/** With scripts, the list has no room for this, and a long run of calls goes in a script. */
const ABOUT_CALLS = " They run in order, and stop at the first failure.";

/** Listed with this schema, but not checked here: the call flow checks it, and so records a malformed call too. */
const listedAs = (schema: JsonObject) => z.unknown().optional().meta(schema);

// Some model stacks read an object with no declared keys as one that must be empty.
const ONE_CALL = { name: { type: "string" }, arguments: { type: "object", additionalProperties: true } };
const CALLS = z.looseObject({
  name: listedAs(ONE_CALL.name),
  arguments: listedAs(ONE_CALL.arguments),
  calls: listedAs({ type: "array", items: { type: "object", properties: ONE_CALL } }),
});
const CALLS_OR_SCRIPT = CALLS.extend({ script: listedAs({ type: "string" }) });

const wrapper = (name: Wrapper, withScripts: boolean) =>
  defineTool({
    name,
    description: DESCRIPTIONS[name] + (name !== "call_read_tool" ? "" : withScripts ? ABOUT_SCRIPTS : ABOUT_CALLS),
    arguments: withScripts ? CALLS_OR_SCRIPT : CALLS,
    annotations: ANNOTATIONS[name],
    isOffered: (context: ToolContext) =>
      context.gateway.config.scripts.enabled === withScripts && offersWrappers(context),
    reserved: true,
    run: (args, context) => runWrapper(args, { ...context, options: { wrapper: name, ...context.options } }),
  });

/** Each wrapper in two forms, of which `scripts.enabled` chooses one. */
export const WRAPPERS = (Object.keys(DESCRIPTIONS) as Wrapper[]).flatMap((name) => [
  wrapper(name, true),
  wrapper(name, false),
]);

async function runWrapper(given: JsonObject, context: ToolContext): Promise<ToolResult> {
  const { gateway, caller, options, callAlone = (request) => gateway.call(caller, request) } = context;
  let request: WrapperRequest;
  try {
    request = await readRequest(given, (name) => gateway.calls.findTool(caller, name, options));
  } catch (error) {
    throw gateway.calls.refuse(caller, error, options);
  }
  if ("script" in request) {
    return gateway.calls.page(caller, renderScript(await gateway.scripts.run(caller, request, options)), options);
  }
  if (request.dryRun) {
    const planned = await gateway.calls.dryRun(caller, "call" in request ? [request.call] : request.calls, options);
    return gateway.calls.page(caller, dryRunResult(planned), options);
  }
  if ("call" in request) return withNotices(await callAlone(Object.assign(request.call, options)));

  const outcomes = await gateway.calls.callInOrder(caller, request.calls, options);
  const noted = outcomes.map((call) => ("result" in call ? { ...call, result: withNotices(call) } : call));
  const report = await reportCalls(noted, options.reader === "script");
  return gateway.calls.page(caller, report, { ...options, summary: summariseCalls(outcomes) });
}

function dryRunResult(calls: DryRun[]): ToolResult {
  const note = "Nothing was sent. To run it, leave out dry_run. A tool's own dry_run goes in arguments.";
  return { content: [textBlock(stringifyJson({ dry_run: true, note, calls: calls.map(dryRunDocument) }))] };
}
