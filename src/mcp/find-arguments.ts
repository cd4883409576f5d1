import type { Config } from "../config/config.js";
import { GatewayError } from "../lib/errors.js";
import { exactDigits } from "../lib/json/exact.js";
import type { JsonObject } from "../lib/json/values.js";
import { MIN_TOKENS } from "../search/reply/reply.js";
import { nameSome } from "../search/reply/shorten.js";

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
    throw invalid("query", `is missing, and find_tools has no argument of this name: ${nameSome(strays, 100)}`);
  }
  return {
    query,
    domain,
    limit,
    maxTokens: Math.min(maxTokens, config.maxToolTokens),
    offset,
  };
}
