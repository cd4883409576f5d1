/** The type of `gateway.registry`. */
import type { Caller } from "../../../domain/caller.js";
import type { ToolMetadata } from "../../../domain/metadata.js";
import type { Tool, ToolDefinition } from "../../../domain/tool.js";
import type { RegistryWrite } from "../../../store/registry/write.js";
import type { ToolDocument } from "./document.js";
import type { Facets, ToolFilter } from "./filter.js";

export interface Precondition {
  /** An `If-Match` header, or a version's number. A write rejects with `precondition_failed` if the tool has moved on. */
  ifMatch?: string;
}

export interface CreateOptions extends Pick<RegistryWrite, "alongside"> {
  replace?: boolean;
}

export interface WrittenTool {
  /** As this node now offers it. */
  tool: Tool;
  version: number;
  outcome: "created" | "updated" | "unchanged";
}

export interface ToolVersion {
  /** Counts from 1, for each tool. */
  version: number;
  at: number;
  /** The principal who made it. Absent when the tool's source did. */
  author?: string;
  fingerprint: string;
  definition: ToolDefinition;
  metadata: ToolMetadata;
  /** The two together. */
  document: ToolDocument;
}

/**
 * Tools that are registered, and overrides on those that are synced. Every write is whole or not at all, and searchable
 * on this node when it resolves. A refusal that is about one of several tools has its place in `details.index`.
 */
export interface ToolRegistry {
  /** What the caller may use, and whatever its status, what they manage. */
  list(caller: Caller, filter?: ToolFilter): Tool[];
  /** What the caller may use, and whatever its status, what they manage. On a cold start it waits for synced tools. */
  tools(caller: Caller, filter?: ToolFilter): Promise<Tool[]>;
  /** For each filter, its `most` commonest values among those tools. */
  facets(caller: Caller, filter: ToolFilter, most: number): Facets;
  /** By id or alias. On a cold start it waits for the tool. Rejects with `tool_unknown`. */
  tool(caller: Caller, id: string): Promise<Tool>;
  /** The same, as the catalog stands now. */
  get(caller: Caller, id: string): Tool | undefined;
  /** Whether the caller may change the tool. */
  manages(caller: Caller, tool: Tool): boolean;
  /** The number of the version that this node offers. */
  currentVersion(tool: Tool): number;
  originOf(tool: Tool): "registered" | "synced";

  /** Takes documents as they came, and checks them. A tool that exists is a `conflict`, unless deleted or `replace` is set. */
  create(caller: Caller, tools: readonly unknown[], options?: CreateOptions): Promise<WrittenTool[]>;
  /** A document with `name` and `inputSchema` replaces the tool's. Any other changes the fields it has; null clears one. */
  update(caller: Caller, id: string, document: unknown, options?: Precondition): Promise<WrittenTool>;
  /** Sets `active` to false. */
  remove(caller: Caller, id: string, options?: Precondition): Promise<WrittenTool>;
  /** By tool id. An edit may be run again if another write comes between. */
  editMetadata(
    caller: Caller,
    edits: ReadonlyMap<string, (stored: ToolMetadata) => ToolMetadata>,
  ): Promise<WrittenTool[]>;

  /** Of the tools that the caller manages: by default the registered ones, whatever their status. */
  export(caller: Caller, filter?: ToolFilter): Promise<ToolDocument[]>;
  /** Oldest first. Only an admin gets those from before the server's present registration. */
  versions(caller: Caller, id: string): Promise<ToolVersion[]>;
  /** Makes a new version with an earlier one's content. On a synced tool, that is its overrides alone. */
  rollback(caller: Caller, id: string, version: number, options?: Precondition): Promise<WrittenTool>;
}
