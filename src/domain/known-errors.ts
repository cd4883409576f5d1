/** Recognises a failure that a tool's `errors` declare. */

import { GatewayError } from "../lib/errors.js";
import { isJsonObject } from "../lib/json/values.js";
import type { ToolMetadata } from "./metadata.js";
import { resultTexts, type ToolResult } from "./result.js";

export type KnownError = NonNullable<ToolMetadata["errors"]>[number];

/** Only the start of a message is searched for a code. The rest tends to quote data. */
const MAX_READ = 1_000;
/** The error codes whose message quotes the server. */
const QUOTING: readonly GatewayError["code"][] = ["upstream_failed", "upstream_unavailable"];

function findCodes(value: unknown, depth = 2): string[] {
  if (!isJsonObject(value) || depth === 0) return [];
  const own = [value.code, value.status, value.error].filter((code) => ["string", "number"].includes(typeof code));
  return [...own.map(String), ...findCodes(value.error, depth - 1), ...findCodes(value.data, depth - 1)];
}

function readFailure(outcome: unknown): { codes: string[]; text: string } | undefined {
  if (outcome instanceof GatewayError) {
    const { code, message, details } = outcome;
    return QUOTING.includes(code) ? { codes: findCodes(details.upstream_error), text: message } : undefined;
  }
  if (!isJsonObject(outcome) || outcome.isError !== true) return undefined;
  return { codes: findCodes(outcome.structuredContent), text: resultTexts(outcome as ToolResult)[0] ?? "" };
}

/** A number counts only after a word such as "status", or "no order 503" would pass for a status. */
function patternFor(code: string): RegExp {
  const before = /^-?\d+$/.test(code) ? String.raw`^|\b(?:http|status|code|error)\W{1,4}` : String.raw`^|[^\w-]`;
  return new RegExp(`(?:${before})${code.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\w-])`, "i");
}

/** `outcome` is what a call gave or threw. A code in a field of its own counts before one in the text. */
export function matchKnownError({ errors }: ToolMetadata, outcome: unknown): KnownError | undefined {
  const evidence = errors && readFailure(outcome);
  if (!evidence) return undefined;
  const text = evidence.text.slice(0, MAX_READ);
  return (
    errors.find(({ code }) => evidence.codes.includes(String(code))) ??
    errors.find(({ code }) => patternFor(String(code)).test(text))
  );
}

export function explainKnownError({ code, description, retryable }: KnownError): string {
  const advice = retryable ? " A later try may succeed." : " The same call would fail again.";
  const meaning = description ? `: ${description.replace(/[.\s]+$/, "")}` : "";
  return `Known error ${code}${meaning}.${retryable === undefined ? "" : advice}`;
}

/** Adds the explanation to an error that the tool declares. Any other error is returned as it is. */
export function withKnownError(metadata: ToolMetadata, error: unknown): unknown {
  const known = matchKnownError(metadata, error);
  if (!known || !(error instanceof GatewayError)) return error;
  const hint = [explainKnownError(known), error.hint].filter(Boolean).join(" ");
  return new GatewayError(error.code, error.message, { hint, details: { ...error.details, known_error: known } });
}
