/** From a verified token's claims to a caller. */
import type { Config } from "../../config/config.js";
import type { OidcConfig } from "../../config/oidc.js";
import type { Caller } from "../../domain/caller.js";
import { hashOf } from "../../domain/token.js";
import { GatewayError } from "../../lib/errors.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";

/** By its whole name, which may be a URL; else as a path, such as `realm_access.roles`. */
function claim(claims: JsonObject, name: string): unknown {
  const child = (parent: unknown, key: string) =>
    isJsonObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
  return child(claims, name) ?? name.split(".").reduce<unknown>(child, claims);
}

const textsIn = (value: unknown) => [value].flat().filter((item) => typeof item === "string");

function scopesOf(claims: JsonObject, name: string | undefined): string[] {
  const value = name === undefined ? (claims.scope ?? claims.scp) : claim(claims, name);
  const scopes = textsIn(value).flatMap((text) => text.match(/\S+/g) ?? []);
  // To the policy a star is a wildcard. To an issuer that grants what it is asked for, it is just a character.
  return [...new Set(scopes)].filter((scope) => !scope.includes("*")).sort();
}

function tenantOf(claims: JsonObject, name: string): string {
  const value = claim(claims, name);
  if ((typeof value === "string" && value !== "") || Number.isSafeInteger(value)) return String(value);
  throw new GatewayError("forbidden", `The token names no single tenant in its "${name}" claim.`, {
    hint: "Ask the operator to have the issuer add it.",
  });
}

function profileOf({ profiles, default_profile }: OidcConfig, groups: string[], scopes: string[]): string | undefined {
  const match = profiles.find(
    ({ group, scope }) => (!group || groups.includes(group)) && (!scope || scopes.includes(scope)),
  );
  const profile = match?.profile ?? default_profile;
  if (profile !== undefined || profiles.length === 0) return profile;
  throw new GatewayError("forbidden", "None of the token's groups or scopes gives access to this gateway.", {
    hint: "Ask the operator, who maps them in oidc.profiles, or sets oidc.default_profile.",
  });
}

/** No claim marks the client credentials grant everywhere, so this goes by each large issuer's own sign of it. */
function isService(claims: JsonObject): boolean {
  const { sub, client_id, cid, azp, oid, gty, grant_type, idtyp, preferred_username } = claims;
  // The subject is the client itself in RFC 9068, Cognito, Okta and Google, and its own object in Entra ID.
  if ([client_id, cid, azp, oid].includes(sub) || idtyp === "app") return true;
  // Auth0 names the grant, and Keycloak gives each client a user of its own.
  const namesGrant = textsIn([gty, grant_type].flat()).some((grant) => /^client.credentials$/.test(grant));
  return namesGrant || /@clients$/.test(String(sub)) || /^service-account-/.test(String(preferred_username));
}

export function callerFromClaims(claims: JsonObject, oidc: OidcConfig, profiles: Config["profiles"]): Caller {
  const scopes = scopesOf(claims, oidc.claims.scopes);
  const groups = textsIn(claim(claims, oidc.claims.groups));
  const profile = profileOf(oidc, groups, scopes);
  const named = oidc.claims.tenant === undefined ? undefined : tenantOf(claims, oidc.claims.tenant);
  return {
    // A subject is unique only at its issuer, and the config may name another one day.
    principal: `oidc:${hashOf(oidc.issuer).slice(0, 8)}:${claims.sub}`,
    tenant: named ?? (profile && profiles[profile]?.tenant) ?? "default",
    surface: "http",
    admin:
      oidc.admin.groups.some((group) => groups.includes(group)) ||
      oidc.admin.scopes.some((scope) => scopes.includes(scope)),
    ...(profile !== undefined && { profile }),
    // An issuer may know anyone, and give any scope that is asked for, so only a profile grants tools.
    rights: { scopes, ...(profile === undefined && { allow: { scopes: [] } }) },
    user: !isService(claims),
  };
}
