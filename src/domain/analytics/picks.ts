/** Works out which search a call followed, by the windows that learning uses, but from ids alone. */

import { isSameProcess, type UsageEvent } from "../event.js";
import { DAY_MS } from "../lesson.js";

/** How long a find can claim a call that doesn't name it, and one that does. */
export const WINDOW_MS = 10 * 60_000;
export const NAMED_WINDOW_MS = DAY_MS;

export interface RecentSearch {
  id: string;
  at: number;
  /** By tool id: its place among the hits for its step, from 1. */
  ranks: ReadonlyMap<string, number>;
  /** The tools that have been called after it, with whether any call succeeded. */
  picks: Map<string, boolean>;
}

export type SentCall = UsageEvent & Required<Pick<UsageEvent, "caller" | "toolId">>;

/** `searches` are the caller's, newest first. */
export function searchBefore(call: SentCall, searches: readonly RecentSearch[]): RecentSearch | undefined {
  const { id, at, toolId, queryId, caller } = call;
  if (queryId !== undefined)
    return searches.find((search) => search.id === queryId && search.at >= at - NAMED_WINDOW_MS);
  // On these surfaces another process's searches are another conversation's.
  const alone = caller.surface === "stdio" || caller.surface === "library";
  const isRecent = (search: RecentSearch) =>
    search.at <= at && search.at >= at - WINDOW_MS && (!alone || isSameProcess(search.id, id));
  const latest = searches.find((search) => isRecent(search) && search.ranks.has(toolId));
  // If the latest search already led to a call, a tool that is called again counts for the search that first found it.
  const inUse = latest?.picks.size
    ? searches.find((search) => isRecent(search) && search.picks.has(toolId))
    : undefined;
  return inUse ?? latest;
}
