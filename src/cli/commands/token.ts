import type { RateLimit, Selector } from "../../domain/rights.js";
import { type ApiToken, effectiveRights, type TokenRequest, tokenDocument } from "../../domain/token.js";
import { type GlobalOptions, report } from "../session.js";
import { table } from "../terminal/table.js";
import { duration, localTime } from "../terminal/text.js";

interface CreateOptions
  extends GlobalOptions,
    Pick<TokenRequest, "tenant" | "profile" | "allow" | "deny" | "quota" | "register" | "admin"> {
  scope?: string[];
  rateLimit?: RateLimit;
  expires?: string;
}

const rules = (verb: string, selector: Selector = {}) =>
  Object.entries(selector).map(([kind, values]) => `${verb} ${kind}=${values.join(",")}`);

function rightsOf({ terms }: ApiToken): string {
  const { admin, profile, register, rights } = terms;
  const granted = effectiveRights(terms).allow?.scopes;
  const { scopes, allow, deny, rate_limit: rate, quota } = rights;
  const parts = [
    admin && "admin",
    profile && `profile ${profile}`,
    scopes?.length && `scopes ${scopes.join(",")}`,
    ...rules("allow", allow),
    ...rules("deny", deny),
    rate && `${rate.calls}/${rate.per_seconds}s`,
    quota && `${quota.calls}/${quota.per}`,
    register.length && `register ${register.join(",")}`,
    granted && (granted.length > 0 ? "only tools that need those scopes" : "no tools"),
  ];
  return parts.filter(Boolean).join("; ") || "tools that need no scope";
}

function expiryOf({ expiresAt }: ApiToken): string {
  if (expiresAt === undefined) return "never";
  return expiresAt <= Date.now() ? "expired" : localTime(expiresAt);
}

const tokenTable = (tokens: ApiToken[]) =>
  table(tokens, [
    { heading: "NAME", cell: ({ name }) => name },
    { heading: "TENANT", cell: ({ terms }) => terms.tenant },
    { heading: "LAST USED", cell: ({ lastUsedAt: at }) => (at ? `${duration(Date.now() - at)} ago` : "never") },
    { heading: "EXPIRES", cell: expiryOf },
    { heading: "RIGHTS", cell: rightsOf, elastic: true },
  ]);

export function run(options: GlobalOptions): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const tokens = await gateway.identity.list(caller);
    return {
      json: () => ({ tokens: tokens.map(tokenDocument) }),
      lines: () =>
        tokens.length > 0 ? tokenTable(tokens) : ["There are no tokens. To make one, run toolcaddy token create NAME."],
    };
  });
}

/** The secret alone goes to stdout, so that a script can capture it. */
export function create(options: CreateOptions, name: string): Promise<void> {
  return report(options, async ({ gateway, caller, log }) => {
    const { tenant, profile, admin, register, allow, deny, quota } = options;
    const rights = { scopes: options.scope, allow, deny, rate_limit: options.rateLimit, quota };
    const request = { name, tenant, profile, admin, register, expires_at: options.expires, ...rights };
    const { token, secret } = await gateway.identity.create(caller, request);
    if (gateway.config.http.auth === "none") log.warn('http.auth is "none", so the gateway checks no tokens.');
    if (!options.json) log.info(`Created "${name}" (${rightsOf(token)}). Copy it now: it is not shown again.`);
    return { json: () => ({ ...tokenDocument(token), token: secret }), lines: () => [secret] };
  });
}

export function revoke(options: GlobalOptions, name: string): Promise<void> {
  return report(options, async ({ gateway, caller }) => {
    const token = await gateway.identity.revoke(caller, name);
    return { json: () => tokenDocument(token), lines: () => [`Revoked "${token.name}".`] };
  });
}
