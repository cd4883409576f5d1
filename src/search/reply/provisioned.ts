import type { Caller } from "../../domain/caller.js";
import type { ShapedTool, ToolShape } from "../../domain/tool-shapes.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { Criteria } from "../criteria.js";

export interface ProvisionRequest extends Criteria {
  toolIds?: readonly string[];
  maxTools?: number;
  contextTokens?: number;
  format?: ToolShape;
}

export interface Provisioned {
  tools: { name: string; description: string; inputSchema: JsonObject; tokenCount: number }[];
  /** The same tools in the format asked for, which is what their tokens are counted in. */
  definitions: ShapedTool[ToolShape][];
  totalTokens: number;
  /** True when a limit left out a tool that would otherwise have been given. */
  gatingApplied: boolean;
  omitted: { toolId: string; reason: "max_tools" | "token_budget" | "unknown" | "sunset"; message: string }[];
  /** Set when a search chose the tools. */
  queryId?: string;
}

export type Provision = (caller: Caller, request: ProvisionRequest) => Promise<Provisioned>;
