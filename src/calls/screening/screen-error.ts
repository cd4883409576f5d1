import type { UsageEvent } from "../../domain/event.js";
import { isWarning } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import type { Screen } from "./screen.js";

/** An error quotes its server, and reaches the model as a result would. Gives the error to throw in its place. */
export async function screenError(screen: Screen, tool: Tool, error: unknown, call: UsageEvent): Promise<unknown> {
  if (!(error instanceof GatewayError) || error.code !== "upstream_failed") return error;
  const { code, message, hint, details } = error;
  const said = { content: [{ type: "text", text: message }], structuredContent: details.upstream_error };
  const warning = (await screen(tool, said, call)).content?.find(isWarning)?.text;
  return warning ? new GatewayError(code, message, { hint: `${hint ?? ""} ${warning}`.trim(), details }) : error;
}
