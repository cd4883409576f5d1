/** What a caller can search by, and the filters that those criteria make. */

import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Rewrite } from "../domain/chat.js";
import { SAFETY_CLASSES } from "../domain/safety-class.js";
import { isUnder } from "../domain/tags.js";
import type { Admits, Tool } from "../domain/tool.js";
import type { ShapedTool, ToolShape } from "../domain/tool-shapes.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Traced } from "../lib/tracing.js";

const anyOf = (description: string) => z.array(z.string()).readonly().optional().describe(description);

/**
 * What to look for. The REST bodies and the flags of `find` are derived from this. A list matches a tool that has any
 * of its items, and an empty list is no filter. Without a query, the tools that pass the filters come in catalog order.
 */
export const criteriaSchema = z.object({
  query: z.string().trim().max(10_000).optional().describe('The need in plain words, with ";" between steps'),
  context: z.string().max(1_000_000).optional().describe("Background, which counts for less than the query"),
  rewrite: z.boolean().optional().describe("Have the chat model turn the query into guided searches"),
  domain: z.string().optional().describe("Only tools in this domain"),
  tags: anyOf("Only tools with any of these tags. `dev` matches `dev/git`"),
  preferTags: anyOf("Rank tools with any of these tags higher"),
  capabilities: anyOf("Only tools with any of these: `create:issue`, or either half"),
  scopes: anyOf("The scopes on hand. A tool that needs any other is left out"),
  safety: z.array(z.enum(SAFETY_CLASSES)).readonly().optional().describe("Only tools in these safety classes"),
  owner: anyOf("Only tools with one of these owners"),
  environment: anyOf("Only tools in one of these environments"),
  sensitivity: anyOf("Only tools with one of these sensitivity labels"),
  minScore: z.number().min(0).max(1).optional().describe("Only tools that score at least this, from 0 to 1"),
});

export type Criteria = z.infer<typeof criteriaSchema>;

export interface FindRequest extends Criteria, Traced {
  /**
   * The most hits to give, lowered to `max_tools_per_request`. With "auto", there is room for each step of the query,
   * and weak runners-up are left out.
   */
  limit: number | "auto";
  /** Hits beyond the limit, for a caller inside the gateway that may have to skip some and gives out only `limit`. */
  extraHits?: number;
  /** Ranked in place of the query, which is still read for tools' names, and recorded. */
  rewritten?: string;
  signal?: AbortSignal;
}

const FILTERS = ["domain", "tags", "capabilities", "scopes", "safety", "owner", "environment", "sensitivity"] as const;
type Filters = Pick<Criteria, (typeof FILTERS)[number]>;

export const hasFilters = (criteria: Filters): boolean => FILTERS.some((name) => criteria[name]?.length);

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

const KEPT_FILTERS = 8;
const narrowings = new WeakMap<Admits, LRUCache<string, Admits>>();

/**
 * Admits the tools that pass both `admits` and the filters. Equal filters give the same function, because the index
 * caches its work by that function's identity.
 */
export function withFilters(admits: Admits, criteria: Filters): Admits {
  const given = FILTERS.filter((name) => criteria[name]?.length);
  if (given.length === 0) return admits;
  const key = JSON.stringify(criteria, given);
  const known = narrowings.get(admits) ?? new LRUCache({ max: KEPT_FILTERS });
  narrowings.set(admits, known);
  // A copy, as a library caller may go on to change its own lists.
  const filters: Filters = JSON.parse(key);
  const passes = (tool: Tool) => passesFilters(tool, filters);
  const both =
    known.get(key) ??
    Object.assign((tool: Tool) => passes(tool) && admits(tool), { tools: () => admits.tools().filter(passes) });
  known.set(key, both);
  return both;
}

// These two are apart from provision.ts, so that the library's declarations need no types of the store.
export interface ProvisionRequest extends Criteria {
  toolIds?: readonly string[];
  maxTools?: number;
  contextTokens?: number;
  format?: ToolShape;
  /** Holds the model to each schema, in the formats of OpenAI and Anthropic. The others have no such mode. */
  strict?: boolean;
}

export interface Provisioned {
  tools: { name: string; description: string; inputSchema: JsonObject; tokenCount: number }[];
  /** The same tools in the format asked for, which is what their tokens are counted in. */
  definitions: ShapedTool[ToolShape][];
  totalTokens: number;
  /** True when a limit left out a tool that would otherwise have been given. */
  gatingApplied: boolean;
  omitted: {
    toolId: string;
    reason: "max_tools" | "token_budget" | "unknown" | "sunset" | "name_clash";
    message: string;
  }[];
  /** Set when a search chose the tools. */
  queryId?: string;
  /** Set when a search chose the tools. False when probably none of them fits. */
  confident?: boolean;
  rewrite?: Rewrite;
}
