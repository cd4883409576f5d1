import { type ShapedTool, TOOL_SHAPES, type ToolShape } from "../domain/tool-shapes.js";
import { GatewayError } from "../lib/errors.js";
import { withRoundedNumbers } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Provisioned, ProvisionRequest } from "../search/provision.js";
import { requireCount, type Session } from "./session.js";

/** Every shown schema is one, and the MCP and Anthropic SDKs' types insist on it. */
type ObjectSchema = JsonObject & { type: "object" };

interface Definitions extends ShapedTool {
  mcp: ShapedTool["mcp"] & { inputSchema: ObjectSchema };
  anthropic: ShapedTool["anthropic"] & { input_schema: ObjectSchema };
}

export interface ProvisionOptions<Format extends ToolShape = ToolShape> extends ProvisionRequest {
  /** The shape of `definitions`. `openai` is the Chat Completions API, and the default is `mcp`. */
  format?: Format;
}

export interface ProvisionResult<Format extends ToolShape = ToolShape> extends Omit<Provisioned, "definitions"> {
  /** The same tools, in the same order, ready to send as a request's `tools`. */
  definitions: Definitions[Format][];
}

/** @internal */
export async function provision<Format extends ToolShape>(
  { core, caller }: Session,
  request: ProvisionOptions<Format> = {},
): Promise<ProvisionResult<Format>> {
  const { format } = request;
  if (format !== undefined && !TOOL_SHAPES.includes(format)) {
    const known = TOOL_SHAPES.join(", ");
    throw new GatewayError("request_invalid", `format must be one of ${known}, not ${JSON.stringify(format)}.`);
  }
  requireCount("maxTools", request.maxTools);
  requireCount("contextTokens", request.contextTokens);
  return withRoundedNumbers(await core.search.provision(caller, request)) as ProvisionResult<Format>;
}
