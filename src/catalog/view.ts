/** The catalog as one caller may see it: their tools, domains and servers, and text that names no hidden tool. */

import { LRUCache } from "lru-cache";
import type { ServerConfig } from "../config/config.js";
import { listingForCaller } from "../domain/account-listings.js";
import type { Caller } from "../domain/caller.js";
import { nearestIds, toolId } from "../domain/ids.js";
import type { ServerPart, Snapshot } from "../domain/snapshot.js";
import type { Admits, Tool } from "../domain/tool.js";
import { groupBy } from "../lib/collections.js";
import { incrementalFlatMap } from "../lib/incremental.js";
import { MINUTE_MS } from "../lib/time.js";
import type { CallerPolicy } from "../policy/policy.js";
import { createDeprecationLookup, type DeprecationLookup } from "./deprecation.js";
import type { CatalogParts } from "./parts.js";
import type { ScannedListings } from "./scanned-listings.js";
import type { ServerStatus } from "./server-status.js";

const SENTENCE_END = /(?<=\n|[.!?] )/;
const WORD = /`?[\w-]+/g;
/** A plain word, such as `search`, is taken for a tool's name only in backticks. */
const NAME_LIKE = /[`_-]|[a-z0-9][A-Z]/;

/** Leaves out each sentence that names a hidden tool: by its id, or by its own name at one of these servers. */
function withoutMentions(
  text: string,
  servers: readonly string[],
  { byName }: Snapshot,
  isHidden: (tool: Tool) => boolean,
): string {
  function namesHidden(word: string): boolean {
    if (!NAME_LIKE.test(word)) return false;
    const name = word.replace("`", "");
    const own = servers.flatMap((server) => byName.get(toolId(server, name)) ?? []);
    const meant = own.length > 0 ? own : [byName.get(name) ?? []].flat();
    return meant.length > 0 && meant.every(isHidden);
  }
  const sentences = text.split(SENTENCE_END);
  const kept = sentences.filter((sentence) => !sentence.match(WORD)?.some(namesHidden));
  return kept.length === sentences.length ? text : kept.join("").trim();
}

export interface Domain {
  name: string;
  description?: string;
  /** The domain's own hint, then those of its servers. */
  hints: string[];
  /** Zero while its servers are still being listed, or are down. */
  toolCount: number;
}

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

/** The definition of a tool that the caller is shown, if any. */
type VisibleVariant = (tool: Tool) => Tool | undefined;

/** Follows what one lineage of policies shows, deciding only on the tools of the servers that have changed. */
function followVisible() {
  const partsOf = incrementalFlatMap((part: ServerPart, visibleVariant: VisibleVariant) => {
    const tools = part.tools.map(visibleVariant);
    const isWhole = tools.every((tool, at) => tool === part.tools[at]);
    return [isWhole ? part : { ...part, tools: tools.filter((tool) => tool !== undefined) }];
  });
  const toolsOf = incrementalFlatMap(({ tools }: ServerPart) => tools);
  return (snapshot: Snapshot, visibleVariant: VisibleVariant) => {
    const parts = partsOf(snapshot.parts, visibleVariant);
    return { parts, tools: toolsOf(parts) };
  };
}

type Follower = ReturnType<typeof followVisible>;

const countsByPart = new WeakMap<ServerPart, [string, number][]>();

function domainCounts(part: ServerPart): [domain: string, count: number][] {
  const counts =
    countsByPart.get(part) ??
    Array.from(
      groupBy(part.tools, ({ domain }) => domain),
      ([domain, { length }]): [string, number] => [domain, length],
    );
  countsByPart.set(part, counts);
  return counts;
}

const distinct = (texts: (string | undefined)[]) => [...new Set(texts.flatMap((text) => text || []))];

/** What is said of servers and domains, less the sentences that would give a hidden tool away. */
function visibleTexts(
  { config, servers }: ViewDeps,
  snapshot: Snapshot,
  isHidden: ((tool: Tool) => boolean) | undefined,
) {
  const known = new Map<string, string>();
  function about(subject: string, serverNames: () => readonly string[], text: string | undefined): string | undefined {
    if (!text || !isHidden) return text;
    const key = `${subject} ${text}`;
    if (!known.has(key)) known.set(key, withoutMentions(text, serverNames(), snapshot, isHidden));
    return known.get(key) || undefined;
  }
  const serversIn = (domain: string) =>
    servers.all().flatMap((server) => (server.domain === domain ? server.name : []));
  return {
    ofServer: (server: string, text: string | undefined) => about(`server ${server}`, () => [server], text),
    ofDomain: (name: string, key: "description" | "hint") =>
      about(
        `domain ${name}`,
        () => serversIn(name),
        Object.hasOwn(config.domains, name) ? config.domains[name]?.[key] : undefined,
      ),
  };
}

interface KnownServer {
  server: ServerConfig;
  /** Absent if it has no listing for this caller. */
  part: ServerPart | undefined;
}

/** By name, the servers that have, or once listed may have, anything for the caller. */
function knownServers(
  all: readonly ServerConfig[],
  parts: readonly ServerPart[],
  policy: CallerPolicy,
  caller: Caller,
) {
  const known = new Map<string, KnownServer>();
  let next = 0;
  for (const server of all) {
    // The parts are in the servers' order.
    const own = parts[next]?.server === server.name ? parts[next++] : undefined;
    const part = own && listingForCaller(own.listing, caller) ? own : undefined;
    const isKnown = part
      ? part.tools.length > 0 || policy.decidePromptsAndResources(server).action === "allow"
      : policy.mayReach(server);
    if (isKnown) known.set(server.name, { server, part });
  }
  return known;
}

function buildDomains(known: Iterable<KnownServer>, texts: ReturnType<typeof visibleTexts>): Domain[] {
  const domains = new Map<string, Domain>();
  for (const { server, part } of known) {
    const hint = texts.ofServer(server.name, server.hint);
    const description = texts.ofServer(server.name, server.description);
    const join = (name: string): Domain => {
      const domain = domains.get(name) ?? {
        name,
        description: texts.ofDomain(name, "description"),
        hints: distinct([texts.ofDomain(name, "hint")]),
        toolCount: 0,
      };
      if (hint && !domain.hints.includes(hint)) domain.hints.push(hint);
      if (name === server.domain) domain.description ??= description;
      domains.set(name, domain);
      return domain;
    };
    if (part) for (const [domain, count] of domainCounts(part)) join(domain).toolCount += count;
    else if (!("reason" in server.endpoint)) join(server.domain);
  }
  return [...domains.values()];
}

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
    ttlAutopurge: true,
  });

  function build(snapshot: Snapshot, policy: CallerPolicy, caller: Caller): CatalogView {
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
