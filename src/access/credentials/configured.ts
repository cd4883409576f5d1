/** A credential that the server's entry gives in full: a key, a password, variables, or a client that gets its own tokens. */

import { isDeepStrictEqual } from "node:util";
import type { AccountConfig } from "../../config/auth.js";
import type { Config } from "../../config/config.js";
import { endpointCredentials } from "../../config/entry-secrets.js";
import { parseHelperOutput } from "../../config/headers-helper.js";
import { forAccountPhrase, type SecretRef, type Secrets } from "../../domain/accounts.js";
import type { Egress } from "../network/egress.js";
import { requireGrant } from "../network/grants.js";
import { createIssuedToken, type IssuedToken } from "../oauth/issued-token.js";
import {
  type Attachment,
  bearerAttachment,
  bearerToken,
  type Credential,
  CredentialError,
  type CredentialTarget,
  type Fetch,
  HEADER_VALUE,
} from "./credential.js";
import { SecretsInUse } from "./secrets.js";

/**
 * A registered server's named secrets, and the tokens bought with them, go only to addresses that their grants cover.
 * That is checked for each request, so a grant that is withdrawn ends at once.
 */
export class ConfiguredCredential implements Credential {
  readonly #inUse: SecretsInUse;
  #issued: IssuedToken | undefined;
  readonly #target: CredentialTarget;
  readonly #config: AccountConfig;
  readonly #deps: ConfiguredDeps;

  constructor(
    target: CredentialTarget,
    readonly account: string,
    config: AccountConfig,
    deps: ConfiguredDeps,
  ) {
    this.#target = target;
    this.#config = config;
    this.#deps = deps;
    this.#inUse = new SecretsInUse(deps.secrets);
  }

  get secrets(): readonly string[] {
    return this.#inUse.values;
  }

  async attach(to: string | URL = this.#target.url ?? ""): Promise<Attachment> {
    this.#assertGranted(to);
    return this.#build(undefined);
  }

  async renew(refused: Attachment): Promise<Attachment | undefined> {
    const next = await this.#build(refused);
    return isDeepStrictEqual(next, refused) ? undefined : next;
  }

  refusal(scopes?: readonly string[]): CredentialError {
    const need = scopes?.length ? `: it wants the scopes ${scopes.join(", ")}` : "";
    return new CredentialError(
      "login_required",
      `Server "${this.#target.name}" refused the credentials in the config${forAccountPhrase(this.account)}${need}.`,
      "Check that they are right, and have not expired or been revoked.",
    );
  }

  #assertGranted(url: string | URL): void {
    if (!this.#target.registered) return;
    try {
      for (const secret of secretsNamedBy(this.#config))
        requireGrant(this.#deps.config, { secret, server: this.#target.name, url });
    } catch (error) {
      throw CredentialError.from(error);
    }
  }

  #issuerTarget(): CredentialTarget {
    const toIssuer: Fetch = async (url, init) => {
      // An issuer's metadata can name any token endpoint. Only the request for a token carries the client's secret.
      if (init?.method === "POST") this.#assertGranted(url);
      return this.#deps.egress.fetch(url, init);
    };
    return this.#target.registered ? { ...this.#target, toIssuer } : this.#target;
  }

  async #build(refused: Attachment | undefined): Promise<Attachment> {
    const { headers, env } = this.#config;
    const fresh = refused !== undefined;
    const own = await this.#fromAuth(refused);
    const attachment = {
      query: own.query,
      headers: { ...(await this.#readAll(headers, fresh)), ...own.headers },
      env: { ...(await this.#readAll(env, fresh)), ...own.env },
    };
    if (Object.values(attachment.headers).every((value) => HEADER_VALUE.test(value))) return attachment;
    throw new CredentialError(
      "config_invalid",
      `A credential of server "${this.#target.name}"${forAccountPhrase(this.account)} holds a character that HTTP doesn't allow.`,
      "Check it for line breaks.",
    );
  }

  async #fromAuth(refused: Attachment | undefined): Promise<Attachment> {
    const { auth } = this.#config;
    const read = (ref: SecretRef) => this.#read(ref, refused !== undefined);
    switch (auth?.type) {
      case "api_key": {
        const value = (auth.prefix ?? "") + (await read(auth.key));
        return auth.query ? { query: { [auth.query]: value } } : { headers: { [auth.header ?? "X-API-Key"]: value } };
      }
      case "bearer":
        return bearerAttachment(await read(auth.token));
      case "basic": {
        const pair = Buffer.from(`${auth.username}:${await read(auth.password)}`).toString("base64");
        this.#inUse.add(pair);
        return { headers: { authorization: `Basic ${pair}` } };
      }
      case "env": {
        const env: Record<string, string> = {};
        for (const [name, ref] of Object.entries(auth.env)) env[name] = await read(ref);
        return { env };
      }
      case "headers_helper": {
        const output = await read({ secret: auth.secret });
        try {
          return { headers: await this.#readAll(parseHelperOutput(output, this.#target.name), false) };
        } catch (error) {
          throw CredentialError.from(error);
        }
      }
      case "client_credentials":
        this.#issued ??= createIssuedToken({
          target: this.#issuerTarget(),
          auth,
          secrets: this.#deps.secrets,
          supplied: this.#inUse,
        });
        return bearerAttachment(await this.#issued.get(refused && bearerToken(refused)));
      default:
        return {};
    }
  }

  /** Only values that look like credentials are redacted: an account may also set a region or a user's name. */
  async #readAll(refs: Record<string, SecretRef> = {}, fresh: boolean): Promise<Record<string, string>> {
    const values: Record<string, string> = {};
    for (const [name, ref] of Object.entries(refs)) {
      values[name] = typeof ref === "string" ? ref : await this.#read(ref, fresh);
    }
    this.#inUse.add(...endpointCredentials({ kind: "stdio", command: "", args: [], env: values }));
    return values;
  }

  async #read(ref: SecretRef, fresh: boolean): Promise<string> {
    const value = await this.#deps.secrets
      .read(ref, { fresh })
      .catch((error) => Promise.reject(CredentialError.from(error)));
    this.#inUse.add(value);
    return value;
  }
}

export interface ConfiguredDeps {
  config: Pick<Config, "secrets">;
  secrets: Secrets;
  egress: Pick<Egress, "fetch">;
}

/** The named secrets that an account uses. */
export function secretsNamedBy({ auth, headers }: AccountConfig): string[] {
  return Object.values<unknown>({ ...auth })
    .concat(Object.values(headers ?? {}))
    .flatMap((ref) => (typeof ref === "object" && ref !== null && "secret" in ref ? String(ref.secret) : []));
}
