import { fullDescription } from "../../catalog/description.js";
import type { Config } from "../../config/config.js";
import { type Caller, grantHint } from "../../domain/caller.js";
import { wrapperFor } from "../../domain/safety-class.js";
import type { Tool } from "../../domain/tool.js";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { exactDigits, stringifyJson } from "../../lib/json/exact.js";
import type { JsonObject } from "../../lib/json/values.js";
import { listNames, shorten, takeWithinBytes } from "../../lib/text.js";
import type { FindResult } from "../../search/find.js";
import { definitionText } from "../../search/reply/entries.js";
import { fitSearch, type SearchDraft } from "../../search/reply/fit.js";
import {
  countedParts,
  keysAfterTools,
  MIN_TOKENS,
  type Reply,
  replyText,
  tokenBudget,
} from "../../search/reply/reply.js";
import { type FindContext, findContext, listDomain, listDomains } from "./find-replies.js";

export const DEFAULT_LIMIT = 8;
export const DEFAULT_MAX_TOKENS = 2000;
const FIELDS = ["query", "domain", "limit", "max_tokens", "offset"];
const EXAMPLE = 'For example: {"query": "jira add comment to issue"}.';

export interface FindArguments {
  query?: string;
  domain?: string;
  /** Absent when the caller left it to us. */
  limit?: number;
  maxTokens: number;
  offset: number;
}

function invalid(field: string, problem: string, hint = EXAMPLE): GatewayError {
  return new GatewayError("request_invalid", `"${field}" ${problem}.`, { hint, details: { field } });
}

function text(field: string, value: unknown, expected: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "string") throw invalid(field, `must be ${expected}`);
  return (exactDigits(value) ?? value).trim() || undefined;
}

function wholeNumber(field: string, value: unknown, least: number): number | undefined {
  if (value === undefined || value === null || value === "") return undefined;
  const number = typeof value === "string" ? Number(exactDigits(value) ?? value) : value;
  if (typeof number === "number" && Number.isInteger(number) && number >= least) return number;
  throw invalid(field, `must be a whole number, ${least} or more`, "Correct it, or leave it out.");
}

/** Takes what models really send: "8" for 8, null for absent, a list of steps. The config's ceiling on tokens is applied. */
export function readFindArguments(args: JsonObject, config: Config): FindArguments {
  const steps = [args.query].flat().flatMap((step) => text("query", step, "text, or a list of steps") ?? []);
  const query = steps.join("; ") || undefined;
  const domain = text("domain", args.domain, "the name of one domain");
  const limit = wholeNumber("limit", args.limit, 1);
  const maxTokens = wholeNumber("max_tokens", args.max_tokens, MIN_TOKENS) ?? DEFAULT_MAX_TOKENS;
  const offset = wholeNumber("offset", args.offset, 0) ?? 0;

  if (query && offset > 0) throw invalid("offset", "continues a listing, not a search", "Raise limit for more hits.");
  // A need under the wrong key would otherwise be answered with the list of domains, as if nothing had been asked.
  const strays = Object.keys(args).filter((key) => !FIELDS.includes(key) && typeof args[key] === "string");
  if (!query && !domain && strays.length > 0) {
    throw invalid("query", `is missing, and find_tools has no argument of this name: ${listNames(strays, 100)}`);
  }
  return {
    query,
    domain,
    limit,
    maxTokens: Math.min(maxTokens, config.maxToolTokens),
    offset,
  };
}

const LISTING_WAIT_MS = 3000;
/** Hits that are given whatever their score. */
const SURE_HITS = 5;
/** Past those, a runner-up is padding unless it scores this share of the weakest best hit. */
const CLOSE_SCORE = 0.7;
const DOMAIN_NAMES_BYTES = 500;
const QUOTE_LENGTH = 120;

/** The words of a query that is nothing but what look like tool ids. */
function idsIn(query: string): string[] | undefined {
  const words = query.split(/[\s,;.`'"[\]]+/).filter(Boolean);
  return words.length > 0 && words.every((word) => /^[\w-]+$/.test(word) && word.includes("__"))
    ? [...new Set(words)]
    : undefined;
}

/** The one reply that has no budget, and so the way to get a schema of any size. */
function definitions(context: FindContext, ids: string[], most: number) {
  const known = ids.flatMap((id) => context.view.get(id) ?? []);
  if (known.length === 0) return undefined;
  const tools = known.slice(0, most);
  const entry = (tool: Tool) => ({
    name: tool.id,
    description: fullDescription(tool),
    inputSchema: tool.inputSchema,
    ...context.standingOf(tool),
    call_with: wrapperFor(tool.safety),
  });
  const rest = known.slice(most).map(({ id }) => id);
  const notes = [
    ...unknownIdNotes(context, ids),
    ...(rest.length > 0
      ? [`Only ${most} tools are given at once: ask again for ${listNames(rest, QUOTE_LENGTH)}.`]
      : []),
  ];
  const text = stringifyJson({ tools: tools.map(entry), ...keysAfterTools({ hints: context.hintsFor(tools), notes }) });
  return { text, counted: tools.map(definitionText) };
}

function unknownIdNotes({ view }: FindContext, ids: string[]): string[] {
  const withdrawn = ids.flatMap((id) => view.sunsetOf(id)?.message ?? []);
  const unknown = ids.filter((id) => !view.get(id) && !view.sunsetOf(id));
  if (unknown[0] === undefined) return withdrawn;
  const [nearest] = view.nearest(unknown[0]);
  return [...withdrawn, `No such tool: ${listNames(unknown, QUOTE_LENGTH)}.${nearest ? ` Nearest: ${nearest}.` : ""}`];
}

function withoutPadding(hits: FindResult["hits"], steps: number): FindResult["hits"] {
  const weakestLead = Math.min(...hits.filter(({ leads }) => leads).map(({ score }) => score));
  const sure = Math.max(SURE_HITS, 2 * steps);
  return hits.filter(
    ({ leads, offeredAs, score }, rank) => leads || offeredAs || rank < sure || score >= CLOSE_SCORE * weakestLead,
  );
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

/** The one block of JSON text that `find_tools` answers with. */
export async function findTools(
  gateway: Gateway,
  caller: Caller,
  args: JsonObject,
  signal?: AbortSignal,
): Promise<string> {
  const { config } = gateway;
  const { query, domain: asked, limit, maxTokens, offset } = readFindArguments(args, config);
  // Listings and definitions come from the catalog, without a search.
  const most = config.maxToolsPerRequest;
  const fits = tokenBudget(maxTokens, gateway.search.tokens);
  const context = () => findContext(gateway, gateway.catalog.view(caller));
  const askedDomain = () =>
    asked
      ? gateway.catalog.view(caller).domains.find(({ name }) => name.toLowerCase() === asked.toLowerCase())
      : undefined;
  const unknownDomain = `There is no domain "${shorten(asked ?? "", QUOTE_LENGTH)}"`;
  function metered(text: string, counted: string[]): string {
    gateway.analytics.meter.replied(caller, text, counted);
    return text;
  }
  const send = (reply: Reply) => metered(replyText(reply), countedParts(reply));

  if (!query) {
    await gateway.catalog.waitForListings({ waitMs: LISTING_WAIT_MS });
    const domain = askedDomain();
    const reply = domain
      ? await listDomain(context(), domain, { offset, limit: Math.min(limit ?? most, most), fits })
      : await listDomains(context(), { offset, limit: maxTokens, fits }, asked ? [`${unknownDomain}.`] : []);
    return send(reply);
  }

  const ids = idsIn(query);
  if (ids) {
    await gateway.catalog.waitForListings({
      waitMs: LISTING_WAIT_MS,
      enough: () => ids.every((id) => gateway.catalog.view(caller).get(id)),
    });
    const whole = definitions(context(), ids, most);
    if (whole) return metered(whole.text, whole.counted);
  }

  // A tool's own domain, unlike a server's, is known only once the tool has been listed.
  if (asked && !askedDomain())
    await gateway.catalog.waitForListings({ waitMs: LISTING_WAIT_MS, enough: () => !!askedDomain() });
  const domain = askedDomain()?.name;
  const steps = query.split(";").filter((step) => step.trim()).length;
  const wanted = limit ?? Math.max(DEFAULT_LIMIT, steps);
  const found = await gateway.find(caller, { query, domain, limit: wanted, signal });

  const now = context();
  const nothingFits = !found.confident || found.hits.length === 0;
  const pointer = nothingFits || (asked && !domain) ? someDomains(now, maxTokens) : undefined;
  const hits = limit ? found.hits : withoutPadding(found.hits, steps);
  const notes = [
    ...(asked && !domain ? [`${unknownDomain}, so all were searched.`] : []),
    ...unknownIdNotes(now, ids ?? []),
    ...(nothingFits
      ? [grantHint(caller) ?? "Probably no tool fits: try other words, or list a domain."]
      : unmetNotes(found)),
    ...now.serverNotes({ query: `${query} ${asked ?? ""}`, domain, withReasons: nothingFits }),
    ...(found.degraded ? [`Keyword search only. ${shorten(found.degraded, QUOTE_LENGTH)}`] : []),
    ...(pointer?.notes ?? []),
  ];
  const draft: SearchDraft = {
    hits: hits.map(({ tool, leads, named, offeredAs }) => ({ tool, leads, named, offeredAs, ...now.standingOf(tool) })),
    omitted: found.omitted,
    notes,
    domains: pointer?.domains,
    hintsFor: now.hintsFor,
  };
  return send(await fitSearch(draft, fits));
}
