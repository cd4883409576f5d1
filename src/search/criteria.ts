import { LRUCache } from "lru-cache";
import type { CatalogView } from "../catalog/view.js";
import type { SafetyClass } from "../domain/safety-class.js";
import { isUnder } from "../domain/tags.js";
import type { Tool } from "../domain/tool.js";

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

const FILTERS = ["domain", "tags", "capabilities", "scopes", "safety", "owner", "environment", "sensitivity"] as const;
type Filters = Pick<Criteria, (typeof FILTERS)[number]>;

const sameText = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export function matchedTags(tool: Tool, wanted: readonly string[] = []): string[] {
  return tool.tags.filter((tag) => wanted.some((parent) => isUnder(tag, parent)));
}

function hasCapability(tool: Tool, wanted: string): boolean {
  return tool.capabilities.some((pair) => [pair, ...pair.split(":")].some((part) => sameText(part, wanted)));
}

const isAmong = (label: string | undefined, wanted: readonly string[] | undefined) =>
  !wanted?.length || (label !== undefined && wanted.some((one) => sameText(one, label)));

export function passesFilters(tool: Tool, criteria: Filters): boolean {
  const { domain, tags, capabilities, scopes, safety, owner, environment, sensitivity } = criteria;
  return (
    (!domain || sameText(tool.domain, domain)) &&
    (!tags?.length || matchedTags(tool, tags).length > 0) &&
    (!capabilities?.length || capabilities.some((wanted) => hasCapability(tool, wanted))) &&
    (!scopes?.length || tool.scopes.every((scope) => scopes.includes(scope))) &&
    (!safety?.length || safety.includes(tool.safety)) &&
    isAmong(tool.metadata.owner, owner) &&
    isAmong(tool.metadata.environment, environment) &&
    isAmong(tool.sensitivity, sensitivity)
  );
}

type Admits = CatalogView["admits"];

const KEPT_FILTERS = 8;
const narrowings = new WeakMap<Admits, LRUCache<string, Admits>>();

/** What `admits` and the filters both let through. Equal filters give the same function, which search keeps work by. */
export function withFilters(admits: Admits, criteria: Filters): Admits {
  const given = FILTERS.filter((name) => criteria[name]?.length);
  if (given.length === 0) return admits;
  const key = JSON.stringify(criteria, given);
  const known = narrowings.get(admits) ?? new LRUCache({ max: KEPT_FILTERS });
  narrowings.set(admits, known);
  // A copy, as a library caller may go on to change its own lists.
  const filters: Filters = JSON.parse(key);
  const both = known.get(key) ?? ((tool: Tool) => admits(tool) && passesFilters(tool, filters));
  known.set(key, both);
  return both;
}
