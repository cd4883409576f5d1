/** What a source is given for one call, beside the tool and its arguments. */
import type { JsonObject } from "../lib/json/values.js";
import type { Caller } from "./caller.js";
import type { ListedTool } from "./listing.js";
import type { ToolMetadata } from "./metadata.js";
import type { Peer } from "./peer.js";
import type { CallProgress, ToolResult } from "./result.js";
import type { RoutingConstraints } from "./routing.js";
import type { Tool } from "./tool.js";

export interface InvokeOptions {
  signal?: AbortSignal;
  onProgress?(progress: CallProgress): void;
  /** The caller's `_meta`, to pass on. On every surface, it carries the trace context. */
  meta?: JsonObject;
  /** Absent when the caller is no MCP client. */
  peer?: Peer;
  /** Answers that a modern client sent before it was asked. */
  inputResponses?: JsonObject;
  routing?: RoutingConstraints;
  /** Called with the id of each instance that is tried. */
  onInstance?(id: string): void;
  /** For a pool: the tool's other definitions that may serve the call. */
  alternatives?: readonly Tool[];
  /** For a pool: called with the definition under which each attempt is made. */
  onDefinition?(tool: Tool): void;
  /** Called for each resource that the result links to or embeds. */
  onLink?(server: string, uri: string): void;
}

export interface DriverCall extends Pick<InvokeOptions, "onProgress" | "meta"> {
  caller: Caller;
  tool: Tool;
  args: JsonObject;
  /** Fires when the caller cancels, the time is up, or the source closes. */
  signal: AbortSignal;
  /** When the time will be up, for a protocol that tells the server. */
  timeoutMs: number;
}

export interface ToolFunction extends ListedTool {
  metadata: ToolMetadata;
  run: (call: DriverCall) => Promise<ToolResult>;
}

/** Functions in this process, by their own names. */
export interface FunctionEndpoint {
  kind: "function";
  functions: ReadonlyMap<string, ToolFunction>;
}
