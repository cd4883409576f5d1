/** Load balancing: which of a pool's eligible instances takes a call. */
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { PoolMember } from "./member.js";

interface Preferences {
  region?: string;
  /** Calls with the same key go to the same instance, which may hold their state. */
  stickyKey?: string;
}

/** The items that cost least, in their order. */
export function withLowest<T>(items: readonly T[], cost: (item: T) => number): T[] {
  const costs = items.map(cost);
  const least = Math.min(...costs);
  return items.filter((_, at) => costs[at] === least);
}

/** Weighted rendezvous hashing: a caller moves only if their own instance leaves, or to one that has just come. */
function distance({ instance }: PoolMember, key: string): number {
  const uniform = (Number.parseInt(fingerprintText(key + instance.id).slice(0, 12), 16) + 1) / (2 ** 48 + 1);
  return -Math.log(uniform) / instance.weight;
}

/** The members that are equally good for a call: by health, then region, then calls in flight for their weight. */
export function shortlist(members: readonly PoolMember[], { region, stickyKey }: Preferences): PoolMember[] {
  const healthiest = withLowest(members, (member) =>
    member.state === "down" ? 2 : Number(member.isStarting && !stickyKey),
  );
  const nearest = withLowest(healthiest, ({ instance }) => Number(region !== undefined && instance.region !== region));
  if (stickyKey) return withLowest(nearest, (member) => distance(member, stickyKey));
  // Load counts in whole shares, or an idle instance of weight 1 would take every call that overlaps another.
  const lightest = Math.min(...nearest.map(({ instance }) => instance.weight));
  return withLowest(nearest, ({ inFlight, instance }) => Math.floor((inFlight * lightest) / instance.weight));
}

/** The next in a smooth weighted rotation. */
export function nextInRotation(members: readonly PoolMember[]): PoolMember {
  return withLowest(members, ({ credit, instance }) => -(credit + instance.weight))[0] as PoolMember;
}

export function takeTurn(members: readonly PoolMember[]): PoolMember {
  const chosen = nextInRotation(members);
  for (const member of members) {
    member.credit += member.instance.weight;
    chosen.credit -= member.instance.weight;
  }
  return chosen;
}
