/**
 * Sends JSON-RPC requests over a connection that the SDK has opened, and returns each answer unchanged. The SDK's own
 * requests strip keys that they don't know, reject a whole list for one odd tool, and drop a malformed answer, which
 * leaves its caller waiting.
 */
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type Client,
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  SSEClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { ClientHello } from "../../domain/invocation.js";
import type { CallProgress } from "../../domain/result.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { Span } from "../../lib/tracing.js";
import { unreadableCause } from "../../lib/transport/unreadable.js";
import { IDENTITY } from "../../lib/version.js";
import { RequestFailure, rpcFailure, transportFailure } from "./errors.js";

/** Progress extends a deadline, up to this many times its length. */
export const MAX_EXTENSIONS = 10;

/** The time that a server has to answer one request. It stands still while the server waits for a person. */
function createDeadline(ms: number, expire: () => void) {
  const timer = setTimeout(() => pauses === 0 && expire(), ms);
  let startedAt = performance.now();
  let pauses = 0;

  return {
    extend(): void {
      if (performance.now() - startedAt < ms * (MAX_EXTENSIONS - 1)) timer.refresh();
    },

    /** Stops the clock. The returned function restarts it from zero. */
    pause(): () => void {
      pauses++;
      return () => {
        pauses--;
        startedAt = performance.now();
        timer.refresh();
      };
    },

    end(): void {
      clearTimeout(timer);
    },
  };
}

export type Deadline = ReturnType<typeof createDeadline>;

/** The SDK numbers its own few requests from zero. Some servers receive only numbers as ids. */
const FIRST_ID = 1_000_000;

export const isRelayed = (id: unknown) => Number(id) >= FIRST_ID;

export interface RelayOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  onProgress?(progress: CallProgress): void;
  meta?: JsonObject;
  headers?: Record<string, string>;
  span?: Span;
  /** Called as the request goes out. What it returns is called when the request ends. */
  onSend?(deadline: Deadline): (answered: boolean) => void;
}

interface Pending {
  settle(outcome: JsonObject | RequestFailure): void;
  progress(progress: CallProgress): void;
}

function readOutcome(result: unknown, error: unknown): JsonObject | RequestFailure {
  const cause = unreadableCause(error);
  if (cause) return new RequestFailure("bad_answer", `gave an answer that is ${cause}`);
  if (error !== undefined && error !== null) return rpcFailure(error);
  return isJsonObject(result) ? result : new RequestFailure("bad_answer", "gave a result that is not an object");
}

export class Relay {
  /** Hears each log message at once. The SDK would deliver it after progress or a result that came later. */
  onLog: (params: JsonObject) => void = () => {};
  readonly #pending = new Map<number, Pending>();
  readonly #envelope: JsonObject | undefined;
  #nextId = FIRST_ID;
  readonly #transport: Transport;
  readonly #redact: (text: string) => string;

  constructor(client: Client, transport: Transport, redact: (text: string) => string, own?: ClientHello) {
    this.#transport = transport;
    this.#redact = redact;
    if (client.getProtocolEra() === "modern") {
      this.#envelope = {
        [PROTOCOL_VERSION_META_KEY]: client.getNegotiatedProtocolVersion(),
        [CLIENT_INFO_META_KEY]: own?.clientInfo ?? IDENTITY,
        [CLIENT_CAPABILITIES_META_KEY]: own?.capabilities ?? {},
      };
    }
    const toSdk = transport.onmessage;
    transport.onmessage = (message, extra) => void (this.#receive(message) || toSdk?.(message, extra));
  }

  /** The server keeps a session for this connection, over HTTP. */
  get hasSession(): boolean {
    return this.#transport instanceof SSEClientTransport || this.#transport.sessionId !== undefined;
  }

  get idle(): boolean {
    return this.#pending.size === 0;
  }

  /** Rejects only with a `RequestFailure`. */
  request(
    method: string,
    params: JsonObject,
    { timeoutMs, signal, onProgress, meta, headers, onSend, span }: RelayOptions,
  ): Promise<JsonObject> {
    if (signal?.aborted)
      return Promise.reject(
        new RequestFailure("cancelled", "was not sent the request, which was cancelled", { mayHaveRun: false }),
      );
    const id = this.#nextId++;
    span?.set({ "jsonrpc.request.id": String(id) });
    // Over modern HTTP, a request is cancelled by closing its stream.
    const stream = this.#envelope && this.#transport.hasPerRequestStream ? new AbortController() : undefined;

    return new Promise((resolve, reject) => {
      const settle = (outcome: JsonObject | RequestFailure) => {
        if (!this.#pending.delete(id)) return;
        deadline.end();
        onEnd?.(!(outcome instanceof RequestFailure && (outcome.kind === "cancelled" || outcome.kind === "timeout")));
        signal?.removeEventListener("abort", cancel);
        if (outcome instanceof RequestFailure) reject(outcome);
        else resolve(outcome);
      };
      const abandon = (failure: RequestFailure) => {
        settle(failure);
        if (stream) stream.abort();
        else this.notify("notifications/cancelled", { requestId: id, reason: failure.kind });
      };
      const cancel = () => abandon(new RequestFailure("cancelled", "was told that the request is cancelled"));
      const deadline = createDeadline(timeoutMs, () =>
        abandon(new RequestFailure("timeout", `did not answer ${method} within ${timeoutMs / 1000} s`)),
      );
      const onEnd = onSend?.(deadline);
      signal?.addEventListener("abort", cancel);
      this.#pending.set(id, {
        settle,
        progress(progress) {
          deadline.extend();
          onProgress?.(progress);
        },
      });

      const _meta = { ...this.#envelope, ...meta, progressToken: id };
      const onRequestStreamEnd = () => settle(new RequestFailure("lost", "closed the stream without an answer"));
      this.#transport
        .send(
          { jsonrpc: "2.0", id, method, params: { ...params, _meta } },
          { headers, requestSignal: stream?.signal, onRequestStreamEnd },
        )
        .catch((error: unknown) => settle(transportFailure(error, this.hasSession, this.#redact)));
    });
  }

  notify(method: string, params: JsonObject): void {
    const withEnvelope = this.#envelope ? { ...params, _meta: this.#envelope } : params;
    this.#transport.send({ jsonrpc: "2.0", method, params: withEnvelope }).catch(() => {});
  }

  failAll(failure: RequestFailure): void {
    for (const { settle } of this.#pending.values()) settle(failure);
  }

  /** Returns whether the message was for one of our requests. Any other goes to the SDK. */
  #receive(message: JSONRPCMessage): boolean {
    const { id, method, params, result, error }: JsonObject = message;
    if (method === "notifications/progress" && isJsonObject(params)) {
      const { progressToken, _meta, ...progress } = params;
      const pending = this.#pending.get(Number(progressToken));
      if (typeof progress.progress === "number") pending?.progress({ ...progress, progress: progress.progress });
      return true;
    }
    if (method === "notifications/message" && isJsonObject(params)) {
      this.onLog(params);
      return true;
    }
    if (method !== undefined || !isRelayed(id)) return false;
    this.#pending.get(Number(id))?.settle(readOutcome(result, error));
    return true;
  }
}
