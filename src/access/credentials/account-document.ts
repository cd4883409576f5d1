import { isoOrNull } from "../../lib/json/values.js";
import type { AccountInfo } from "./credentials.js";

/** An account as REST and `--json` give it. */
export function accountDocument({ server, tenant, principal, origin, issuer, loggedInAt }: AccountInfo) {
  return {
    server,
    tenant: tenant ?? null,
    caller: principal ?? null,
    origin,
    issuer: issuer ?? null,
    logged_in_at: isoOrNull(loggedInAt),
  };
}
