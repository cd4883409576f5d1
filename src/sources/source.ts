import type { ServerConfig } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { InvokeOptions } from "../domain/invocation.js";
import type { ProtocolEra, RawListing } from "../domain/listing.js";
import type { ToolResult } from "../domain/result.js";
import type { Tool } from "../domain/tool.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Load } from "./guards/call-queue.js";

/** The way by which a caller reaches a source: everyone's, or their own. It outlives any one connection. */
export interface ListingHandle {
  readonly connected: boolean;
  /** The source has been listed over the present connection. */
  readonly listed: boolean;
  /** True while that listing is known to hold: no change was announced since. */
  readonly isCurrent: boolean;
  /** When it was last listed, for a channel that is listed apart from the others. */
  readonly listedAt?: number;
  /** Throws while calls are refused, with the cause and when they will be taken again. */
  assertAvailable(): void;
  list(knownEra?: ProtocolEra): Promise<RawListing>;
}

export interface PingResult {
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
  /** Replaces the server's entry with one that has the same endpoint or, for a pool, other instances. */
  update(server: ServerConfig): void;
  /** For a pool: takes up a change that was made in place to its server's entry. */
  reconcile?(): void;
  /** With no caller, the channel that is best to list over. */
  listingHandle(caller?: Caller): ListingHandle;
  /** For a source whose listing need not touch the server: makes contact, and runs no tool. Rejects if that fails. */
  ping?(caller: Caller, tools: readonly Tool[]): Promise<PingResult>;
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

/** Servers at one endpoint share a listing, but a registrar must not get to write another's by naming its address. */
export const listingKey = ({ origin, name }: Pick<ServerConfig, "origin" | "name">, endpointKey: string): string =>
  origin === "api" ? fingerprintJson([origin, name, endpointKey]) : endpointKey;
