import type { Catalog } from "../catalog/catalog.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { CatalogView } from "../catalog/view.js";
import type { Caller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import { type FindRequest, passesFilters } from "./criteria.js";
import type { SearchEngine } from "./engine.js";
import { COLD_WAIT_MS } from "./find.js";

export interface Similarities {
  tools: { tool: Tool; similarity: number | null }[];
  degraded?: string;
}

export type Compare = (
  caller: Caller,
  request: Omit<FindRequest, "limit" | "minScore" | "context">,
) => Promise<Similarities>;

interface CompareDeps {
  catalog: Pick<Catalog, "announce">;
  sync: Pick<SyncScheduler, "listed">;
  engine: Pick<SearchEngine, "cosines">;
  view(caller: Caller): Pick<CatalogView, "tools">;
  requireCurrent(): void;
}

/** Each tool that a caller may see, beside its cosine with a query. Nothing is ranked, cut or recorded. */
export function createCompare({ catalog, sync, engine, view, requireCurrent }: CompareDeps): Compare {
  return async (caller, request) => {
    requireCurrent();
    const { query = "", signal } = request;
    await sync.listed({ waitMs: COLD_WAIT_MS });
    catalog.announce();
    const tools = view(caller).tools.filter((tool) => passesFilters(tool, request));
    const ids = new Set(tools.map(({ id }) => id));
    const found = query.trim() ? await engine.cosines({ query, admits: ({ id }) => ids.has(id), signal }) : undefined;
    return {
      tools: tools.map((tool) => ({ tool, similarity: found?.byId.get(tool.id) ?? null })),
      degraded: found?.degraded,
    };
  };
}
