/** An account is whose credentials are used. Its id is `shared`, `tenant:TENANT` or `caller:TENANT/PRINCIPAL`. */

import { shellQuote } from "../lib/text.js";
import type { Caller } from "./caller.js";

export const SHARING = ["shared", "per_tenant", "per_caller"] as const;
export type Sharing = (typeof SHARING)[number];

export const SHARED_ACCOUNT = "shared";
/** The account with which the gateway lists a server whose callers have accounts of their own. No call uses it. */
export const LISTING_ACCOUNT = "listing";
export const DEFAULT_TENANT = "default";

export function accountId(sharing: Sharing, { tenant, principal }: Pick<Caller, "tenant" | "principal">): string {
  if (sharing === "shared") return SHARED_ACCOUNT;
  return sharing === "per_tenant" ? `tenant:${tenant}` : `caller:${encodeURIComponent(tenant)}/${principal}`;
}

function splitAtSlash(name: string): [tenant: string, principal: string] {
  const slash = name.indexOf("/");
  return slash < 0 ? [DEFAULT_TENANT, name] : [name.slice(0, slash), name.slice(slash + 1)];
}

/**
 * The account id for a key of the config's `accounts`: a tenant, or `TENANT/PRINCIPAL`, or a principal of the default
 * tenant.
 */
export function accountIdFromKey(sharing: Sharing, name: string): string {
  const [tenant, principal] = sharing === "per_caller" ? splitAtSlash(name) : [name, ""];
  return accountId(sharing, { tenant, principal });
}

export function parseAccountId(account: string): { tenant?: string; principal?: string } {
  const name = account.slice(account.indexOf(":") + 1);
  if (account.startsWith("tenant:")) return { tenant: name };
  if (!account.startsWith("caller:")) return {};
  const [tenant, principal] = splitAtSlash(name);
  return { tenant: decodeURIComponent(tenant), principal };
}

/** Words that end a sentence about an account: nothing, or ` for tenant "acme"`. */
export function forAccountPhrase(account: string): string {
  const { tenant, principal } = parseAccountId(account);
  if (principal !== undefined) return ` for caller ${JSON.stringify(principal)}`;
  return tenant === undefined ? "" : ` for tenant ${JSON.stringify(tenant)}`;
}

export function loginCommand(server: string, account: string, scopes: readonly string[] = []): string {
  const { tenant, principal } = parseAccountId(account);
  const words = ["toolcaddy", "login", server];
  if (tenant !== undefined && (principal === undefined || tenant !== DEFAULT_TENANT)) words.push("--tenant", tenant);
  if (principal !== undefined) words.push("--caller", principal);
  return [...words, ...scopes.flatMap((scope) => ["--scope", scope])].map(shellQuote).join(" ");
}

/** A credential as the config gives it: the value, or the name of an entry in `secrets`, which is read when needed. */
export type SecretRef = string | { secret: string };

export interface Secrets {
  /** `fresh` reads it again, as after the upstream has refused it. Rejects with `config_invalid`. */
  read(ref: SecretRef, options?: { fresh?: boolean }): Promise<string>;
  /**
   * Notes a secret that came to be known while running, such as an access token. Noting it at each use keeps it known.
   */
  remember(value: string): void;
  /**
   * Every secret that no log or record may show: those of all servers, the gateway's own, and the latest read or noted.
   */
  known(): readonly string[];
}
