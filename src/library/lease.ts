/** Keeps a service registered with a gateway. It is `toolcaddy/lease` too, so it imports nothing heavy. */
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { type ErrorCode, GatewayError, messageOf } from "../lib/errors.js";

const LEASE_SECONDS = 30;
/** Two heartbeats can be lost before the lease ends. */
const BEATS_PER_LEASE = 3;
const FIRST_RETRY_MS = 100;
const REGISTER_TIMEOUT_MS = 15_000;
const DEREGISTER_TIMEOUT_MS = 5_000;

export interface LeaseOptions {
  /** Where the gateway is, such as `http://127.0.0.1:7411`. */
  gateway: string | URL;
  /** One that may register under `name`. A function is asked before each request. */
  token?: string | (() => string | Promise<string>);
  /** The name of the server that this is an instance of. */
  name: string;
  /** This instance's `url`, and any other key of an instance. The default `id` is random. */
  instance: { url: string; id?: string; [key: string]: unknown };
  /** Keys of the server's entry, such as `type` and `description`. */
  server?: Record<string, unknown>;
  /** The default is 30. */
  leaseSeconds?: number;
  /** Hears of each failure that is followed by another try. */
  onError?(error: GatewayError): void;
  /** Aborting it does what `stop` does, also while the first registration is still being tried. */
  signal?: AbortSignal;
}

export interface Lease {
  readonly id: string;
  /** Ends the heartbeats and deregisters. It never rejects: if the gateway can't be told, the lease runs out. */
  stop(): Promise<void>;
}

/** The gateway has understood the request, and would refuse it again. */
const isRefusal = ({ details: { status } }: GatewayError) =>
  typeof status === "number" && status < 500 && status !== 408 && status !== 429;

async function readFailure(response: Response): Promise<GatewayError> {
  const { status } = response;
  const problem = (await response.json().catch(() => null)) as { code?: ErrorCode; detail?: string; hint?: string };
  const message = problem?.detail ?? `The gateway's address answered with status ${status}.`;
  return new GatewayError(problem?.code ?? "upstream_failed", message, { hint: problem?.hint, details: { status } });
}

/**
 * Registers an instance, then renews its lease until it is stopped, and registers again whenever the lease is lost.
 * It waits for a gateway that is not up yet, and rejects if the first registration is refused.
 */
export async function keepRegistered(options: LeaseOptions): Promise<Lease> {
  const { gateway, token, name, server, leaseSeconds = LEASE_SECONDS, onError } = options;
  const { id = randomUUID(), ...instance } = options.instance;
  const path = `api/v1/servers/${encodeURIComponent(name)}/instances/${encodeURIComponent(id)}`;
  const address = new URL(path, String(gateway).replace(/\/?$/, "/")).href;
  const registration = JSON.stringify({ ...instance, server, lease_seconds: leaseSeconds });
  const beatMs = (leaseSeconds * 1000) / BEATS_PER_LEASE;
  const stopping = new AbortController();
  const pause = (ms: number, ref: boolean) => delay(ms, undefined, { signal: stopping.signal, ref }).catch(() => {});

  async function ask(method: string, url: string, timeoutMs: number, body?: string) {
    try {
      const bearer = typeof token === "function" ? await token() : token;
      const headers = {
        ...(bearer && { authorization: `Bearer ${bearer}` }),
        ...(body && { "content-type": "application/json" }),
      };
      const response = await fetch(url, { method, headers, body, signal: AbortSignal.timeout(Math.ceil(timeoutMs)) });
      if (!response.ok) return await readFailure(response);
      await response.arrayBuffer();
      return undefined;
    } catch (cause) {
      const why = messageOf((cause instanceof Error && cause.cause) || cause);
      return new GatewayError("upstream_unavailable", `The gateway could not be reached: ${why}.`, { cause });
    }
  }
  const register = () => ask("PUT", address, REGISTER_TIMEOUT_MS, registration);

  async function renew(): Promise<GatewayError | undefined> {
    const failure = await ask("POST", `${address}/heartbeat`, beatMs);
    return failure?.code === "lease_expired" ? register() : failure;
  }

  /** Says whether it succeeded before the lease was stopped. */
  async function persist(attempt: typeof renew, first: boolean): Promise<boolean> {
    for (let waitMs = FIRST_RETRY_MS; !stopping.signal.aborted; waitMs = Math.min(waitMs * 2, beatMs)) {
      const failure = await attempt();
      if (!failure) return true;
      if (first && isRefusal(failure)) throw failure;
      onError?.(failure);
      // Spread out, so that a gateway which comes back is not met by every service at once.
      await pause(waitMs * (0.5 + Math.random() / 2), first);
    }
    return false;
  }

  async function keep(): Promise<void> {
    do await pause(beatMs, false);
    while (await persist(renew, false));
  }

  let stopped: Promise<void> | undefined;
  function stop(): Promise<void> {
    stopping.abort();
    options.signal?.removeEventListener("abort", stop);
    // A registration under way must arrive first, or it would undo this.
    stopped ??= Promise.allSettled([work]).then(async () => {
      const failure = await ask("DELETE", address, DEREGISTER_TIMEOUT_MS);
      if (failure && failure.code !== "not_found") onError?.(failure);
    });
    return stopped;
  }

  options.signal?.throwIfAborted();
  let work: Promise<unknown> = persist(register, true);
  options.signal?.addEventListener("abort", stop);
  await work.catch((error: unknown) => {
    options.signal?.removeEventListener("abort", stop);
    throw error;
  });
  await stopped;
  options.signal?.throwIfAborted();
  work = keep();
  return { id, stop };
}
