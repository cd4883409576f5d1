/** Answers a model that looks for tools: with a search, a listing or whole definitions, within a token budget. */
import type { CallDeps } from "../../calls/api.js";
import { fullDescription } from "../../catalog/description.js";
import { type Caller, clientSetupOf, grantHint } from "../../domain/caller.js";
import { wrapperFor } from "../../domain/safety-class.js";
import type { Tool } from "../../domain/tool.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { listNames, shorten, takeWithinBytes } from "../../lib/text.js";
import type { Traced } from "../../lib/tracing.js";
import type { TokenCounter } from "../../models/token-counter.js";
import type { Find, FindResult } from "../../search/find.js";
import { MAX_SCANNED_LENGTH } from "../../search/keyword/names.js";
import { fitSearch, type SearchDraft } from "../../search/reply/fit.js";
import { keysAfterTools, replyParts, tokenBudget } from "../../search/reply/reply.js";
import { linkNote } from "../linked-accounts/link-note.js";
import { directCalls } from "./direct-calls.js";
import { type FindContext, findContext, listDomain, listDomains } from "./listings.js";

const DOMAIN_NAMES_BYTES = 500;
const QUOTE_LENGTH = 120;
/** The characters for the `returns` of one best hit, for those of all together, and for a runner-up's. */
const RETURNS_LENGTH = { least: 100, most: 260, total: 420, runnerUp: 48 };

interface DiscoveryRequest extends Traced {
  /** A need in words, or tool ids. Without it, the reply lists a domain's tools, or else the domains. */
  query?: string;
  domain?: string;
  limit?: number;
  maxTokens: number;
  /** Where a listing goes on from. */
  offset: number;
  signal?: AbortSignal;
  /** Whether the gateway's own list has the tool for this client, which must then call it with no wrapper. */
  isListed?(tool: Tool): boolean;
  /** Called with the search, if one was made. */
  onFound?(found: FindResult): void;
}

/** Gives the reply as JSON text. */
export type Discover = (caller: Caller, request: DiscoveryRequest) => Promise<string>;

interface DiscoveryDeps
  extends Pick<CallDeps, "config" | "catalog" | "credentials" | "sync" | "view" | "returnTypes" | "assertStoreFresh"> {
  find: Find;
  tokens: TokenCounter;
  meter: { replied(caller: Caller, parts: readonly string[]): void };
}

export function createDiscovery(deps: DiscoveryDeps): Discover {
  const { config, sync, view, tokens } = deps;
  const contextFor = (caller: Caller, { isListed }: DiscoveryRequest) =>
    findContext(view(caller), sync.statuses(), directCalls(clientSetupOf(config, caller), isListed), (server) =>
      linkNote(deps, caller, server),
    );
  const domainNamed = (caller: Caller, asked: string | undefined) =>
    asked === undefined
      ? undefined
      : view(caller).domains.find(({ name }) => name.toLowerCase() === asked.toLowerCase());

  /** Only a tool that a wrapper carries can be in a script, so no other needs one. */
  function returnsOf(caller: Caller, { calls }: FindContext, tools: readonly Tool[], length?: number) {
    const scriptable = tools.filter((tool) => config.scripts.enabled && calls.of(tool)?.isWrapped !== false);
    return deps.returnTypes.describe(caller, scriptable, length);
  }

  async function list(caller: Caller, request: DiscoveryRequest) {
    const { domain: asked, limit, maxTokens, offset } = request;
    await sync.waitForListings("search");
    const context = contextFor(caller, request);
    const fits = tokenBudget(maxTokens, tokens);
    const domain = domainNamed(caller, asked);
    const most = config.maxToolsPerRequest;
    if (domain) return listDomain(context, domain, { offset, limit: Math.min(limit ?? most, most), fits });
    return listDomains(context, { offset, limit: maxTokens, fits }, asked ? [`${noDomain(asked)}.`] : []);
  }

  async function define(caller: Caller, names: string[], request: DiscoveryRequest) {
    const ids = () => toIds(contextFor(caller, request), names);
    await sync.waitForListings("search", () => ids().every((id) => view(caller).get(id)));
    const context = contextFor(caller, request);
    const most = config.maxToolsPerRequest;
    const tools = ids().flatMap((id) => context.view.get(id) ?? []);
    return definitions(context, ids(), most, await returnsOf(caller, context, tools.slice(0, most)));
  }

  /** A single call shows a tool's text and a script gets its structured content, so a runner-up with any says so too. */
  async function returnsOfHits(caller: Caller, context: FindContext, hits: readonly { tool: Tool; leads: boolean }[]) {
    const { least, most, total, runnerUp } = RETURNS_LENGTH;
    const best = hits.flatMap(({ tool, leads }) => (leads ? tool : []));
    const structured = hits.flatMap(({ tool, leads }) => (!leads && tool.outputSchema ? tool : []));
    const types = await Promise.all([
      returnsOf(caller, context, best, Math.max(least, Math.min(most, total / best.length))),
      returnsOf(caller, context, structured, runnerUp),
    ]);
    return new Map(types.flatMap((byId) => [...byId]));
  }

  async function search(caller: Caller, query: string, request: DiscoveryRequest) {
    const { domain: asked, limit, maxTokens, signal } = request;
    // A tool's own domain, unlike a server's, is known only once the tool has been listed.
    if (asked) await sync.waitForListings("search", () => domainNamed(caller, asked) !== undefined);
    const domain = domainNamed(caller, asked)?.name;
    const { span, meta } = request;
    const found = await deps.find(caller, { query, domain, limit: limit ?? "auto", signal, span, meta });
    request.onFound?.(found);

    const context = contextFor(caller, request);
    const shownName = (id: string) => {
      const tool = context.view.get(id);
      return (tool && context.calls.of(tool)?.name) ?? id;
    };
    const nothingFits = !found.confident || found.hits.length === 0;
    const pointer = nothingFits || (asked && !domain) ? someDomains(context, maxTokens) : undefined;
    const notes = [
      ...context.calls.notes(found.hits.map(({ tool }) => tool)),
      ...(asked && !domain ? [`${noDomain(asked)}, so all were searched.`] : []),
      ...unknownIdNotes(context, parseIds(query) ?? []),
      ...(nothingFits
        ? [grantHint(caller) ?? "Probably no tool fits: try other words, or list a domain."]
        : unmetNotes(found)),
      ...context.serverNotes({ query: `${query} ${asked ?? ""}`, domain, withReasons: nothingFits }),
      ...(found.degraded ? [`Keyword search only. ${shorten(found.degraded, QUOTE_LENGTH)}`] : []),
      ...(pointer?.notes ?? []),
    ];
    const returns = await returnsOfHits(caller, context, nothingFits ? [] : found.hits);
    const draft: SearchDraft = {
      hits: found.hits.map((hit) => ({
        ...hit,
        ...context.statusOf(hit.tool),
        returns: returns.get(hit.tool.id),
        offeredAs: hit.offeredAs && { ...hit.offeredAs, of: shownName(hit.offeredAs.of) },
      })),
      omitted: found.omitted,
      notes,
      domains: pointer?.domains,
      hintsFor: context.hintsFor,
    };
    return fitSearch(draft, tokenBudget(maxTokens, tokens));
  }

  return async (caller, given) => {
    deps.assertStoreFresh();
    const request = { ...given, maxTokens: Math.min(given.maxTokens, config.maxToolTokens) };
    const query = given.query?.slice(0, MAX_SCANNED_LENGTH);
    const ids = query ? parseIds(query) : undefined;
    const defined = ids && (await define(caller, ids, request));
    const parts = defined
      ? [defined]
      : replyParts(await (query ? search(caller, query, request) : list(caller, request)));
    deps.meter.replied(caller, parts);
    return parts.join("");
  };
}

const noDomain = (asked: string) => `There is no domain "${shorten(asked, QUOTE_LENGTH)}"`;

/** The words of a query that is nothing but what look like tool ids. */
function parseIds(query: string): string[] | undefined {
  const words = query.split(/[\s,;.`'"[\]]+/).filter(Boolean);
  return words.length > 0 && words.every((word) => /^[\w-]+$/.test(word) && word.includes("__"))
    ? [...new Set(words)]
    : undefined;
}

/** A model may ask by the names that earlier hits carried. */
function toIds({ view, calls }: FindContext, names: string[]): string[] {
  if (names.every((name) => view.get(name))) return names;
  const ids = new Map(view.tools.map((tool) => [calls.of(tool)?.name, tool.id]));
  return names.map((name) => (view.get(name) ? name : (ids.get(name) ?? name)));
}

/** The one reply that has no budget, and so the way to get a schema of any size. */
function definitions(context: FindContext, ids: string[], most: number, returns: ReadonlyMap<string, string>) {
  const known = ids.flatMap((id) => context.view.get(id) ?? []);
  if (known.length === 0) return undefined;
  const tools = known.slice(0, most);
  const entry = (tool: Tool) => {
    const { direct, ...status } = context.statusOf(tool);
    return {
      name: direct?.name ?? tool.id,
      server: direct?.server,
      description: fullDescription(tool),
      inputSchema: tool.inputSchema,
      returns: returns.get(tool.id),
      ...status,
      id: direct?.isWrapped ? tool.id : undefined,
      call_with: !direct || direct.isWrapped ? wrapperFor(tool.safety) : undefined,
    };
  };
  const rest = known.slice(most).map(({ id }) => id);
  const notes = [
    ...context.calls.notes(tools),
    ...unknownIdNotes(context, ids),
    ...(rest.length > 0
      ? [`Only ${most} tools are given at once: ask again for ${listNames(rest, QUOTE_LENGTH)}.`]
      : []),
  ];
  return stringifyJson({ tools: tools.map(entry), ...keysAfterTools({ hints: context.hintsFor(tools), notes }) });
}

function unknownIdNotes({ view }: FindContext, ids: string[]): string[] {
  const withdrawn = ids.flatMap((id) => view.sunsetOf(id)?.message ?? []);
  const unknown = ids.filter((id) => !view.get(id) && !view.sunsetOf(id));
  if (unknown[0] === undefined) return withdrawn;
  const [nearest] = view.nearest(unknown[0]);
  return [...withdrawn, `No such tool: ${listNames(unknown, QUOTE_LENGTH)}.${nearest ? ` Nearest: ${nearest}.` : ""}`];
}

function unmetNotes({ unmet }: FindResult): string[] {
  return unmet ? [`Probably no tool fits these steps: ${shorten(unmet.join("; "), QUOTE_LENGTH)}.`] : [];
}

/** The domains to show beside hits, where they are a pointer and must not crowd the hits out. */
function someDomains({ view }: FindContext, maxTokens: number): Pick<SearchDraft, "domains" | "notes"> {
  const names = view.domains.map(({ name }) => name);
  const domains = takeWithinBytes(names, Math.min(DOMAIN_NAMES_BYTES, maxTokens));
  const more = names.length - domains.length;
  return { domains, notes: more > 0 ? [`${more} more domains: pass no arguments to list them.`] : [] };
}
