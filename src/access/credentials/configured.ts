import { isDeepStrictEqual } from "node:util";
import type { AccountConfig } from "../../config/auth.js";
import type { Config } from "../../config/config.js";
import { endpointCredentials } from "../../config/entry-secrets.js";
import { forAccountPhrase, type SecretRef } from "../../domain/accounts.js";
import type { Secrets } from "../../domain/secrets.js";
import type { Egress } from "../network/egress.js";
import { readGrantedSecret, requireGrant } from "../network/grants.js";
import { IssuedToken } from "../oauth/issued-token.js";
import type { Fetch } from "./authorized-fetch.js";
import {
  type Attachment,
  bearerAttachment,
  bearerToken,
  type Credential,
  CredentialError,
  type CredentialTarget,
} from "./credential.js";
import { SecretsInUse } from "./secrets.js";

const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;

/** A credential that the config gives in full: a key, a password, variables, or a client that gets its own tokens. */
export class ConfiguredCredential implements Credential {
  private readonly supplied: SecretsInUse;
  private issued: IssuedToken | undefined;

  constructor(
    private readonly target: CredentialTarget,
    readonly account: string,
    private readonly config: AccountConfig,
    private readonly vault: Secrets,
  ) {
    this.supplied = new SecretsInUse(vault);
  }

  get secrets(): readonly string[] {
    return this.supplied.values;
  }

  attach(): Promise<Attachment> {
    return this.build(undefined);
  }

  async renew(refused: Attachment): Promise<Attachment | undefined> {
    const next = await this.build(refused);
    return isDeepStrictEqual(next, refused) ? undefined : next;
  }

  refusal(scopes?: readonly string[]): CredentialError {
    const need = scopes?.length ? `: it wants the scopes ${scopes.join(", ")}` : "";
    return new CredentialError(
      "login_required",
      `Server "${this.target.name}" refused the credentials in the config${forAccountPhrase(this.account)}${need}.`,
      "Check that they are right, and have not expired or been revoked.",
    );
  }

  private async build(refused: Attachment | undefined): Promise<Attachment> {
    const { headers, env } = this.config;
    const fresh = refused !== undefined;
    const own = await this.fromAuth(refused);
    const attachment = {
      query: own.query,
      headers: { ...(await this.readAll(headers, fresh)), ...own.headers },
      env: { ...(await this.readAll(env, fresh)), ...own.env },
    };
    if (Object.values(attachment.headers).every((value) => HEADER_VALUE.test(value))) return attachment;
    throw new CredentialError(
      "config_invalid",
      `A credential of server "${this.target.name}"${forAccountPhrase(this.account)} holds a character that HTTP doesn't allow.`,
      "Check it for line breaks.",
    );
  }

  private async fromAuth(refused: Attachment | undefined): Promise<Attachment> {
    const { auth } = this.config;
    const read = (ref: SecretRef) => this.read(ref, refused !== undefined);
    switch (auth?.type) {
      case "api_key": {
        const value = (auth.prefix ?? "") + (await read(auth.key));
        return auth.query ? { query: { [auth.query]: value } } : { headers: { [auth.header ?? "X-API-Key"]: value } };
      }
      case "bearer":
        return bearerAttachment(await read(auth.token));
      case "basic": {
        const pair = Buffer.from(`${auth.username}:${await read(auth.password)}`).toString("base64");
        this.supplied.add(pair);
        return { headers: { authorization: `Basic ${pair}` } };
      }
      case "env": {
        const env: Record<string, string> = {};
        for (const [name, ref] of Object.entries(auth.env)) env[name] = await read(ref);
        return { env };
      }
      case "client_credentials":
        this.issued ??= new IssuedToken({ target: this.target, auth, secrets: this.vault, supplied: this.supplied });
        return bearerAttachment(await this.issued.get(refused && bearerToken(refused)));
      default:
        return {};
    }
  }

  /** Beside its token, an account may set a region or a user's name, which must stay in results. */
  private async readAll(refs: Record<string, SecretRef> = {}, fresh: boolean): Promise<Record<string, string>> {
    const values: Record<string, string> = {};
    for (const [name, ref] of Object.entries(refs)) {
      values[name] = typeof ref === "string" ? ref : await this.read(ref, fresh);
    }
    this.supplied.add(...endpointCredentials({ kind: "stdio", command: "", args: [], env: values }));
    return values;
  }

  private async read(ref: SecretRef, fresh: boolean): Promise<string> {
    const value = await this.vault.read(ref, { fresh }).catch((error) => Promise.reject(CredentialError.from(error)));
    this.supplied.add(value);
    return value;
  }
}

export interface GrantedDeps {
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

/**
 * A credential of a server registered through the API. Its named secrets, and the tokens bought with them, go only to
 * addresses that their grants cover. That is checked for each request, so a grant that is withdrawn ends at once.
 */
export class GrantedCredential implements Credential {
  private readonly inner: ConfiguredCredential;
  private readonly named: string[];
  private lastGranted: string | URL = "";

  constructor(
    private readonly target: CredentialTarget,
    readonly account: string,
    given: AccountConfig,
    private readonly deps: GrantedDeps,
  ) {
    const { secrets, egress } = deps;
    const read: Secrets["read"] = (ref, options) =>
      typeof ref === "string"
        ? secrets.read(ref)
        : readGrantedSecret(deps, { ...ref, ...options, server: target.name, url: this.lastGranted });
    const toIssuer: Fetch = async (url, init) => {
      // An issuer's metadata can name any token endpoint. Only the request for a token carries the client's secret.
      if (init?.method === "POST") this.permit(url);
      return egress.fetch(url, init);
    };
    this.named = secretsNamedBy(given);
    this.inner = new ConfiguredCredential({ ...target, toIssuer }, account, given, { ...secrets, read });
  }

  get secrets(): readonly string[] {
    return this.inner.secrets;
  }

  async attach(to: string | URL = this.target.url ?? ""): Promise<Attachment> {
    this.permit(to);
    return this.inner.attach();
  }

  renew(refused: Attachment): Promise<Attachment | undefined> {
    return this.inner.renew(refused);
  }

  refusal(scopes?: readonly string[]): CredentialError {
    return this.inner.refusal(scopes);
  }

  private permit(url: string | URL): void {
    try {
      for (const secret of this.named) requireGrant(this.deps.config, { secret, server: this.target.name, url });
    } catch (error) {
      throw CredentialError.from(error);
    }
    this.lastGranted = url;
  }
}
