/** Checks on an entry from the API, which the config file's entries don't need. */

import { secretsNamedBy } from "../../../access/credentials/configured.js";
import { requireGrant } from "../../../access/network/grants.js";
import type { CatalogParts } from "../../../catalog/parts.js";
import type { Config, ServerConfig } from "../../../config/config.js";
import { GatewayError } from "../../../lib/errors.js";
import type { JsonObject } from "../../../lib/json/values.js";
import { scanDefinition } from "../../../policy/scan/scan.js";
import { ADDRESS_KEYS, HIDDEN, settingsOf } from "./sealed-entries.js";

const HAS_SCHEME = /^\s*[a-z][\w+.-]*:\/\//i;

/** Checks what a request says, before anything is stored. Each address is checked again at each connection. */
export async function checkEntries(
  { config, egress }: CatalogParts<"config" | "egress">,
  entries: readonly JsonObject[],
): Promise<void> {
  const settings = entries.flatMap(settingsOf);
  const echoed = settings.find(({ text }) => text.endsWith(HIDDEN) || text.includes(`/${HIDDEN}`));
  if (echoed) {
    throw new GatewayError("request_invalid", `"${echoed.key}" holds ${HIDDEN}, which stands for a hidden value.`, {
      hint: "Send the value itself again, or use PATCH and leave that key out.",
    });
  }
  for (const { description, hint } of config.screening.hold === "none" ? [] : entries) {
    // These reach every model as part of a tool's description, where they could not be quarantined.
    const [finding] = scanDefinition({ description, hint });
    if (finding) throw new GatewayError("request_invalid", `The "description" or "hint" ${finding.reason}.`);
  }
  const addresses = settings.filter(
    ({ key, text, parent }) => parent !== "headers" && ADDRESS_KEYS.has(key) && HAS_SCHEME.test(text),
  );
  for (const url of new Set(addresses.map(({ text }) => text))) await egress.check(url);
}

/**
 * Refuses now what every call would be refused for: a named secret that is not granted where it would go.
 * `only` names the instances to check.
 */
export function checkSecretGrants(
  config: Pick<Config, "secrets">,
  { name, endpoint }: ServerConfig,
  only?: string[],
): void {
  if ("reason" in endpoint) return;
  const instances = endpoint.kind === "pool" && endpoint.instances.filter(({ id }) => only?.includes(id) ?? true);
  for (const direct of instances ? instances.map((instance) => instance.endpoint) : [endpoint]) {
    if (!("headers" in direct) || !direct.auth) continue;
    const { method, listing, accounts } = direct.auth;
    for (const account of [{ auth: method }, { auth: listing }, ...accounts.values()]) {
      const tokenUrl = account.auth?.type === "client_credentials" ? account.auth.token_url : undefined;
      for (const secret of secretsNamedBy(account)) {
        for (const url of [direct.url, tokenUrl]) if (url) requireGrant(config, { secret, server: name, url });
      }
    }
  }
}
