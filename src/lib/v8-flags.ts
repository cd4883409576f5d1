/** Suits V8 to a gateway, which is mostly idle, and now and then carries a large message or serves many callers. */
import { setFlagsFromString } from "node:v8";

const LIFTED_MS = 5_000;

/** A flag for quiet times. Lifting one that was never set does nothing, so a program that embeds the gateway is left alone. */
function quietFlag(quiet: string, busy: string) {
  let restoring: NodeJS.Timeout | undefined;
  let isSet = false;
  function set(): void {
    setFlagsFromString(quiet);
    isSet = true;
    restoring ??= setTimeout(set, LIFTED_MS).unref();
  }
  function lift(): void {
    if (isSet) setFlagsFromString(busy);
    isSet = false;
    restoring?.refresh();
  }
  return { set, lift };
}

const smallHeap = quietFlag("--optimize-for-size", "--no-optimize-for-size");
const earlyOptimising = quietFlag("--interrupt-budget=10000", "--interrupt-budget=67584");

/** A gateway would otherwise let garbage pile up to twice its size. */
export function favourSmallHeap(): void {
  smallHeap.set();
  // Collections are then small and frequent, and helper threads would only contend with the model's.
  setFlagsFromString("--no-parallel-scavenge");
}

/** A call runs many short functions once each, which Node 20 would leave unoptimised for thousands of calls. */
export function optimiseSooner(): void {
  // Later versions of V8 don't have this flag.
  if (process.versions.node.startsWith("20.")) earlyOptimising.set();
}

/** In a small heap, collections would double the cost of a large message. */
export function makeRoomForLargeMessage(): void {
  smallHeap.lift();
}

/** A command sets up all the servers of its config and drops them, which a small heap would make half as slow again. */
export function makeRoomForCommand(): void {
  smallHeap.lift();
}

/** With no core to spare, the collector's and the compiler's threads would take theirs from the searches. */
export function favourThroughput(): void {
  smallHeap.lift();
  earlyOptimising.lift();
}
