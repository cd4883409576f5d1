import { isDeepStrictEqual } from "node:util";
import type { AccountConfig } from "../../config/auth.js";
import { credentialsOf } from "../../config/secrets.js";
import { forAccount, type SecretRef } from "../../domain/accounts.js";
import { type Attachment, bearing, type Credential, CredentialError, type Target, tokenIn } from "./credential.js";
import { IssuedToken } from "./oauth/issued-token.js";
import type { Secrets } from "./secrets.js";
import { Supplied } from "./supplied.js";

const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;

/** A credential that the config gives in full: a key, a password, variables, or a client that gets its own tokens. */
export class ConfiguredCredential implements Credential {
  private readonly supplied: Supplied;
  private issued: IssuedToken | undefined;

  constructor(
    private readonly target: Target,
    readonly account: string,
    private readonly config: AccountConfig,
    private readonly vault: Secrets,
  ) {
    this.supplied = new Supplied(vault);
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
      `Server "${this.target.name}" refused the credentials in the config${forAccount(this.account)}${need}.`,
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
      `A credential of server "${this.target.name}"${forAccount(this.account)} holds a character that HTTP doesn't allow.`,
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
        return bearing(await read(auth.token));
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
        return bearing(await this.issued.get(refused && tokenIn(refused)));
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
    this.supplied.add(...credentialsOf({ kind: "stdio", command: "", args: [], env: values }));
    return values;
  }

  private async read(ref: SecretRef, fresh: boolean): Promise<string> {
    const value = await this.vault.read(ref, { fresh }).catch((error) => Promise.reject(CredentialError.from(error)));
    this.supplied.add(value);
    return value;
  }
}
