import type { Caller } from "../../domain/caller.js";
import type { Offer } from "../../domain/listing.js";
import type { ToolResult } from "../../domain/result.js";
import type { Tool } from "../../domain/tool.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { Contact, InvokeOptions } from "../source.js";

export interface DriverCall extends Pick<InvokeOptions, "onProgress" | "meta"> {
  caller: Caller;
  tool: Tool;
  args: JsonObject;
  /** Fires when the caller cancels, the time is up, or the source closes. */
  signal: AbortSignal;
  /** When the time will be up, for a protocol that tells the server. */
  timeoutMs: number;
}

export interface DriverVisit extends Pick<DriverCall, "caller" | "signal" | "timeoutMs"> {
  tools: readonly Tool[];
}

/** What is particular to a protocol that offers only tools. `ServiceSource` adds queueing, deadlines and retries. */
export interface Driver {
  /** Identifies what is listed. Listings are stored under it. */
  readonly key: string;
  list(signal: AbortSignal): Promise<Pick<Offer, "tools"> & Partial<Offer>>;
  /**
   * An answer that says no is a result with `isError`. A failure of the transport is a `Fault`, which has
   * `may_have_run: false` in its details only if the request is known not to have left.
   */
  invoke(call: DriverCall): Promise<ToolResult>;
  /** Makes contact, after a listing, and runs no tool. */
  reach?(visit: DriverVisit): Promise<Contact>;
  close?(): Promise<void> | void;
}
