import { withoutClientKeys } from "../calls/arguments/coerce.js";
import { withNotices } from "../calls/render.js";
import { readResultArguments } from "../calls/results/read-tool.js";
import type { Caller } from "../domain/caller.js";
import type { ToolResult } from "../domain/result.js";
import { textBlock } from "../domain/result.js";
import { WRAPPER_CLASSES, type Wrapper } from "../domain/safety-class.js";
import type { Gateway } from "../gateway.js";
import type { JsonObject } from "../lib/json/values.js";
import { withoutApproval } from "../policy/confirmation/question.js";
import { type ClientOptions, listedOutputSchema } from "./notes.js";
import { callDelegate } from "./tools/delegate.js";
import { findTools } from "./tools/find-tools.js";
import { REPORT_PROBLEM, reportProblem } from "./tools/report-problem.js";
import { callWrapper } from "./tools/wrappers.js";

const isWrapper = (name: string): name is Wrapper => Object.hasOwn(WRAPPER_CLASSES, name);

/** Answers `tools/call`: one of the gateway's own tools, or any tool by its id, listed or not. */
export async function callTool(
  gateway: Gateway,
  caller: Caller,
  { name, args: sent }: { name: string; args: JsonObject },
  given: ClientOptions,
): Promise<{ result: ToolResult; listedOutputSchema?: JsonObject }> {
  const options = given.inputResponses ? { ...given, inputResponses: withoutApproval(given.inputResponses) } : given;
  const args = withoutClientKeys(sent);
  if (gateway.config.reportProblem && name === REPORT_PROBLEM.name) {
    return { result: await reportProblem(gateway, caller, args, options) };
  }
  const discovery = gateway.config.toolExposureMode === "direct_discovery";
  if (discovery && name === "find_tools") {
    // Some of its answers come straight from the catalog, with no search.
    gateway.health.requireCurrent();
    return { result: { content: [textBlock(await findTools(gateway, caller, args, options.signal))] } };
  }
  if (discovery && name === "read_result") {
    return { result: await gateway.calls.readResult(caller, readResultArguments(args), options.signal) };
  }
  if (discovery && isWrapper(name)) {
    return { result: await callWrapper(gateway, caller, args, { ...options, wrapper: name }) };
  }
  const delegated =
    gateway.config.toolExposureMode === "delegate" && (await callDelegate(gateway, caller, name, args, options));
  if (delegated) return { result: delegated };
  const answered = await gateway.call(caller, { ...options, name, arguments: sent });
  const result = withNotices(answered);
  return discovery
    ? { result: options.readsInCode ? result : await gateway.calls.fitResult(caller, result) }
    : { result, listedOutputSchema: listedOutputSchema(answered.tool) };
}
