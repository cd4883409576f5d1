/** A grant lets a registered server use one of the operator's secrets, for certain hosts only. */
import type { Config } from "../../config/config.js";
import { GatewayError } from "../../lib/errors.js";
import { wildcardPattern } from "../../lib/text.js";
import { covers, formatHostPort, httpUrl, urlHostPort } from "./hosts.js";

interface SecretUse {
  secret: string;
  /** The name of the server that was registered through the API. */
  server: string;
  /** Where the secret is about to be sent. */
  url: string | URL;
}

/** The refusal is the same whether or not the secret exists. */
export function requireGrant(config: Pick<Config, "secrets">, use: SecretUse): void {
  const { secret, server } = use;
  const url = httpUrl(use.url);
  const target = urlHostPort(url);
  const grant = Object.hasOwn(config.secrets, secret) ? config.secrets[secret]?.grant : undefined;
  // Naming the port is how an operator agrees to a secret going out unencrypted.
  const hosts = grant?.hosts.filter((rule) => url.protocol === "https:" || rule.port !== undefined) ?? [];
  if (grant && wildcardPattern(grant.servers).test(server) && hosts.some((rule) => covers(rule, target))) return;
  const needed = JSON.stringify({ servers: [server], hosts: [formatHostPort(target)] });
  throw new GatewayError(
    "forbidden",
    `No secret ${JSON.stringify(secret)} is granted to server ${JSON.stringify(server)} for ${url.origin}.`,
    { hint: `The operator can add "grant": ${needed} to a secret in the config.` },
  );
}
