import type { Deprecation } from "../catalog/deprecation.js";
import type { Caller } from "../domain/caller.js";
import type { SafetyClass } from "../domain/safety-class.js";
import type { Hit, Ranking } from "./ranking.js";

/** What to look for. A list matches a tool that has any of its items, and an empty list is no filter. */
export interface Criteria {
  /** Without one, the tools that pass the filters come in catalog order. */
  query?: string;
  context?: string;
  domain?: string;
  /** Hierarchical: `dev` matches `dev/git`. */
  tags?: readonly string[];
  /** No filter: a tool with one of these ranks higher. */
  preferTags?: readonly string[];
  /** `create:issue`, or either half alone. */
  capabilities?: readonly string[];
  /** The scopes on hand. A tool that requires any other is left out. */
  scopes?: readonly string[];
  safety?: readonly SafetyClass[];
  owner?: readonly string[];
  environment?: readonly string[];
  sensitivity?: readonly string[];
  minScore?: number;
}

export interface FindRequest extends Criteria {
  /** The flow lowers it to `max_tools_per_request`. */
  limit: number;
  /** Further hits, for a caller inside the gateway that gives out no more than `limit` of them. */
  reserves?: number;
  signal?: AbortSignal;
}

export interface Found extends Omit<Ranking, "hits" | "named"> {
  hits: (Hit & { matchedTags: string[]; named: boolean; deprecation?: Deprecation })[];
  /** The ids of tools that the query names, but for which the limit left no room. */
  omitted: string[];
  queryId: string;
  /** Servers whose first listing is still under way. */
  pending: string[];
}

/** The find flow. It waits a few seconds at most for servers that were never listed. */
export type Find = (caller: Caller, request: FindRequest) => Promise<Found>;
