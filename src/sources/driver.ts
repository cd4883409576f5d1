/** `Driver` is the small interface that a new protocol implements. `DriverSource` makes a full `Source` of one. */
import type { Keyring } from "../access/credentials/keyring.js";
import type { ServerConfig } from "../config/config.js";
import type { Caller } from "../domain/caller.js";
import type { DriverCall, InvokeOptions } from "../domain/invocation.js";
import { ONLY_TOOLS, type RawListing } from "../domain/listing.js";
import type { ToolResult } from "../domain/result.js";
import type { Tool } from "../domain/tool.js";
import { unlessCancelled } from "../lib/async.js";
import { GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { withRequiredDefaults } from "../lib/json-schema/validate.js";
import { redactResult } from "../lib/redact.js";
import { outcomeUnknown, TransportError } from "./failures.js";
import { CallGuard, callRules } from "./guards/call-guard.js";
import { CallQueue, type Load } from "./guards/call-queue.js";
import { withIdentity } from "./identity.js";
import {
  type ListingHandle,
  listingKey,
  type PingResult,
  type Source,
  type SourceListener,
  serverCredentials,
  withRedactionNote,
} from "./source.js";

export interface DriverPing extends Pick<DriverCall, "caller" | "signal" | "timeoutMs"> {
  tools: readonly Tool[];
}

/** A protocol that offers only tools. Queueing, deadlines, retries and circuit breakers are added around it. */
export interface Driver {
  /** Identifies what is listed. Listings are stored under it. */
  readonly key: string;
  list(signal: AbortSignal): Promise<Pick<RawListing, "tools"> & Partial<RawListing>>;
  /**
   * Returns an answer that says no as a result with `isError`. Throws a `TransportError` when there was no answer, made
   * with `notSent` only if the request is known not to have left.
   */
  invoke(call: DriverCall): Promise<ToolResult>;
  /** Checks that the server answers, without running a tool. It is called after a listing. */
  ping?(ping: DriverPing): Promise<PingResult>;
  close?(): Promise<void> | void;
}

/** A source that offers only tools, and holds no session. It counts as connected once this process has listed it. */
export class DriverSource implements Source, ListingHandle {
  readonly restartAt = undefined;
  listed = false;
  #server: ServerConfig;
  #closing: Promise<void> | undefined;
  readonly #driver: Driver;
  readonly #keyring: Keyring;
  readonly #queue = new CallQueue(() => this.#server);
  readonly #guard: CallGuard;
  readonly #credentials: readonly string[];
  readonly #running = new Set<AbortController>();

  constructor(server: ServerConfig, driver: Driver, keyring: Keyring, listener: SourceListener) {
    this.#server = server;
    this.#driver = driver;
    this.#keyring = keyring;
    this.#credentials = serverCredentials(server);
    this.#guard = new CallGuard(() => this.#server, this.#queue, listener.healthChanged);
  }

  get endpointKey(): string {
    return listingKey(this.#server, this.#driver.key);
  }

  get load(): Load {
    return this.#queue.load;
  }

  get connected(): boolean {
    return this.listed;
  }

  get isCurrent(): boolean {
    return this.listed;
  }

  update(server: ServerConfig): void {
    this.#server = server;
  }

  listingHandle(): ListingHandle {
    return this;
  }

  assertAvailable(): void {
    this.#guard.breakers.assertClosed();
  }

  async list(): Promise<RawListing> {
    const listing = await this.#withDeadline(this.#server.startupTimeoutMs, (signal) => this.#driver.list(signal));
    this.listed = true;
    return { ...ONLY_TOOLS, ...listing };
  }

  invoke(caller: Caller, tool: Tool, given: JsonObject, options: InvokeOptions): Promise<ToolResult> {
    const args = withRequiredDefaults(tool, given);
    const { signal: cancel, onProgress, span } = options;
    const meta = withIdentity(this.#server, caller, options.meta);
    return this.#guard.run(callRules(this.#server, tool, options), cancel, async (timeoutMs) => {
      const invoke = (signal: AbortSignal) =>
        this.#driver.invoke({ caller, tool, args, signal, timeoutMs, onProgress, meta, span });
      const result = await this.#withDeadline(timeoutMs, invoke, cancel);
      return withRedactionNote(result, await redactResult(result, this.#credentials));
    });
  }

  async ping(caller: Caller, tools: readonly Tool[]): Promise<PingResult> {
    const timeoutMs = this.#server.startupTimeoutMs;
    const ping = async (signal: AbortSignal) => this.#driver.ping?.({ caller, tools, signal, timeoutMs });
    return (await this.#withDeadline(timeoutMs, ping)) ?? { reached: true };
  }

  request(): Promise<never> {
    return Promise.reject(new GatewayError("not_found", `Server "${this.#server.name}" offers only tools.`));
  }

  subscribe(): Promise<never> {
    return this.request();
  }

  async release(): Promise<void> {}

  async reset(): Promise<void> {
    this.listed = false;
    this.#guard.breakers.reset();
  }

  close(graceMs?: number): Promise<void> {
    const drained = this.#queue.drain(graceMs);
    this.#closing ??= drained.then(() => {
      const message = `Server "${this.#server.name}" was stopped before it answered.`;
      for (const work of this.#running) work.abort(outcomeUnknown("upstream_unavailable", message));
      this.#keyring.close();
      return this.#driver.close?.();
    });
    return this.#closing;
  }

  /** Rejects at the deadline even if the work ignores its signal. */
  async #withDeadline<T>(
    timeoutMs: number,
    work: (signal: AbortSignal) => Promise<T>,
    cancel?: AbortSignal,
  ): Promise<T> {
    const control = new AbortController();
    const timer = setTimeout(() => {
      const message = `Server "${this.#server.name}" did not answer within ${timeoutMs / 1000} s.`;
      control.abort(new TransportError("timeout", outcomeUnknown("upstream_timeout", message)));
    }, timeoutMs);
    const cancelled = () => control.abort(outcomeUnknown("cancelled", "The call was cancelled."));
    cancel?.addEventListener("abort", cancelled);
    this.#running.add(control);
    try {
      return await unlessCancelled(work(control.signal), control.signal);
    } catch (error) {
      throw control.signal.reason ?? error;
    } finally {
      clearTimeout(timer);
      cancel?.removeEventListener("abort", cancelled);
      this.#running.delete(control);
    }
  }
}
