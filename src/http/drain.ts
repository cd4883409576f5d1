import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { GatewayError } from "../lib/errors.js";
import { isContinuation, isListen } from "../mcp/http-endpoint.js";

const POLL_MS = 20;
const STREAM_END_MS = 1_000;

const isMcp = ({ routeOptions }: FastifyRequest) => routeOptions.url?.startsWith("/mcp") === true;
const isStream = (request: FastifyRequest) => isMcp(request) && (request.method === "GET" || isListen(request.body));

/** A legacy client's answer or cancellation, or a modern one's retry, is part of a call that is under way. */
const isNewWork = (request: FastifyRequest) =>
  !request.routeOptions.config.public &&
  !(isMcp(request) && (request.method === "DELETE" || isContinuation(request.body)));

async function until(isDone: () => boolean, ms: number): Promise<void> {
  const giveUpAt = performance.now() + ms;
  while (!isDone() && performance.now() < giveUpAt) await delay(POLL_MS);
}

/** Knows what is in flight, so that the server can stop without cutting it off. */
export class Drain {
  /** While `leaving` it is not ready, but still takes work from a balancer that has yet to notice. */
  phase: "serving" | "leaving" | "refusing" = "serving";
  /** Counts the calls that wait for a client's input with no request open. */
  suspendedCalls = () => 0;
  readonly #open = new Map<ServerResponse, FastifyRequest>();

  /** Call this before any hook that may wait. */
  watch(app: FastifyInstance): void {
    const late = new WeakSet<FastifyRequest>();
    app.addHook("onRequest", (request, { raw }, done) => {
      this.#open.set(raw, request);
      raw.once("close", () => this.#open.delete(raw));
      // So that the client's next request goes through the balancer afresh.
      if (this.phase !== "serving") raw.setHeader("connection", "close");
      if (this.phase === "refusing") late.add(request);
      done();
    });
    app.addHook("preValidation", (request, _reply, done) => {
      if (!late.has(request) || !isNewWork(request)) return done();
      done(
        new GatewayError("busy", "This node is shutting down, so the request was not run.", {
          hint: "Send it again, to another node or once this one is back.",
          details: { retry_after_seconds: 1 },
        }),
      );
    });
  }

  /** Gives the number of requests that were still unanswered when the time was up. */
  async run(delayMs: number, limitMs: number): Promise<number> {
    this.phase = "leaving";
    await delay(delayMs);
    this.phase = "refusing";
    const inFlight = () =>
      [...this.#open.values()].filter((request) => !isStream(request)).length + this.suspendedCalls();
    await until(() => inFlight() === 0, limitMs);
    return inFlight();
  }

  /** Streams that were told to end get a moment to send their last bytes. */
  async streamsEnded(): Promise<void> {
    if (this.phase !== "serving") await until(() => ![...this.#open.values()].some(isStream), STREAM_END_MS);
  }
}
