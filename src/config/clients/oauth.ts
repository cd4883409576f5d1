/** Turns a client's own OAuth settings for a server into our `auth`. */
import { createHash } from "node:crypto";
import { asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import type { ServerEntry } from "../entries.js";
import { EntryProblem } from "../problems.js";
import { without } from "./form.js";

/** The keys of an entry in which clients keep those settings. */
const COMMON_KEYS = [
  "oauth",
  "authProviderType",
  "oauthClientId",
  "oauthScopes",
  "oauthPublicClient",
  "oauthGrantType",
];
/** In any other client's entry, `scopes` is more likely a slip for `required_scopes`. */
export const OAUTH_KEYS = [...COMMON_KEYS, "scopes", "oauth_resource"];

/** Each of our keys, and what else clients call it. */
const SPELLINGS = {
  client_id: ["clientId", "CLIENT_ID", "oauthClientId"],
  client_secret: ["clientSecret", "CLIENT_SECRET"],
  client_auth: [],
  client_metadata_url: ["clientMetadataUrl"],
  issuer: ["authorization_server_issuer"],
  metadata_url: ["authServerMetadataUrl"],
  authorization_url: ["authorizationUrl"],
  token_url: ["tokenUrl"],
  registration_url: ["registrationUrl"],
  redirect_uri: ["redirectUri", "callback_url"],
  redirect_port: ["callbackPort", "callback_port", "redirectPort"],
  scopes: ["scope", "oauthScopes"],
  audience: ["audiences"],
  resource: [],
};

/** Codex ends the path with a hash of the server's URL. */
function codexRedirect(url: unknown, base: unknown = "http://127.0.0.1/callback"): string {
  const address = URL.parse(String(url))?.href.split("#")[0] ?? "";
  const id = createHash("sha256").update(address).digest().subarray(0, 9).toString("base64url");
  return `${String(base).replace(/\/$/, "")}/${id}`;
}

/** Where each client has the browser return, and so the address with which its `client_id` was registered. */
const REDIRECTS: Record<string, { uri: string; port?: number }> = {
  "claude-code": { uri: "http://localhost/callback" },
  copilot: { uri: "http://127.0.0.1/" },
  cursor: { uri: "http://localhost/callback", port: 8787 },
  gemini: { uri: "http://localhost/oauth/callback" },
  opencode: { uri: "http://127.0.0.1/mcp/oauth/callback", port: 19876 },
  vscode: { uri: "http://127.0.0.1/", port: 33418 },
};

/** Whose entry it is, where its place in the file shows that. */
export function clientOfEntry({ path, value }: ServerEntry, isGemini: boolean): string | undefined {
  const [section] = path;
  if (isGemini) return "gemini";
  if (section === "mcp_servers") return "codex";
  if (section === "context_servers") return "zed";
  if (section === "mcp" && asObject(value).type === "remote") return "opencode";
  const isEditors = (section === "servers" || section === "mcp") && !asObject(asObject(value).oauth).callbackPort;
  return isEditors && !asObject(value).auth ? "vscode" : undefined;
}

/** For a file that doesn't show whose it is. */
function clientOfBlock(block: JsonObject): string | undefined {
  if ("CLIENT_ID" in block) return "cursor";
  if (block.oauthClientId || "redirectPort" in block) return "copilot";
  if ("callbackPort" in block) return "claude-code";
  if (["enabled", "authorizationUrl", "tokenUrl", "audiences"].some((key) => key in block)) return "gemini";
  return "clientId" in block ? "claude-code" : undefined;
}

function ourKeys(block: JsonObject): JsonObject {
  const pairs = Object.entries(SPELLINGS).map(([ours, theirs]) => [
    ours,
    [ours, ...theirs].map((key) => block[key]).find((value) => value != null && String(value) !== ""),
  ]);
  const auth: JsonObject = Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
  if (typeof auth.scopes === "string") auth.scopes = auth.scopes.match(/\S+/g) ?? [];
  if (Array.isArray(auth.audience)) auth.audience = auth.audience.join(" ");
  if (/^\d+$/.test(String(auth.redirect_port))) auth.redirect_port = Number(auth.redirect_port);
  // Kiro gives only a host and a port.
  if (/^[\w.]+:\d+$/.test(String(auth.redirect_uri))) auth.redirect_uri = `http://${auth.redirect_uri}`;
  return auth;
}

/** Why the gateway can't get the token as the client does. */
function unsupportedKey(entry: JsonObject, block: JsonObject): string | undefined {
  const { authProviderType = "dynamic_discovery", oauthGrantType = "authorization_code" } = entry;
  if (oauthGrantType !== "authorization_code") return "oauthGrantType";
  if (authProviderType !== "dynamic_discovery") return "authProviderType";
  return ["enterpriseManaged", "xaa"].find((key) => block[key]);
}

/** Cursor and Copilot CLI keep their settings under `auth`. Ours has a `type`. */
const isClientBlock = (auth: unknown): auth is JsonObject =>
  isJsonObject(auth) && !("type" in auth) && Object.values(SPELLINGS).some((keys) => keys.some((key) => key in auth));

function hasOtherCredential(entry: JsonObject): boolean {
  const headers = [entry.headers, entry.http_headers, entry.env_http_headers].flatMap((one) =>
    Object.keys(asObject(one)),
  );
  return (
    Boolean(entry.bearer_token_env_var || entry.headersHelper) || headers.some((name) => /^authorization$/i.test(name))
  );
}

/**
 * The entry with `auth` in place of the client's keys. `client` is its id, where that is known, and `root` is its file.
 * Without any setting, a login needs no `auth`.
 */
export function withClientOAuth(entry: JsonObject, client?: string, root: JsonObject = {}): JsonObject {
  const { oauth, scopes, oauth_resource, oauthClientId, oauthScopes } = entry;
  if (entry.auth === undefined && !OAUTH_KEYS.some((key) => key in entry)) return entry;
  const kept = without(entry, ...(client === "codex" && !entry.command ? OAUTH_KEYS : COMMON_KEYS));
  const inAuth = isClientBlock(entry.auth) ? entry.auth : undefined;
  const hasOwnAuth = entry.auth != null && entry.auth !== "oauth" && !inAuth;
  if (hasOwnAuth || entry.command || (!inAuth && hasOtherCredential(entry))) return kept;

  const ofCodex = client === "codex" && { scopes, resource: oauth_resource };
  const block = { oauthClientId, oauthScopes, ...ofCodex, ...asObject(oauth), ...inAuth };
  const unsupported = unsupportedKey(entry, block);
  if (unsupported) throw new EntryProblem(`only its client can get the token that "${unsupported}" asks for`);
  const auth = ourKeys(block);
  if (asObject(oauth).enabled === false || Object.keys(auth).length === 0) return kept;

  if (client === "codex" && auth.client_id) {
    auth.redirect_uri ??= codexRedirect(entry.url, root.mcp_oauth_callback_url);
    auth.redirect_port ??= root.mcp_oauth_callback_port;
  }
  const usual = REDIRECTS[client ?? clientOfBlock(block) ?? ""];
  if (usual && !auth.redirect_uri && (auth.client_id || auth.redirect_port)) {
    const port = auth.redirect_port ?? usual.port;
    auth.redirect_uri = usual.uri;
    auth.redirect_port = port;
  }
  const given = Object.entries(auth).filter(([, value]) => value !== undefined);
  return { ...kept, auth: { type: "oauth", ...Object.fromEntries(given) } };
}
