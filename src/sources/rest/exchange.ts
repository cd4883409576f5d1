/** Sends an HTTP request for an OpenAPI or plain HTTP tool, with its credential, and classifies its failures. */

import {
  authorizedFetch,
  type Credential,
  CredentialError,
  type Fetch,
  isHomeOrigin,
  setHeader,
} from "../../access/credentials/credential.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import { followingRedirects } from "../../access/network/redirects.js";
import { endpointCredentials, endpointSecrets } from "../../config/entry-secrets.js";
import type { DriverCall } from "../../domain/invocation.js";
import type { ToolResult } from "../../domain/result.js";
import { GatewayError } from "../../lib/errors.js";
import { LIMITS } from "../../lib/limits.js";
import { redactExact, redactResult } from "../../lib/redact.js";
import { parseRetryAfter } from "../../lib/retry.js";
import { addressAttributes, inSpan, outgoingHeaders } from "../../lib/tracing.js";
import { VERSION } from "../../lib/version.js";
import {
  describeNetworkError,
  neverRan,
  notSent,
  outcomeUnknown,
  rateLimitedError,
  TransportError,
  withDetails,
} from "../failures.js";
import { dropIdentityHeaders, identityHeaders } from "../identity.js";
import { type PingResult, withRedactionNote } from "../source.js";
import { buffered, isJsonType, statusLine, toToolResult } from "./reply.js";

const MAX_QUOTE_LENGTH = 500;

/** For what `fetch` threw. `acted` says that the server has answered an earlier hop, and may have done the work. */
function networkFailure(server: string, error: unknown, acted: boolean): GatewayError {
  if (error instanceof GatewayError) {
    if (!acted && neverRan(error)) return error;
    const failure = withDetails(error, { may_have_run: acted || error.code !== "address_forbidden" });
    return error.code === "upstream_unavailable" ? new TransportError("transient", failure) : failure;
  }
  const { reason, mayHaveRun, symptom } = describeNetworkError(error);
  const message = `Server "${server}" could not be reached: ${reason.replace(/\.$/, "")}.`;
  const failure = (acted || mayHaveRun ? outcomeUnknown : notSent)("upstream_unavailable", message, undefined, symptom);
  return new TransportError("transient", failure);
}

/** 501 and 505 say what the server will never do, which is an answer like a 4xx. */
const isFailure = (status: number) => status === 429 || (status >= 500 && status !== 501 && status !== 505);

function statusFailure(server: string, response: Response, body: string, acted: boolean): GatewayError {
  const { status, headers } = response;
  const quote = body.replace(/\s+/g, " ").trim().slice(0, MAX_QUOTE_LENGTH);
  const message = `Server "${server}" answered ${statusLine(status)}${quote ? `: ${quote}` : "."}`;
  const waitMs = parseRetryAfter(headers.get("retry-after"));
  if (status === 429) return rateLimitedError(message, waitMs, acted);
  const details = { http_status: status, ...(waitMs !== undefined && { retry_after_ms: waitMs }) };
  const code = GATEWAY_FAILURES.includes(status) ? "upstream_unavailable" : "upstream_failed";
  return new TransportError("transient", withDetails(outcomeUnknown(code, message), details));
}

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: string | Uint8Array<ArrayBuffer>;
  /** The headers that name the caller. They go to the server's origin or, if it has no address, the request's. */
  identity?: Record<string, string>;
}

export interface Access {
  keyring: Pick<Keyring, "target" | "fetch">;
  /** The server's headers go to this address's origin, and no other. */
  home: string | undefined;
  credential: Credential | undefined;
  /** Likewise for the credential. The default is `home`. */
  credentialHome?: string;
}

const accessEndpoint = ({ keyring: { target } }: Access) =>
  ({ kind: "rest", url: target.url, headers: target.headers ?? {} }) as const;

function accessSecrets(access: Access): string[] {
  return [...endpointCredentials(accessEndpoint(access)), ...(access.credential?.secrets ?? [])];
}

/** Follows redirects and reads the whole reply, of at most `limit` bytes. Rejects with a `GatewayError`. */
export async function send(request: HttpRequest, access: Access, signal: AbortSignal, limit: number) {
  const { keyring, home, credential, credentialHome = home } = access;
  const plain: Fetch = async (url, init) => buffered(await keyring.fetch(url, init), limit);
  const authorized = credential && credentialHome ? authorizedFetch(credential, credentialHome, plain) : plain;
  let acted = false;
  let last = { url: request.url, method: request.method };

  async function hop(to: URL, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    if (!headers.has("user-agent")) headers.set("user-agent", `toolcaddy/${VERSION}`);
    const own = home && isHomeOrigin(new URL(home), to) ? keyring.target.headers : undefined;
    for (const [name, value] of Object.entries(own ?? {})) {
      // A type that was written for JSON bodies must not relabel a form, or lose a multipart boundary.
      if (!/^content-type$/i.test(name) || isJsonType(headers.get(name) ?? "/json")) setHeader(headers, name, value);
    }
    if (request.identity && isHomeOrigin(new URL(home ?? request.url), to)) {
      for (const [name, value] of Object.entries(request.identity)) headers.set(name, value);
    }
    const response = await authorized(to, { ...init, headers });
    // A 307 or 308 asks for the same request elsewhere. Any other redirect may come after the work is done.
    acted ||= response.status >= 301 && response.status <= 303;
    last = { url: to, method: init.method ?? "GET" };
    return response;
  }

  try {
    const { method, url, headers, body } = request;
    const follow = followingRedirects(hop, { known: () => accessSecrets(access) });
    const response = await follow(url, { method, headers, body, signal });
    return { response, acted, ...last };
  } catch (error) {
    throw networkFailure(keyring.target.name, error, acted);
  }
}

/** One call over HTTP. */
export async function callHttp(
  request: HttpRequest,
  access: Access,
  { signal, meta, span: parent }: Pick<DriverCall, "signal" | "meta" | "span">,
): Promise<ToolResult> {
  const span = parent?.child(request.method, "client", {
    "http.request.method": request.method,
    ...addressAttributes(request.url),
  });
  for (const [name, value] of Object.entries(outgoingHeaders({ meta, span })))
    if (!request.headers.has(name)) request.headers.set(name, value);
  dropIdentityHeaders(request.headers);
  const { response, acted, method } = await inSpan(span, async () => {
    const sent = await send({ ...request, identity: identityHeaders(meta) }, access, signal, LIMITS.httpReplyBytes);
    const { status } = sent.response;
    span?.set({ "http.response.status_code": status, "error.type": status >= 400 ? String(status) : undefined });
    return sent;
  });
  const secrets = accessSecrets(access);
  const notes =
    method === request.method ? [] : [`The ${request.method} was redirected, so this is the reply to a GET.`];
  if (!isFailure(response.status)) {
    const result = await toToolResult(response, request.url, notes);
    return withRedactionNote(result, await redactResult(result, secrets));
  }
  const text = redactExact(await response.text(), [...secrets, ...endpointSecrets(accessEndpoint(access))]);
  throw statusFailure(access.keyring.target.name, response, text, acted);
}

const GATEWAY_FAILURES = [502, 503, 504];

/**
 * Asks for the headers of a service's base address, which runs none of its tools. That address is seldom a route, so
 * nearly any status shows that the service is there. Without the credential of a call, a refusal is to be expected.
 */
export async function pingAddress(
  url: URL,
  access: Access,
  signal: AbortSignal,
  isAuthenticated: boolean,
): Promise<PingResult> {
  const { response } = await send({ method: "HEAD", url, headers: new Headers() }, access, signal, 0);
  const { status } = response;
  const answer = `Server "${access.keyring.target.name}" answered HTTP ${status} at its base address.`;
  if (GATEWAY_FAILURES.includes(status))
    throw new GatewayError("upstream_unavailable", answer, { symptom: "server_failing" });
  if (status === 401 && isAuthenticated) throw new CredentialError("login_required", answer);
  // Some API gateways answer 403 for any path that is no route.
  const doubted = status === 500 || (status === 403 && isAuthenticated);
  return { reached: true, doubt: doubted ? `${answer} Its calls may be refused too.` : undefined };
}
