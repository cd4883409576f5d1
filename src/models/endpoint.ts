import { abortable } from "../lib/async.js";
import { stringifyJson } from "../lib/json/exact.js";
import { isJsonObject } from "../lib/json/values.js";
import { redact } from "../lib/redact.js";
import { rootCauseText } from "./embedder.js";

export interface Endpoint {
  url: string;
  apiKey: string | undefined;
  /** In place of the usual ones. No redirect is then followed, since `fetch` would take a key among them along. */
  headers?: Record<string, string>;
}

/** How long one request may take, with its retries. */
export interface RequestLimits {
  retries: number;
  deadlineMs: number;
  /** A Retry-After beyond this ends the request at once. */
  longestWaitMs: number;
}

const FIRST_WAIT_MS = 250;
const MAX_CAUSE_CHARACTERS = 300;

/** The endpoint answered with an error status. The message holds the endpoint's own words, unredacted. */
export class HttpStatusError extends Error {
  readonly status: number;
  readonly retryAfterMs: number;

  constructor({ status, headers }: Response, body: string) {
    super(`HTTP ${status} ${readErrorMessage(body)}`.trim());
    this.status = status;
    const retryAfter = headers.get("retry-after") ?? "0";
    this.retryAfterMs = Number(retryAfter) * 1000 || Math.max(0, Date.parse(retryAfter) - Date.now()) || 0;
  }

  get transient(): boolean {
    return this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/** Posts JSON and gives the answer's text. Network faults and transient refusals are retried. */
export async function post(
  endpoint: Endpoint,
  body: object,
  patience: RequestLimits,
  cancel: AbortSignal,
): Promise<string> {
  const { DelegateBackoff, handleWhen, retry } = await import("cockatiel");
  const { retries, deadlineMs, longestWaitMs } = patience;
  const worthRetrying = (error: Error) =>
    !(error instanceof HttpStatusError) || (error.transient && error.retryAfterMs <= longestWaitMs);
  const policy = retry(handleWhen(worthRetrying), {
    maxAttempts: retries,
    backoff: new DelegateBackoff(({ attempt, result }) => {
      const asked = "error" in result && result.error instanceof HttpStatusError ? result.error.retryAfterMs : 0;
      return Math.max(asked, FIRST_WAIT_MS * 2 ** (attempt - 1) * (0.5 + Math.random()));
    }),
  });

  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error(`no answer in ${deadlineMs / 1000} s`)), deadlineMs);
  try {
    // The policy's waits can't be cut short, so they are left behind, and the deadline's timer keeps the process up.
    const answer = policy.dangerouslyUnref().execute(() => postOnce(endpoint, body, stop.signal), stop.signal);
    return await abortable(abortable(answer, stop.signal), cancel);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

async function postOnce({ url, apiKey, headers }: Endpoint, body: object, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, {
    method: "POST",
    redirect: headers ? "manual" : "follow",
    headers: headers ?? { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: stringifyJson(body),
    signal,
  });
  const text = await response.text();
  if (!response.ok) throw new HttpStatusError(response, text);
  return text;
}

/** "URL failed: cause." Keep the error itself out of messages: servers, and `fetch`, quote the key when they reject it. */
export function describeFailure({ url, apiKey }: Endpoint, error: unknown): string {
  const { origin, pathname, password, searchParams } = new URL(url);
  const cause = redact(rootCauseText(error), [url, apiKey ?? "", password, ...searchParams.values()])
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, MAX_CAUSE_CHARACTERS);
  return `${origin}${pathname} failed: ${cause}.`;
}

/** Servers put it in `error.message`, `error` or `message`. */
function readErrorMessage(body: string): string {
  try {
    const json = JSON.parse(body);
    const complaint = isJsonObject(json.error) ? json.error.message : (json.error ?? json.message);
    return typeof complaint === "string" ? complaint : "";
  } catch {
    return "";
  }
}
