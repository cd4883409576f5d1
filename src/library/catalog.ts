import type { SafetyClass } from "../domain/safety-class.js";
import { withRoundedNumbers } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Criteria } from "../search/criteria.js";
import { requireQuery, type Session } from "./session.js";

export interface CatalogOptions extends Omit<Criteria, "query" | "context" | "preferTags" | "minScore"> {
  signal?: AbortSignal;
}

export interface CatalogResult {
  /** Every tool that may be used and passes the filters, in the catalog's order. */
  tools: {
    id: string;
    server: string;
    /** Its own name at its source. */
    name: string;
    description: string;
    toolDescription?: string;
    inputSchema: JsonObject;
    /** Its domain. */
    category: string;
    tags: string[];
    safety: SafetyClass;
    /** True when it declares both `category` and `toolDescription`. */
    agentTool: boolean;
    /** Its cosine with the query, from -1 to 1. Null with no query, or until the tool has its vector. */
    similarity: number | null;
  }[];
  /** Why no tool has a similarity. */
  degraded?: string;
}

/** @internal */
export async function catalog(
  { core, caller }: Session,
  query = "",
  options: CatalogOptions = {},
): Promise<CatalogResult> {
  requireQuery("catalog", query);
  const { tools, degraded } = await core.search.compare(caller, { ...options, query });
  return {
    tools: tools.map(({ tool, similarity }) => {
      const { id, server, name, description, safety, metadata } = tool;
      const { toolDescription, category } = metadata;
      return {
        id,
        server,
        name,
        description,
        ...(toolDescription !== undefined && { toolDescription }),
        inputSchema: withRoundedNumbers(tool.inputSchema) as JsonObject,
        category: tool.domain,
        tags: [...tool.tags],
        safety,
        agentTool: category !== undefined && toolDescription !== undefined,
        similarity,
      };
    }),
    ...(degraded && { degraded }),
  };
}
