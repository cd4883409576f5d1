/** Follows redirects by hand, so that each hop is checked and no credential leaves its origin. */
import type { Secrets } from "../../domain/accounts.js";
import { GatewayError } from "../../lib/errors.js";
import { redactExact } from "../../lib/redact.js";
import { httpUrl } from "./hosts.js";

const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** A key can be in a header of any name, so only these go on to another origin. */
const HARMLESS_HEADER = /^(accept(-encoding|-language)?|range|user-agent)$/;

type SendHop = (url: URL, init: RequestInit) => Promise<Response>;

/** A `fetch` that gives each hop to `send`, and carries no credential from one origin to another. */
export function followingRedirects(send: SendHop, secrets: Pick<Secrets, "known">): typeof fetch {
  return async (input, init) => {
    let url = httpUrl(input instanceof Request ? input.url : input);
    const request = new Request(input, init);
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    let { method } = request;
    let headers = [...request.headers];
    let body = request.body ? await request.arrayBuffer() : undefined;

    for (let hops = 0; ; hops++) {
      const response = await send(url, { method, headers, body, signal, redirect: "manual" });
      const { status } = response;
      const location = REDIRECTS.has(status) ? response.headers.get("location") : null;
      if (location === null || request.redirect === "manual") return response;
      await response.body?.cancel();
      if (request.redirect === "error" || hops === MAX_REDIRECTS) {
        const how = hops === 0 ? "a request that may not be redirected" : `more than ${MAX_REDIRECTS} times`;
        throw new GatewayError("upstream_failed", `${url.origin} redirected ${how}.`);
      }

      if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
        method = "GET";
        body = undefined;
        headers = headers.filter(([name]) => !name.startsWith("content-"));
      }
      const next = httpUrl(location, url);
      if (next.origin !== url.origin) {
        // A body can hold a credential too, as a request for a token does.
        if (body?.byteLength) {
          throw new GatewayError("address_forbidden", `${url.origin} redirected a request's body to ${next.origin}.`, {
            hint: "Register the address that it redirects to.",
          });
        }
        headers = headers.filter(([name]) => HARMLESS_HEADER.test(name));
        dropSecrets(next, secrets.known());
      }
      url = next;
    }
  };
}

/** Many servers copy the query into a redirect. The rest of it keeps its spelling, as it may be signed. */
function dropSecrets(url: URL, secrets: readonly string[]): void {
  if (redactExact(url.search, secrets) === url.search) return;
  const pairs = url.search.slice(1).split("&");
  url.search = pairs.filter((pair) => redactExact(pair, secrets) === pair).join("&");
}
