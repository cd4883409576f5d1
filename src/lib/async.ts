/** Helpers for waiting: with a signal, with a deadline, in turn, or in slices. */
import { setImmediate } from "node:timers/promises";
import { addToGroup } from "./collections.js";
import { GatewayError } from "./errors.js";

export function cancelledError(): GatewayError {
  return new GatewayError("cancelled", "The call was cancelled before it was sent.");
}

/** `abortable` for the call path: it rejects with the `cancelled` error, whatever the signal's reason. */
export function unlessCancelled<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return abortable(work, signal, cancelledError);
}

/** Says whether the work settled in time. It goes on either way. */
export function settlesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settle = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settle, settle);
  });
}

/** Wraps `work` so that its runs never overlap: all calls made during a run share the next one. It must not reject. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= last = last.then(() => {
      next = undefined;
      return work();
    });
    return next;
  };
}

const SLICE_MS = 10;
const ITEMS_BETWEEN_CLOCK_READS = 8;

/** Gives the function that long work awaits between its steps. It lets the event loop turn once a slice is used up. */
export function createPacer(): () => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MS;
  async function pause(): Promise<void> {
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return () => (performance.now() > sliceEnd ? pause() : undefined);
}

/** Lets the event loop turn after `work` if that was long, as a query of many rows is, which can't be done in slices. */
export async function thenPause<T>(work: () => Promise<T>): Promise<T> {
  const pace = createPacer();
  const outcome = await work();
  await pace();
  return outcome;
}

/** Visits every item, letting the event loop turn as it goes, so that a large catalog never holds up a call. */
export async function forEachInSlices<T>(items: readonly T[], visit: (item: T, at: number) => void): Promise<void> {
  const pace = createPacer();
  for (let at = 0; at < items.length; at++) {
    visit(items[at] as T, at);
    const pause = at % ITEMS_BETWEEN_CLOCK_READS === 0 && pace();
    if (pause) await pause;
  }
}

/** Lists each item under every one of its keys, letting the event loop turn as it goes. */
export async function groupInSlices<K, V>(
  items: readonly V[],
  keysOf: (item: V) => readonly K[],
): Promise<Map<K, V[]>> {
  const groups = new Map<K, V[]>();
  await forEachInSlices(items, (item) => {
    for (const key of keysOf(item)) addToGroup(groups, key, item);
  });
  return groups;
}

/** Stops waiting when the signal fires, and rejects with its reason. The work goes on, since others may share it. */
export function abortable<T>(
  work: Promise<T>,
  signal: AbortSignal | undefined,
  reason: () => unknown = () => signal?.reason,
): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(reason());
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
  });
}

/** Runs `work` with a signal that fires when one of `signals` does. `AbortSignal.any` would leak on Node 20. */
export async function withSignals<T>(
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const abort = () => stop.abort(signals.find((signal) => signal?.aborted)?.reason);
  for (const signal of signals) signal?.throwIfAborted();
  for (const signal of signals) signal?.addEventListener("abort", abort);
  try {
    return await work(stop.signal);
  } finally {
    for (const signal of signals) signal?.removeEventListener("abort", abort);
  }
}

/** Runs `work` with a signal that fires after `ms`, or when one of `signals` does. It then rejects at once. */
export async function withDeadline<T>(
  ms: number,
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => PromiseLike<T> | T,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`no answer in ${ms / 1000} s`)), ms);
  try {
    return await withSignals([...signals, deadline.signal], (stop) => abortable(Promise.resolve(work(stop)), stop));
  } finally {
    clearTimeout(timer);
  }
}
