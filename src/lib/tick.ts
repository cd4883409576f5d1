/** One timer for all that polls, so that an idle process wakes no more often for having many gateways. */

/** Short enough that a poll, and the work that it leads to, fit in a second. */
const TICK_MS = 400;

const listeners = new Set<{ run(): void }>();
let timer: NodeJS.Timeout | undefined;

function tick(): void {
  for (const listener of listeners) listener.run();
}

/** Runs `run`, which must not throw, at each tick. It keeps no process alive. Returns the function that stops it. */
export function onTick(run: () => void): () => void {
  const listener = { run };
  listeners.add(listener);
  timer ??= setInterval(tick, TICK_MS).unref();
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}
