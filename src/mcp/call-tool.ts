/** Answers `tools/call`: with a built-in tool, or with any server's tool by its id or alias, listed or not. */
import type { CallOptions } from "../calls/api.js";
import { runTool } from "../calls/built-in-tool.js";
import { errorResult, withNotices } from "../calls/render.js";
import type { Caller } from "../domain/caller.js";
import type { Gateway } from "../gateway.js";
import { asGatewayError } from "../lib/errors.js";
import type { ToolCall, ToolReply } from "./methods.js";
import { listedOutputSchema } from "./notes.js";
import { isDiscoveryMode } from "./tools/context.js";
import { findBuiltIn } from "./tools/index.js";

export async function callTool(
  gateway: Gateway,
  caller: Caller,
  { name, args }: ToolCall,
  given: CallOptions,
): Promise<ToolReply> {
  const hasReadResult = isDiscoveryMode({ gateway, caller, options: given });
  const options: CallOptions = { ...given, reader: given.reader ?? (hasReadResult ? "model" : undefined) };
  const context = { gateway, caller, options };
  try {
    const builtIn = findBuiltIn(context, name);
    if (builtIn) return { result: await runTool(builtIn, args, context) };
    const answered = await gateway.call(caller, { ...options, name, arguments: args });
    const outputSchema = hasReadResult ? undefined : listedOutputSchema(answered.tool);
    return { result: withNotices(answered), outputSchema };
  } catch (cause) {
    const error = asGatewayError(cause);
    const result = errorResult(error);
    // A server's own error can hold a whole web page.
    return { error, result: error.details.upstream_error ? await gateway.calls.page(caller, result, options) : result };
  }
}
