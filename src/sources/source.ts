import type { Caller } from "../domain/caller.js";
import type { Offer, ProtocolEra } from "../domain/listing.js";
import type { Peer } from "../domain/peer.js";
import type { CallProgress, ToolResult } from "../domain/result.js";
import type { Tool } from "../domain/tool.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Load } from "./guards/call-queue.js";
import type { Wishes } from "./pool/constraints.js";

export interface InvokeOptions {
  signal?: AbortSignal;
  onProgress?(progress: CallProgress): void;
  /** The caller's `_meta`, to pass on. On every surface, it carries the trace context. */
  meta?: JsonObject;
  /** Absent when the caller is no MCP client. */
  peer?: Peer;
  /** Answers that a modern client sent before it was asked. */
  inputResponses?: JsonObject;
  wishes?: Wishes;
  /** Hears the id of each instance that is tried. */
  onInstance?(id: string): void;
  /** For a pool: the tool's other definitions that may serve the call. */
  alternatives?: readonly Tool[];
  /** For a pool: hears the definition under which each attempt is made. */
  onDefinition?(tool: Tool): void;
  /** Hears of each resource that the result links to or embeds. */
  onLink?(server: string, uri: string): void;
}

/** The way by which a caller reaches a source: everyone's, or their own. It outlives any one connection. */
export interface Channel {
  readonly connected: boolean;
  /** The source has been listed over the present connection. */
  readonly listed: boolean;
  /** True while that listing is known to hold: no change was announced since. */
  readonly listingHolds: boolean;
  /** When it was last listed, for a channel that is listed apart from the others. */
  readonly listedAt?: number;
  /** Throws while calls are refused, with the cause and when they will be taken again. */
  check(): void;
  list(knownEra?: ProtocolEra): Promise<Offer>;
}

export interface Contact {
  /** False when there is no address to try. */
  reached: boolean;
  /** What in the answer may or may not be a fault. */
  doubt?: string;
}

/** Where tools come from and run. It connects when it is used. */
export interface Source {
  /** Identifies what answers at the far end. Listings are stored under it. */
  readonly endpointKey: string;
  readonly connected: boolean;
  /** The calls that this process has there now. */
  readonly load: Load;
  /** When to connect with no call asking, after a crash or a failed start. */
  readonly restartAt: number | undefined;
  /** For a pool: its instances have changed, or have listed something, since it was last listed. */
  readonly wantsListing?: boolean;
  /** For a pool: takes up a change that was made in place to its server's entry. */
  reconcile?(): void;
  /** With no caller, the channel that is best to list over. */
  channel(caller?: Caller): Channel;
  /** For a source whose listing need not touch the server: makes contact, and runs no tool. Rejects if that fails. */
  reach?(caller: Caller, tools: readonly Tool[]): Promise<Contact>;
  invoke(caller: Caller, tool: Tool, args: JsonObject, options: InvokeOptions): Promise<ToolResult>;
  /** `prompts/get`, `resources/read` or `completion/complete`. None of them changes anything. */
  request(caller: Caller, method: string, params: JsonObject, options: InvokeOptions): Promise<JsonObject>;
  /** Resolves to the function that ends the subscription. */
  subscribe(caller: Caller, uri: string, onUpdate: (uri: string) => void): Promise<() => void>;
  /** Ends the connection that this caller has to itself, if any. */
  release(caller: Caller): Promise<void>;
  /** Ends its connections and forgets its failures. It can still be used. */
  reset(): Promise<void>;
  /** Calls under way get `graceMs` to finish, or by default a short time. Closing again can cut that short. */
  close(graceMs?: number): Promise<void>;
}

/** What a source reports of its own accord. */
export interface SourceListener {
  offerChanged(): void;
  /** What a process prints beside its messages, secrets included, and a line for each start and exit. */
  output(text: string): void;
  /** Undefined when it is reached; otherwise why it is not. Only transport events count. */
  healthChanged(problem: string | undefined): void;
}
