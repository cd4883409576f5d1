import { errors, jwtVerify } from "jose";
import type { Config } from "../../config/config.js";
import type { OidcConfig } from "../../config/oidc.js";
import { GatewayError } from "../../lib/errors.js";
import type { Log } from "../../lib/log.js";
import { type Admission, invalidToken } from "./admission.js";
import { issuerKeys } from "./issuer-keys.js";
import { callerFromClaims } from "./jwt-claims.js";

/** Asymmetric only: with any other, whoever can check a token could also make one. */
const ALGORITHMS = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519".split(" ");
const CLOCK_TOLERANCE_SECONDS = 30;

/** In our own words, as the library's may quote the token. */
function faultOf(error: unknown, { issuer, audience }: OidcConfig): string {
  if (error instanceof errors.JWTExpired) return "has expired";
  if (error instanceof errors.JOSEAlgNotAllowed) return "is not signed with an asymmetric algorithm";
  if (!(error instanceof errors.JWTClaimValidationFailed)) return `is not a JWT signed by ${issuer}`;
  if (error.claim === "aud") return `is not meant for ${[audience].flat().join(" or ")}`;
  if (error.claim === "iss") return `was not issued by ${issuer}`;
  return error.claim === "nbf" ? "is not valid yet" : `has no valid "${error.claim}" claim`;
}

export type JwtCheck = (jwt: string) => Promise<Admission>;

export function createJwtCheck(oidc: OidcConfig, config: Pick<Config, "profiles">, log: Log): JwtCheck {
  const { issuer, audience } = oidc;
  const keys = issuerKeys(issuer, log);
  const terms = { issuer, audience, algorithms: ALGORITHMS, clockTolerance: CLOCK_TOLERANCE_SECONDS };

  return async (jwt) => {
    const { payload } = await jwtVerify(jwt, keys, terms).catch((error: unknown) => {
      throw error instanceof GatewayError ? error : invalidToken(`The token ${faultOf(error, oidc)}.`);
    });
    const { sub, exp, cnf } = payload;
    if (typeof sub !== "string" || sub === "") throw invalidToken('The token has no valid "sub" claim.');
    if (exp === undefined) throw invalidToken('The token has no valid "exp" claim.');
    if (cnf !== undefined) throw invalidToken("The token is bound to a key, and only bearer tokens are accepted.");
    return {
      caller: { ...callerFromClaims(payload, oidc, config.profiles), bearer: () => jwt },
      expiresAt: (exp + CLOCK_TOLERANCE_SECONDS) * 1000,
    };
  };
}
