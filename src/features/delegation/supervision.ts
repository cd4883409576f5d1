import type { DelegateConfig } from "../../config/sections.js";
import type { InvokeOptions } from "../../domain/invocation.js";
import type { Peer } from "../../domain/peer.js";
import { limitReached } from "./agent.js";

/** Clients give up on a call that is silent for long, and a model may be. */
const HEARTBEAT_MS = 10_000;

/** Keeps a delegation's deadline, reports its progress and relays its questions. Call `end` when it is over. */
export function supervise(given: InvokeOptions, limits: DelegateConfig, closing: AbortSignal) {
  const expiry = new AbortController();
  let left = limits.timeout_seconds * 1000;
  let since = 0;
  let questions = 0;
  let ended = false;
  let timer: NodeJS.Timeout | undefined;
  function startClock(): void {
    since = performance.now();
    timer = setTimeout(() => expiry.abort(limitReached(limits, "timeout_seconds")), left);
  }
  function stopClock(): void {
    clearTimeout(timer);
    left = Math.max(0, left - (performance.now() - since));
  }
  startClock();

  let progress = 0;
  let latest = "Choosing tools";
  const heartbeat = setInterval(() => reportProgress(latest), HEARTBEAT_MS);
  function reportProgress(message: string): void {
    latest = message;
    heartbeat.refresh();
    given.onProgress?.({ progress: ++progress, message });
  }

  const withClockStopped = (peer: Peer): Peer => ({
    client: peer.client,
    era: peer.era,
    capabilities: peer.capabilities,
    logLevel: peer.logLevel,
    notify: (method, params) => peer.notify(method, params),
    // The question's key is left out. With it, another node could take the answer and begin the whole task again.
    async ask(requests, signal) {
      // The time that a person takes is not the sub-agent's.
      if (questions++ === 0) stopClock();
      try {
        return await peer.ask(requests, signal);
      } finally {
        if (--questions === 0 && !ended) startClock();
      }
    },
  });

  // Answers that came with the request are for no call of the sub-agent's.
  const { inputResponses: _, peer, signal, ...rest } = given;
  const stop = AbortSignal.any([expiry.signal, closing, signal ?? []].flat());
  return {
    options: { ...rest, signal: stop, peer: peer && withClockStopped(peer) },
    reportProgress,
    end(): void {
      ended = true;
      clearTimeout(timer);
      clearInterval(heartbeat);
    },
  };
}
