import { createRemoteJWKSet, customFetch, type JWTVerifyGetKey } from "jose";
import { z } from "zod";
import { isSecureUrl } from "../../config/oidc.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import type { Log } from "../../lib/log.js";

const TIMEOUT_MS = 5_000;
/** Anyone can send a token, so neither an unknown key nor a failure has the issuer asked again sooner than this. */
const PAUSE_MS = 5_000;

const metadataSchema = z.object({ issuer: z.string(), jwks_uri: z.string() });
const keySetSchema = z.object({ keys: z.array(z.looseObject({})) });

/** Undefined where there is no such document. */
async function fetchDocument<T>(url: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(url, { signal, redirect: "manual", headers: { accept: "application/json" } });
  if (response.ok) return schema.safeParse(await response.json().catch(() => undefined)).data;
  await response.body?.cancel();
  if (response.status >= 500 || response.status === 429) throw new Error(`${url} answered ${response.status}`);
  return undefined;
}

/** By OpenID Connect Discovery, else by RFC 8414. */
async function discoverKeySet(issuer: string): Promise<URL> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const metadata =
    (await fetchDocument(`${origin}${path}/.well-known/openid-configuration`, metadataSchema)) ??
    (await fetchDocument(`${origin}/.well-known/oauth-authorization-server${path}`, metadataSchema));
  if (!metadata) throw new Error("it has no discovery document with a jwks_uri");
  if (metadata.issuer !== issuer) throw new Error(`it calls itself "${metadata.issuer}", which oidc.issuer must equal`);
  if (!isSecureUrl(metadata.jwks_uri)) throw new Error("its jwks_uri is not an https URL");
  return new URL(metadata.jwks_uri);
}

/** Finds a token's key. A fault of the issuer's is `upstream_unavailable`, so that clients keep their tokens. */
export function issuerKeys(issuer: string, log: Log): JWTVerifyGetKey {
  let failure: { error: GatewayError; at: number } | undefined;
  let keys: Promise<JWTVerifyGetKey> | undefined;

  async function ask<T>(question: () => Promise<T>): Promise<T> {
    if (failure && Date.now() < failure.at + PAUSE_MS) throw failure.error;
    try {
      const answer = await question();
      failure = undefined;
      return answer;
    } catch (cause) {
      const message = `Tokens can't be checked now, for want of the keys of ${issuer}`;
      if (!failure) log.warn(`${message}: ${messageOf((cause as Error).cause ?? cause)}.`);
      const error = new GatewayError("upstream_unavailable", `${message}.`, {
        hint: "Try again shortly with the same token. The gateway's log has the cause.",
        details: { retry_after_seconds: PAUSE_MS / 1000 },
        cause,
      });
      failure = { error, at: Date.now() };
      throw error;
    }
  }

  async function fetchKeySet(url: string): Promise<Response> {
    const keySet = await fetchDocument(url, keySetSchema);
    if (!keySet) throw new Error(`there is no key set at ${url}`);
    return Response.json(keySet);
  }

  async function connect(): Promise<JWTVerifyGetKey> {
    const url = await ask(() => discoverKeySet(issuer));
    return createRemoteJWKSet(url, {
      cooldownDuration: PAUSE_MS,
      [customFetch]: () => ask(() => fetchKeySet(url.href)),
    });
  }

  return async (header, token) => {
    keys ??= connect().catch((error: unknown) => {
      keys = undefined;
      throw error;
    });
    return (await keys)(header, token);
  };
}
