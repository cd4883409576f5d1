/** The catalog as one caller may see it: their tools, domains and servers, and text that names no hidden tool. */

import { LRUCache } from "lru-cache";
import type { Caller } from "../domain/caller.js";
import { nearestIds } from "../domain/ids.js";
import type { Snapshot } from "../domain/snapshot.js";
import type { Admits, Tool } from "../domain/tool.js";
import { MINUTE_MS } from "../lib/time.js";
import type { CallerPolicy } from "../policy/policy.js";
import { createDeprecationLookup, type DeprecationLookup } from "./deprecation.js";
import { buildDomains, type Domain } from "./domains.js";
import type { CatalogParts } from "./parts.js";
import type { ScannedListings } from "./scanned-listings.js";
import type { ServerStatus } from "./server-status.js";
import { type Follower, followVisible, type KnownServer, knownServers } from "./visible-parts.js";
import { distinct, visibleTexts } from "./visible-texts.js";

/** Whatever policy denies the caller is absent from every part. */
export interface CatalogView extends DeprecationLookup {
  /** In the config's order of servers, and each server's own order. */
  readonly tools: readonly Tool[];
  /** In the config's order. Known from the config alone, so a cold start has them too. */
  readonly domains: readonly Domain[];
  /** By id or alias. */
  get(name: string): Tool | undefined;
  /** Whether a tool is among `tools`. */
  readonly admits: Admits;
  /** Whether the server has, or once listed may have, anything for this caller. */
  knows(server: string): boolean;
  /** The servers that the caller may know of, counting only the caller's tools. */
  servers(all: readonly ServerStatus[]): ServerStatus[];
  domainHint(domain: string): string | undefined;
  /** The hints that apply to a tool: its domain's, then its server's. */
  hintsFor(tool: Tool): string[];
  /** The `instructions` that an MCP server gave. */
  instructionsOf(server: string): string | undefined;
  /** The ids that a mistyped one most likely meant, best first. */
  nearest(name: string): string[];
}

interface ViewDeps extends CatalogParts<"config" | "servers" | "catalog" | "policy"> {
  scannedListings: Pick<ScannedListings, "instructions">;
}

const MAX_VIEWS = 256;
/** The limit on the tools in all cached views together. */
const MAX_VIEWED_TOOLS = 2_000_000;

/** What a lineage has kept may hold on to tools that are gone, so it is dropped when unused for this long. */
const KEEP_LINEAGE_MS = 30 * MINUTE_MS;

function buildView(
  deps: ViewDeps,
  snapshot: Snapshot,
  policy: CallerPolicy,
  caller: Caller,
  follow: Follower,
): CatalogView {
  const { scannedListings } = deps;
  const allowed = (tool: Tool) => policy.decide(tool).action !== "deny";
  const visibleVariant = (tool: Tool) => (allowed(tool) ? tool : snapshot.variants.get(tool.id)?.find(allowed));
  const { parts, tools } = follow(snapshot, visibleVariant);
  function get(name: string): Tool | undefined {
    const tool = snapshot.byName.get(name);
    return tool && visibleVariant(tool);
  }

  // Taken now, since the policy knows nothing of a server that comes later.
  const entries = deps.servers.all();
  let byName: Map<string, KnownServer> | undefined;
  const known = () => (byName ??= knownServers(entries, parts, policy, caller));
  const knows = (server: string) => known().has(server);
  const texts = visibleTexts(
    deps,
    snapshot,
    tools.length < snapshot.tools.length ? (tool) => !visibleVariant(tool) : undefined,
  );
  const statuses = new WeakMap<readonly ServerStatus[], ServerStatus[]>();
  let domains: Domain[] | undefined;

  return {
    tools,
    get domains() {
      domains ??= buildDomains(known().values(), texts);
      return domains;
    },
    get,
    admits: Object.assign((tool: Tool) => get(tool.id) === tool, { tools: () => tools }),
    ...createDeprecationLookup(snapshot, allowed),
    knows,
    servers(all) {
      // Warnings are dropped because they can name hidden tools.
      const narrow = (server: ServerStatus) => ({
        ...server,
        toolCount: known().get(server.name)?.part?.tools.length ?? 0,
        warnings: [],
      });
      const narrowed = statuses.get(all) ?? all.filter(({ name }) => knows(name)).map(narrow);
      statuses.set(all, narrowed);
      return narrowed;
    },
    domainHint: (domain) => texts.ofDomain(domain, "hint"),
    hintsFor: ({ domain, server }) =>
      distinct([texts.ofDomain(domain, "hint"), texts.ofServer(server, known().get(server)?.server.hint)]),
    instructionsOf: (server) =>
      knows(server) ? texts.ofServer(server, scannedListings.instructions(server, caller)) : undefined,
    nearest: (name) => nearestIds(tools, name),
  };
}

/** A view is built once for each state of the catalog, and shared by the callers that have equal rights. */
export function createViews(deps: ViewDeps): (caller: Caller) => CatalogView {
  const views = new WeakMap<Snapshot, LRUCache<CallerPolicy, CatalogView, Caller>>();
  const followers = new LRUCache<object, Follower>({
    max: MAX_VIEWS,
    maxSize: MAX_VIEWED_TOOLS,
    ttl: KEEP_LINEAGE_MS,
  });

  function build(snapshot: Snapshot, policy: CallerPolicy, caller: Caller): CatalogView {
    followers.purgeStale();
    const follow = followers.get(policy.lineage) ?? followVisible();
    const view = buildView(deps, snapshot, policy, caller, follow);
    // Setting the same value again would not count its new size.
    followers.delete(policy.lineage);
    followers.set(policy.lineage, follow, { size: view.tools.length + snapshot.parts.length + 1 });
    return view;
  }
  const newCache = (snapshot: Snapshot) =>
    new LRUCache<CallerPolicy, CatalogView, Caller>({
      max: MAX_VIEWS,
      maxSize: Math.max(MAX_VIEWED_TOOLS, snapshot.tools.length + 1),
      sizeCalculation: ({ tools }) => tools.length + 1,
      memoMethod: (policy, _stale, { context }) => build(snapshot, policy, context),
    });
  return (caller) => {
    const snapshot = deps.catalog.snapshot();
    const cache = views.get(snapshot) ?? newCache(snapshot);
    views.set(snapshot, cache);
    return cache.memo(deps.policy.for(caller), { context: caller });
  };
}
