/** What the built-in MCP tools share. */
import type { CallOptions } from "../../calls/api.js";
import type { Caller } from "../../domain/caller.js";
import type { Wrapper } from "../../domain/safety-class.js";
import type { Gateway } from "../../gateway.js";
import type { JsonObject } from "../../lib/json/values.js";
import { listNames } from "../../lib/text.js";

/** The request for which a built-in tool is listed or run. */
export interface ToolContext {
  gateway: Gateway;
  caller: Caller;
  options: CallOptions;
}

/** Claude Code cuts a description at 2 KB. */
const DOMAIN_NAMES_BYTES = 1500;

/** The annotations of a tool that can run whatever this wrapper carries. */
export const ANNOTATIONS: Record<Wrapper, JsonObject> = {
  call_read_tool: { readOnlyHint: true },
  call_tool: { destructiveHint: false },
  call_destructive_tool: { destructiveHint: true },
};

export const isDiscoveryMode = ({ gateway }: ToolContext) => gateway.config.toolExposureMode === "direct_discovery";

/** The caller's domains, for a tool's description. */
export function domainNames({ gateway, caller }: ToolContext): string {
  const names = gateway.catalog.view(caller).domains.map(({ name }) => name);
  return listNames(names, DOMAIN_NAMES_BYTES);
}
