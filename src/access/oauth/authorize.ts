/** `toolcaddy login`: the authorization code flow with PKCE, and the loopback server that receives its redirect. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  OAuthError,
  registerClient,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from "@modelcontextprotocol/client";
import type { AuthOfType } from "../../config/auth.js";
import { isSecureUrl } from "../../config/sections.js";
import type { Secrets } from "../../domain/accounts.js";
import { unlessCancelled } from "../../lib/async.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import type { CredentialTarget } from "../credentials/credential.js";
import { Issuer, resourceIndicator } from "./issuer.js";
import type { Login } from "./logins.js";
import { tokensFrom } from "./tokens.js";

const PATH = "/callback";
const HEADERS = { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store", connection: "close" };

interface Callback {
  params: URLSearchParams;
  /** Shows the outcome in the browser. */
  reply(ok: boolean, text: string): Promise<void>;
}

/** Listens on loopback for the browser's return. A request without the right `state` is refused, and ends nothing. */
async function awaitRedirect(port: number, state: string) {
  const server = createServer();
  const callback = new Promise<Callback>((resolve) => {
    let arrived = false;
    server.on("request", ({ url = "" }, response) => {
      const params = new URLSearchParams(url.startsWith(`${PATH}?`) ? url.slice(PATH.length) : "");
      const closed = new Promise<void>((done) => response.once("close", done));
      const reply = (ok: boolean, text: string) => {
        response.writeHead(ok ? 200 : 400, HEADERS).end(text);
        return closed;
      };
      if (arrived || params.get("state") !== state) return void reply(false, "This is not the login under way.");
      arrived = true;
      resolve({ params, reply });
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new GatewayError("conflict", `Can't listen for the login's redirect: ${messageOf(error)}.`, {
      hint: 'Free that port, or change "redirect_port".',
    });
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    callback,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

const LOGIN_TIMEOUT_MS = 10 * 60_000;

type OAuth = AuthOfType<"oauth">;

export interface AuthorizeOptions {
  /** Beyond those that the config or the server names. */
  scopes?: readonly string[];
  signal?: AbortSignal;
  /** Shows the user where to log in. */
  onUrl(url: string): void;
}

/** What the server says to a request with no token. Some guard only one method. */
async function fetchChallenge({ url = "", headers }: CredentialTarget, { fetchFn }: Issuer) {
  for (const method of ["POST", "GET"]) {
    const response = await fetchFn(url, { method, headers, redirect: "manual" });
    await response.body?.cancel();
    if (response.status === 401) return extractWWWAuthenticateParams(response);
  }
  return {};
}

/** RFC 9728, then RFC 8414. A server that predates the first is its own issuer. */
async function discover(target: CredentialTarget, auth: OAuth, authServer: Issuer) {
  const { fetchFn } = authServer;
  const own = resourceIndicator(target);
  const challenge = await fetchChallenge(target, authServer);
  const described = await discoverOAuthProtectedResourceMetadata(own, challenge, fetchFn).catch(() => undefined);
  if (described && !auth.resource) {
    if (!checkResourceAllowed({ requestedResource: own, configuredResource: described.resource }))
      throw new Error(`the server claims to be another resource, ${described.resource}`);
  }
  const address = auth.issuer ?? described?.authorization_servers?.[0] ?? new URL(own).origin;
  if (!isSecureUrl(address)) throw new Error(`its address, ${address}, is not https`);
  const metadata = await discoverAuthorizationServerMetadata(address, { fetchFn });
  if (!metadata) {
    throw new GatewayError(
      "config_invalid",
      `Server "${target.name}" offers no login: ${address} has no OAuth metadata.`,
      {
        hint: 'If it takes a key, put that in its "auth". If it uses OAuth, give the "issuer" there.',
      },
    );
  }
  const scopes = auth.scopes ?? challenge.scope?.split(" ") ?? described?.scopes_supported ?? [];
  return { metadata, scopes, resource: auth.resource ?? described?.resource ?? own };
}

/** A client that the config names, else a metadata document, else one registered now. */
async function chooseClient(auth: OAuth, metadata: AuthorizationServerMetadata, redirect: string, authServer: Issuer) {
  if (auth.client_id) return authServer.client(auth.client_id, auth);
  if (auth.client_metadata_url && metadata.client_id_metadata_document_supported)
    return { client_id: auth.client_metadata_url };
  if (!metadata.registration_endpoint) {
    throw new GatewayError("config_invalid", `${metadata.issuer} does not register clients by itself.`, {
      hint: 'Register one there, and put its "client_id" and a "redirect_port" in the server\'s "auth".',
    });
  }
  const methods = metadata.token_endpoint_auth_methods_supported;
  const clientMetadata = {
    client_name: "Toolcaddy",
    application_type: "native",
    redirect_uris: [redirect],
    response_types: ["code"],
    grant_types: ["authorization_code", "refresh_token"].filter(
      (grant) => metadata.grant_types_supported?.includes(grant) ?? true,
    ),
    token_endpoint_auth_method:
      !methods || methods.includes("none")
        ? "none"
        : methods.find((method) => /^client_secret_(basic|post)$/.test(method)),
  };
  return registerClient(metadata.issuer, { metadata, clientMetadata, fetchFn: authServer.fetchFn });
}

function scopeParameter(scopes: string[], { scopes_supported }: AuthorizationServerMetadata): string | undefined {
  // An OpenID provider gives a refresh token only for this scope. Asking for it alone would displace the default scopes.
  const offline = scopes.length > 0 && scopes_supported?.includes("offline_access") ? ["offline_access"] : [];
  return [...new Set([...scopes, ...offline])].join(" ") || undefined;
}

function readAuthorizationCode(params: URLSearchParams, metadata: AuthorizationServerMetadata): string {
  // Checked first: an answer from another issuer isn't even to be quoted (RFC 9207).
  validateAuthorizationResponseIssuer({
    iss: params.get("iss") ?? undefined,
    expectedIssuer: metadata.issuer,
    issParameterSupported: metadata.authorization_response_iss_parameter_supported === true,
  });
  const code = params.get("code");
  if (code) return code;
  throw new OAuthError(params.get("error") ?? "invalid_request", params.get("error_description") ?? "no code");
}

/** `save` stores the login, before the browser is told that all is well. */
export async function authorize<T>(
  target: CredentialTarget,
  secrets: Secrets,
  options: AuthorizeOptions,
  save: (login: Login) => Promise<T>,
): Promise<T> {
  const auth: OAuth = target.auth?.method?.type === "oauth" ? target.auth.method : { type: "oauth" };
  const authServer = new Issuer(target, secrets);
  const { metadata, scopes, resource } = await authServer.attempt("be found", [], () =>
    discover(target, auth, authServer),
  );
  const { issuer } = metadata;
  const state = randomBytes(24).toString("base64url");
  const redirect = await awaitRedirect(auth.redirect_port ?? 0, state);
  try {
    const { grant, codeVerifier } = await authServer.attempt("start a login", [], async () => {
      const grant = {
        metadata,
        resource,
        clientInformation: await chooseClient(auth, metadata, redirect.url, authServer),
      };
      const scope = scopeParameter([...scopes, ...(options.scopes ?? [])], metadata);
      const started = await startAuthorization(issuer, { ...grant, redirectUrl: redirect.url, scope, state });
      if (!isSecureUrl(started.authorizationUrl.href)) throw new Error("its login page is not https");
      options.onUrl(started.authorizationUrl.href);
      return { grant, ...started };
    });
    const timeout = AbortSignal.timeout(LOGIN_TIMEOUT_MS);
    const signal = AbortSignal.any(options.signal ? [timeout, options.signal] : [timeout]);
    const { params, reply } = await unlessCancelled(redirect.callback, signal).catch(() => {
      const why = timeout.aborted ? `was not finished within ${LOGIN_TIMEOUT_MS / 60_000} minutes` : "was cancelled";
      throw new GatewayError("cancelled", `The login ${why}.`);
    });
    try {
      const { clientInformation } = grant;
      const answer = await authServer.attempt("finish the login", [clientInformation.client_secret], () =>
        exchangeAuthorization(issuer, {
          ...grant,
          authorizationCode: readAuthorizationCode(params, metadata),
          iss: params.get("iss") ?? undefined,
          codeVerifier,
          redirectUri: redirect.url,
          fetchFn: authServer.fetchFn,
        }),
      );
      const tokens = tokensFrom(answer);
      for (const token of [tokens.access, tokens.refresh]) if (token) secrets.remember(token);
      const client = auth.client_id ? { client_id: auth.client_id } : clientInformation;
      const saved = await save({ issuer, metadata, resource, client, tokens, addedScopes: options.scopes });
      await reply(true, `Toolcaddy is logged in to "${target.name}". You can close this page.`);
      return saved;
    } catch (error) {
      await reply(false, messageOf(error));
      throw error;
    }
  } finally {
    redirect.close();
  }
}
