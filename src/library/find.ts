import type { Deprecation } from "../catalog/deprecation.js";
import type { SafetyClass } from "../domain/safety-class.js";
import { withRoundedNumbers } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Criteria } from "../search/criteria.js";
import { requireCount, requireQuery, type Session } from "./session.js";

const DEFAULT_LIMIT = 10;

export interface FindOptions extends Omit<Criteria, "query"> {
  /** The default is 10. */
  limit?: number;
  signal?: AbortSignal;
}

export interface FindResult {
  /** Best first. */
  tools: {
    id: string;
    server: string;
    /** Its own name at its source. */
    name: string;
    description: string;
    inputSchema: JsonObject;
    safety: SafetyClass;
    /** From 0 to 1. */
    score: number;
    /** Set on a tool that is offered for the sake of another hit, whose id is `of`. */
    offeredAs?: { role: "prerequisite" | "agent"; of: string; reason: string };
    /** Its tags that `tags` or `preferTags` asked for, if any. */
    matchedTags?: string[];
    deprecation?: Deprecation;
  }[];
  /** The ids of tools that the query names, but for which the limit left no room. */
  omitted: string[];
  /** False when probably nothing fits. */
  confident: boolean;
  mode: "hybrid" | "keyword";
  /** Why the model took no part. */
  degraded?: string;
  /** Servers that have not been listed yet. */
  pending: string[];
  queryId: string;
}

/** @internal */
export async function find({ core, caller }: Session, query: string, options: FindOptions = {}): Promise<FindResult> {
  const { limit = DEFAULT_LIMIT, ...rest } = options;
  requireQuery("find", query);
  requireCount("limit", limit);
  const { hits, unmet: _, ...found } = await core.find(caller, { ...rest, query, limit, reserves: 0 });
  const tools = hits.map(
    ({ tool: { id, server, name, description, inputSchema, safety }, score, offeredAs, matchedTags, deprecation }) => {
      return {
        id,
        server,
        name,
        description,
        inputSchema: withRoundedNumbers(inputSchema) as JsonObject,
        safety,
        score,
        ...(offeredAs && { offeredAs }),
        ...(matchedTags.length > 0 && { matchedTags }),
        ...(deprecation && { deprecation }),
      };
    },
  );
  return { tools, ...found };
}
