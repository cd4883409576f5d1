/** `gateway.catalog`: how the surfaces read the catalog. */
import type { Caller } from "../domain/caller.js";
import type { Tool } from "../domain/tool.js";
import type { Decision, Policy } from "../policy/policy.js";
import type { EnrichDeps, EnrichOptions, EnrichOutcome } from "./enrich.js";
import type { ListingWait } from "./first-listings.js";
import type { CatalogView } from "./view.js";

/** On a cold start it waits for first listings, but no longer than `until` takes to hold. */
type AwaitView = (caller: Caller, until?: (view: CatalogView) => boolean) => Promise<CatalogView>;

export interface CatalogOperations {
  /** What the caller may use now. The same object until the catalog changes. */
  view(caller: Caller): CatalogView;
  viewForList: AwaitView;
  viewForSearch: AwaitView;
  /** The decision on one tool. A denial's reason is for operators. */
  decide(caller: Caller, tool: Tool): Decision;
  /** Every tool, whatever its status, for operators. A caller who is no admin gets only their view. */
  inventory(caller?: Caller): readonly Tool[];
  /** Resolves when every server has been listed, or has failed to be. */
  waitForListings(options?: { waitMs?: number; enough?: () => boolean }): Promise<void>;
  /** Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
  enrich(options: EnrichOptions): Promise<EnrichOutcome>;
}

interface CatalogOperationDeps extends EnrichDeps {
  policy: Policy;
  view(caller: Caller): CatalogView;
}

export function createCatalogOperations(deps: CatalogOperationDeps): CatalogOperations {
  const { catalog, sync, view } = deps;
  const awaitView =
    (purpose: ListingWait): AwaitView =>
    async (caller, until) => {
      await sync.waitForListings(purpose, until && (() => until(view(caller))));
      return view(caller);
    };
  return {
    view,
    viewForList: awaitView("list"),
    viewForSearch: awaitView("search"),
    decide: deps.policy,
    inventory: (caller) => (caller && !caller.admin ? view(caller) : catalog.snapshot()).tools,
    waitForListings: (options) => sync.listed(options),
    onChange: (listener) => catalog.onChange(listener),
    enrich: async (options) => (await import("./enrich.js")).enrich(deps, options),
  };
}
