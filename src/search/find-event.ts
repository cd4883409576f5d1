/** What a search's event says of its hits. */

import type { Measures } from "../domain/event.js";
import type { FindResult } from "./find.js";

/** Each hit's place among those for its step, from 1. Undefined where those are the places in the whole list. */
export function ranksOf(hits: FindResult["hits"]): number[] | undefined {
  const taken = new Map<string | undefined, number>();
  const ranks = hits.map(({ step, offeredAs }, place) => {
    if (offeredAs) return place + 1;
    const rank = (taken.get(step) ?? 0) + 1;
    taken.set(step, rank);
    return rank;
  });
  return ranks.some((rank, place) => rank !== place + 1) ? ranks : undefined;
}

export function exposureOf(hits: FindResult["hits"], isDown: (server: string) => boolean): Measures["exposure"] {
  const down = [...new Set(hits.map(({ tool }) => tool.server))].filter(isDown);
  return {
    hits: hits.length,
    stale: hits.filter(({ tool, deprecation }) => deprecation || down.includes(tool.server)).length,
    unsafe: hits.filter(({ tool }) => tool.safety === "destructive" || tool.safety === "privileged").length,
  };
}
