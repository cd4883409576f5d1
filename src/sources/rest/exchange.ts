import { authorizedFetch, isWithin, type Send, setHeader } from "../../access/credentials/authorized-fetch.js";
import type { Credential } from "../../access/credentials/credential.js";
import type { Keyring } from "../../access/credentials/keyring.js";
import { followingRedirects } from "../../access/network/redirects.js";
import { credentialsOf, secretsOf } from "../../config/secrets.js";
import type { ToolResult } from "../../domain/result.js";
import { LIMITS } from "../../lib/limits.js";
import { redactExact } from "../../lib/redact.js";
import { traceIn } from "../../lib/transport/trace-context.js";
import { VERSION } from "../../lib/version.js";
import type { DriverCall } from "../service/driver.js";
import { isFailure, networkFailure, statusFailure } from "./failures.js";
import { buffered, isJsonType, resultOf } from "./reply.js";

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: string | Uint8Array<ArrayBuffer>;
}

export interface Access {
  keyring: Pick<Keyring, "target" | "fetch">;
  /** The server's headers go to this address's origin, and no other. */
  home: string | undefined;
  credential: Credential | undefined;
  /** Likewise for the credential. The default is `home`. */
  credentialHome?: string;
}

const endpointOf = ({ keyring: { target } }: Access) =>
  ({ kind: "rest", url: target.url, headers: target.headers ?? {} }) as const;

function secretsIn(access: Access): string[] {
  return [...credentialsOf(endpointOf(access)), ...(access.credential?.secrets ?? [])];
}

/** Follows redirects and reads the whole reply, of at most `limit` bytes. Rejects with a `GatewayError`. */
export async function send(request: HttpRequest, access: Access, signal: AbortSignal, limit: number) {
  const { keyring, home, credential, credentialHome = home } = access;
  const plain: Send = async (url, init) => buffered(await keyring.fetch(url, init), limit);
  const authorized = credential && credentialHome ? authorizedFetch(credential, credentialHome, plain) : plain;
  let acted = false;
  let last = { url: request.url, method: request.method };

  async function hop(to: URL, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers);
    if (!headers.has("user-agent")) headers.set("user-agent", `toolcaddy/${VERSION}`);
    const own = home && isWithin(new URL(home), to) ? keyring.target.headers : undefined;
    for (const [name, value] of Object.entries(own ?? {})) {
      // A type that was written for JSON bodies must not relabel a form, or lose a multipart boundary.
      if (!/^content-type$/i.test(name) || isJsonType(headers.get(name) ?? "/json")) setHeader(headers, name, value);
    }
    const response = await authorized(to, { ...init, headers });
    // A 307 or 308 asks for the same request elsewhere. Any other redirect may come after the work is done.
    acted ||= response.status >= 301 && response.status <= 303;
    last = { url: to, method: init.method ?? "GET" };
    return response;
  }

  try {
    const { method, url, headers, body } = request;
    const follow = followingRedirects(hop, { known: () => secretsIn(access) });
    const response = await follow(url, { method, headers, body, signal });
    return { response, acted, ...last };
  } catch (error) {
    throw networkFailure(keyring.target.name, error, acted);
  }
}

/** One call over HTTP. */
export async function exchange(
  request: HttpRequest,
  access: Access,
  { signal, meta }: Pick<DriverCall, "signal" | "meta">,
): Promise<ToolResult> {
  for (const [name, value] of Object.entries(traceIn(meta)))
    if (!request.headers.has(name)) request.headers.set(name, value);
  const { response, acted, method } = await send(request, access, signal, LIMITS.httpReplyBytes);
  const secrets = secretsIn(access);
  const notes =
    method === request.method ? [] : [`The ${request.method} was redirected, so this is the reply to a GET.`];
  if (!isFailure(response.status)) return redactExact(await resultOf(response, request.url, notes), secrets);
  const said = redactExact(await response.text(), [...secrets, ...secretsOf(endpointOf(access))]);
  throw statusFailure(access.keyring.target.name, response, said, acted);
}
