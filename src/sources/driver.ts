import type { ServerConfig } from "../config/config.js";
import { endpointCredentials } from "../config/entry-secrets.js";
import type { Caller } from "../domain/caller.js";
import type { DriverCall, InvokeOptions } from "../domain/invocation.js";
import { ONLY_TOOLS, type RawListing } from "../domain/listing.js";
import type { ToolResult } from "../domain/result.js";
import type { Tool } from "../domain/tool.js";
import { unlessCancelled } from "../lib/async.js";
import { GatewayError } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { withRequiredDefaults } from "../lib/json-schema/validate.js";
import { redactExact } from "../lib/redact.js";
import { TransportError } from "./failures.js";
import { CallGuard, callRules, stoppedError } from "./guards/call-guard.js";
import { CallQueue, type Load } from "./guards/call-queue.js";
import { type ListingHandle, listingKey, type PingResult, type Source, type SourceListener } from "./source.js";

export interface DriverPing extends Pick<DriverCall, "caller" | "signal" | "timeoutMs"> {
  tools: readonly Tool[];
}

/** What is particular to a protocol that offers only tools. `ServiceSource` adds queueing, deadlines and retries. */
export interface Driver {
  /** Identifies what is listed. Listings are stored under it. */
  readonly key: string;
  list(signal: AbortSignal): Promise<Pick<RawListing, "tools"> & Partial<RawListing>>;
  /**
   * An answer that says no is a result with `isError`. A failure of the transport is a `Fault`, which has
   * `may_have_run: false` in its details only if the request is known not to have left.
   */
  invoke(call: DriverCall): Promise<ToolResult>;
  /** Makes contact, after a listing, and runs no tool. */
  ping?(visit: DriverPing): Promise<PingResult>;
  close?(): Promise<void> | void;
}

const GRACE_MS = 500;
const OUTCOME_UNKNOWN = { hint: "It may have run: check before you repeat it.", details: { may_have_run: true } };

/** A source that offers only tools, and holds no session. It counts as connected once this process has listed it. */
export class DriverSource implements Source, ListingHandle {
  readonly restartAt = undefined;
  listed = false;
  private readonly queue: CallQueue;
  private readonly guard: CallGuard;
  private readonly credentials: readonly string[];
  private readonly running = new Set<AbortController>();
  private closing: Promise<void> | undefined;

  constructor(
    private server: ServerConfig,
    private readonly driver: Driver,
    listener: SourceListener,
  ) {
    this.credentials = [...endpointCredentials(server.endpoint), ...(server.suppliedCredentials ?? [])];
    this.queue = new CallQueue(server);
    this.guard = new CallGuard(server, this.queue, listener.healthChanged);
  }

  get endpointKey(): string {
    return listingKey(this.server, this.driver.key);
  }

  get load(): Load {
    return this.queue.load;
  }

  get connected(): boolean {
    return this.listed;
  }

  get isCurrent(): boolean {
    return this.listed;
  }

  update(server: ServerConfig): void {
    this.server = server;
  }

  listingHandle(): ListingHandle {
    return this;
  }

  assertAvailable(): void {
    this.guard.breakers.check();
  }

  async list(): Promise<RawListing> {
    const offer = await this.within(this.server.startupTimeoutMs, undefined, (signal) => this.driver.list(signal));
    this.listed = true;
    return { ...ONLY_TOOLS, ...offer };
  }

  invoke(caller: Caller, tool: Tool, given: JsonObject, options: InvokeOptions): Promise<ToolResult> {
    const args = withRequiredDefaults(tool, given);
    const { signal: cancel, onProgress, meta } = options;
    return this.guard.run(callRules(tool, this.server), cancel, (timeoutMs) =>
      this.within(timeoutMs, cancel, async (signal) =>
        redactExact(
          await this.driver.invoke({ caller, tool, args, signal, timeoutMs, onProgress, meta }),
          this.credentials,
        ),
      ),
    );
  }

  ping(caller: Caller, tools: readonly Tool[]): Promise<PingResult> {
    const timeoutMs = this.server.startupTimeoutMs;
    return this.within(
      timeoutMs,
      undefined,
      async (signal) => (await this.driver.ping?.({ caller, tools, signal, timeoutMs })) ?? { reached: true },
    );
  }

  request(): Promise<never> {
    return Promise.reject(new GatewayError("not_found", `Server "${this.server.name}" offers only tools.`));
  }

  subscribe(): Promise<never> {
    return this.request();
  }

  async release(): Promise<void> {}

  async reset(): Promise<void> {
    this.listed = false;
    this.guard.breakers.reset();
  }

  close(graceMs = GRACE_MS): Promise<void> {
    const drained = this.queue.drain(stoppedError(this.server.name), graceMs);
    this.closing ??= drained.then(() => {
      const message = `Server "${this.server.name}" was stopped before it answered.`;
      for (const work of this.running) work.abort(new GatewayError("upstream_unavailable", message, OUTCOME_UNKNOWN));
      return this.driver.close?.();
    });
    return this.closing;
  }

  /** Ends on time even if the work ignores its signal. */
  private async within<T>(
    timeoutMs: number,
    cancel: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const control = new AbortController();
    const timer = setTimeout(() => {
      const message = `Server "${this.server.name}" did not answer within ${timeoutMs / 1000} s.`;
      control.abort(new TransportError("timeout", new GatewayError("upstream_timeout", message, OUTCOME_UNKNOWN)));
    }, timeoutMs);
    const cancelled = () => control.abort(new GatewayError("cancelled", "The call was cancelled.", OUTCOME_UNKNOWN));
    cancel?.addEventListener("abort", cancelled);
    this.running.add(control);
    try {
      return await unlessCancelled(work(control.signal), control.signal);
    } catch (error) {
      throw control.signal.reason ?? error;
    } finally {
      clearTimeout(timer);
      cancel?.removeEventListener("abort", cancelled);
      this.running.delete(control);
    }
  }
}
