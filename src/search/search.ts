/** Keeps the search engine in step with the catalog, and builds `gateway.search` on it. */

import type { Catalog } from "../catalog/catalog.js";
import type { SyncScheduler } from "../catalog/scheduler.js";
import type { SharedCatalog } from "../catalog/shared-catalog.js";
import { indexAndEmbed } from "../catalog/sync.js";
import type { Config } from "../config/config.js";
import { type Caller, ownerCaller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import type { Cleanups } from "../lib/cleanups.js";
import type { Tracer } from "../lib/tracing.js";
import type { TokenCounter } from "../models/token-counter.js";
import type { Store } from "../store/store.js";
import { type FindRequest, withFilters } from "./criteria.js";
import { type EngineOptions, SearchEngine } from "./engine.js";
import type { Learner } from "./learning/learner.js";
import { createProvision, type Provision, type ProvisionDeps } from "./provision.js";
import { createPrecounter } from "./reply/precount.js";
import type { ReturnTypes } from "./returns/return-types.js";

/** At start-up, indexing waits this long, so that the client's first requests are answered before it. */
const FIRST_INDEX_MS = 20;

interface IndexDeps extends Pick<EngineOptions, "embedder" | "log" | "onProgress" | "leftToWorker" | "sharedTables"> {
  config: Pick<Config, "agents" | "domains">;
  store: Pick<Store, "vectors" | "derivedParts" | "claims">;
  catalog: Pick<Catalog, "searchable" | "onChange">;
  sync: Pick<SyncScheduler, "status">;
  sharedCatalog?: Pick<SharedCatalog, "sharing">;
  learner: Learner;
  tokens: TokenCounter;
  cleanups: Cleanups;
  tracer?: Tracer;
  oneShot: boolean;
  noSearch?: boolean;
}

/** The end of the sync flow: whenever the catalog changes, its tools are indexed, embedded and counted. */
export function indexCatalog(deps: IndexDeps) {
  const { config, store, catalog, sync, cleanups } = deps;
  const searchable = () => catalog.searchable();
  const tools = deps.sharedCatalog?.sharing(searchable) ?? searchable;
  const engine = new SearchEngine({
    ...deps,
    tools,
    agents: config.agents,
    domains: config.domains,
    vectors: store.vectors,
    derivedParts: store.derivedParts,
    claims: store.claims,
    server: (name) => sync.status(name),
  });
  cleanups.add(engine);
  const precounter = cleanups.add(createPrecounter(deps.tokens, store.derivedParts, tools));
  // A one-shot command indexes only when it searches.
  if (deps.oneShot || deps.noSearch) return { engine, precounter };

  const update = () => indexAndEmbed(engine, deps.tracer);
  const first = setTimeout(update, FIRST_INDEX_MS).unref();
  cleanups.defer(() => clearTimeout(first));
  cleanups.defer(catalog.onChange(update));
  precounter.skipCurrent();
  cleanups.defer(catalog.onChange(precounter.countSoon));
  return { engine, precounter };
}

interface Similarities {
  tools: { tool: Tool; similarity: number | null }[];
  degraded?: string;
}

export interface Search {
  /** Tool definitions for a model, within a token budget. */
  provision: Provision;
  /** Each tool that a caller may see, beside its cosine with a query. Nothing is ranked, cut or recorded. */
  compare(caller: Caller, request: Omit<FindRequest, "limit" | "minScore" | "context">): Promise<Similarities>;
  /** What each tool gives a script, as a short type, by id. */
  returnTypes: ReturnTypes["describe"];
  /** Resolves when every tool is indexed, and has its vector and token counts. Rejects with `model_unavailable`. */
  warm(): Promise<void>;
  /** Starts loading the model, for a search that is soon to come. Resolves when it has loaded or failed to. */
  preload(): Promise<void>;
  readonly tokens: TokenCounter;
}

interface SearchDeps extends ProvisionDeps, Pick<IndexDeps, "embedder" | "learner"> {
  catalog: Pick<Catalog, "activeTools">;
  engine: SearchEngine;
  returnTypes: Pick<ReturnTypes, "describe">;
  precounter: ReturnType<typeof createPrecounter>;
  /** On PostgreSQL: takes in the tools that were registered in SQL, and publishes their vectors. */
  sqlNode?: { catchUp(): Promise<unknown> } | undefined;
}

export function createSearch(deps: SearchDeps): Search {
  const { catalog, engine, embedder, sqlNode } = deps;
  return {
    provision: createProvision(deps),
    async compare(caller, request) {
      const { query = "", signal } = request;
      deps.assertStoreFresh();
      await deps.sync.waitForListings("search");
      const admits = withFilters(deps.view(caller).admits, request);
      const cosines = query.trim() ? await engine.cosines({ query, admits, signal }) : undefined;
      const tools = admits.tools().map((tool) => ({ tool, similarity: cosines?.byId.get(tool.id) ?? null }));
      return { tools, degraded: cosines?.degraded };
    },
    returnTypes: (caller, tools, length) => deps.returnTypes.describe(caller, tools, length),
    async warm() {
      await sqlNode?.catchUp();
      await Promise.all([deps.precounter.count(), engine.index()]);
      await engine.warm();
      // Every tool's vector may be stored while the model's files are gone, and queries still need the model.
      if (embedder?.state().kind === "downloading" && catalog.activeTools().length > 0) await embedder.prepare();
      await sqlNode?.catchUp();
      await deps.learner.warm(ownerCaller("cli").tenant);
    },
    preload: () => engine.preload(),
    tokens: deps.tokens,
  };
}
