import { z } from "zod";
import { accountIdFromKey, type SecretRef, SHARING, type Sharing } from "../domain/accounts.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import type { DirectEndpoint } from "./endpoints.js";
import { EntryProblem, parseEntry } from "./problems.js";
import { isSecureUrl } from "./sections.js";
import type { Variables } from "./variables.js";

export const AUTH_KEYS = ["auth", "credentials", "accounts", "list_auth"];

/** Values are checked after their variables are expanded. */
function entrySchema(variables: Variables) {
  const text = z.string().transform((value) => variables.expand(value));
  const secret = z
    .union([z.string(), z.strictObject({ secret: z.string().min(1) })], 'expected text or { "secret": NAME }')
    .transform((ref): SecretRef => (typeof ref === "string" ? variables.expandValue(ref) : ref));
  const address = text.refine(isSecureUrl, "expected an https:// address, or http:// on loopback");
  const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "expected a header's name");
  const env = z.record(z.string().min(1), secret);
  const client = {
    client_secret: secret.optional(),
    client_auth: z.enum(["client_secret_basic", "client_secret_post"]).optional(),
    issuer: address.optional(),
    scopes: z.array(text).optional(),
    resource: text.optional(),
  };
  const grant = <Type extends string>(type: Type) =>
    z.strictObject({
      type: z.literal(type),
      client_id: text,
      token_url: address.optional(),
      audience: text.optional(),
      ...client,
    });
  const auth = z.discriminatedUnion("type", [
    z.strictObject({
      type: z.literal("api_key"),
      key: secret,
      header: headerName.optional(),
      query: z.string().min(1).optional(),
      prefix: z.string().optional(),
    }),
    z.strictObject({ type: z.literal("bearer"), token: secret }),
    z.strictObject({ type: z.literal("basic"), username: text, password: secret }),
    z.strictObject({ type: z.literal("env"), env }),
    z.strictObject({
      type: z.literal("oauth"),
      client_id: text.optional(),
      client_metadata_url: address.optional(),
      redirect_port: z.int().min(1).max(65_535).optional(),
      ...client,
    }),
    grant("client_credentials"),
    grant("token_exchange"),
  ]);
  const account = z.strictObject({ auth, headers: z.record(headerName, secret), env }).partial();
  return z
    .object({ auth, list_auth: auth, credentials: z.enum(SHARING), accounts: z.record(z.string().min(1), account) })
    .partial();
}

type Entry = z.output<ReturnType<typeof entrySchema>>;
export type AuthInput = z.input<ReturnType<typeof entrySchema>>;
export type Auth = NonNullable<Entry["auth"]>;
export type AuthOfType<Type extends Auth["type"]> = Extract<Auth, { type: Type }>;
export type AccountConfig = NonNullable<Entry["accounts"]>[string];

export interface AuthConfig {
  sharing: Sharing;
  /** For every account that `accounts` lacks. Unless it is shared, it is of a type that gives each its own token. */
  method?: Auth;
  /** For listing alone. */
  listing?: Auth;
  accounts: ReadonlyMap<string, AccountConfig>;
}

/** mcporter writes `"auth": "oauth"`, and Cursor `"auth": { "CLIENT_ID": ... }`. */
function inOwnForm(auth: unknown): unknown {
  if (auth === "oauth") return { type: "oauth" };
  if (!isJsonObject(auth) || !("CLIENT_ID" in auth)) return auth;
  return { type: "oauth", client_id: auth.CLIENT_ID, client_secret: auth.CLIENT_SECRET, scopes: auth.scopes };
}

function faultIn({ auth, headers, env }: AccountConfig, { kind }: DirectEndpoint): string | undefined {
  if (kind === "stdio" && (headers || (auth && auth.type !== "env"))) return 'a stdio server takes only "env"';
  if (kind !== "stdio" && (env || auth?.type === "env")) return '"env" is only for a stdio server';
  if (auth?.type === "api_key" && auth.header && auth.query) return 'give "header" or "query", not both';
  // Left to discovery, the server would choose where the client's secret and the callers' tokens go.
  if ((auth?.type === "client_credentials" || auth?.type === "token_exchange") && !auth.issuer && !auth.token_url)
    return 'it needs an "issuer" or a "token_url"';
  return auth || Object.keys({ ...headers, ...env }).length > 0 ? undefined : "it is empty";
}

const isPersonal = (auth: Auth | undefined) => auth?.type === "oauth" || auth?.type === "token_exchange";

function assertSound({ auth, list_auth, accounts = {} }: Entry, sharing: Sharing, endpoint: DirectEndpoint): void {
  const parts = Object.entries(accounts).map(([name, account]): [string, AccountConfig] => [
    `accounts.${name}`,
    account,
  ]);
  if (list_auth) parts.push(["list_auth", { auth: list_auth }]);
  for (const [key, part] of auth ? [...parts, ["auth", { auth }] as const] : parts) {
    const misplaced = key !== "auth" && isPersonal(part.auth) && `"${part.auth?.type}" belongs in the server's "auth"`;
    const fault = faultIn(part, endpoint) ?? misplaced;
    if (fault) throw new EntryProblem(`${JSON.stringify(key)} is invalid: ${fault}`);
  }
  if (auth?.type === "token_exchange" && sharing !== "per_caller")
    throw new EntryProblem('a token exchange acts for one caller, so "credentials" must be "per_caller"');
  if (sharing === "shared") {
    if (parts.length === 0) return;
    throw new EntryProblem('"accounts" and "list_auth" need "credentials": "per_tenant" or "per_caller"');
  }
  const inHeaders = endpoint.kind !== "stdio" && new Headers(endpoint.headers).has("authorization");
  if (inHeaders || (auth && !isPersonal(auth))) {
    const what = inHeaders ? "its Authorization header" : 'its "auth"';
    throw new EntryProblem(`${what} would be shared, but "credentials" is "${sharing}"; move it into "accounts"`);
  }
}

export function readAuth(raw: JsonObject, endpoint: DirectEndpoint, variables: Variables): AuthConfig | undefined {
  if (!AUTH_KEYS.some((key) => key in raw)) return undefined;
  let entry: Entry;
  try {
    entry = parseEntry(entrySchema(variables), { ...raw, auth: inOwnForm(raw.auth) });
  } finally {
    // An unset variable is the real cause of whatever its empty value fails.
    variables.assertAllSet();
  }
  const sharing = entry.credentials ?? (entry.auth?.type === "token_exchange" ? "per_caller" : "shared");
  assertSound(entry, sharing, endpoint);
  const accounts = Object.entries(entry.accounts ?? {});
  return {
    sharing,
    method: entry.auth,
    listing: entry.list_auth,
    accounts: new Map(accounts.map(([name, account]) => [accountIdFromKey(sharing, name), account])),
  };
}
