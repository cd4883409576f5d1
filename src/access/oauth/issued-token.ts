import { LRUCache } from "lru-cache";
import { forAccountPhrase } from "../../domain/accounts.js";
import type { Secrets } from "../../domain/secrets.js";
import {
  type Attachment,
  bearerAttachment,
  bearerToken,
  type Credential,
  CredentialError,
  type CredentialTarget,
} from "../credentials/credential.js";
import type { SecretsInUse } from "../credentials/secrets.js";
import type { Grant } from "./issuer.js";
import { isFresh, type Tokens } from "./tokens.js";

export interface GrantDeps {
  target: CredentialTarget;
  auth: Grant;
  secrets: Secrets;
  supplied: SecretsInUse;
}

/** A token that can be had again with no person's help, and so is kept only in memory. */
export class IssuedToken {
  private held: Tokens | undefined;
  private asking: Promise<string> | undefined;

  constructor(
    private readonly deps: GrantDeps,
    private readonly subject?: string,
  ) {}

  async get(refused?: string): Promise<string> {
    const { held } = this;
    if (held && held.access !== refused && isFresh(held)) return held.access;
    this.asking ??= this.ask().finally(() => {
      this.asking = undefined;
    });
    return this.asking;
  }

  private async ask(): Promise<string> {
    const { target, auth, secrets, supplied } = this.deps;
    const { Issuer } = await import("./issuer.js");
    this.held = await new Issuer(target, secrets).grant(auth, this.subject);
    supplied.add(this.held.access);
    return this.held.access;
  }
}

/** One caller may come from several clients, each with its own JWT. */
const MAX_SUBJECTS = 8;

/** A token for the server, got in exchange for the JWT that its caller last came with. */
export class ExchangedCredential implements Credential {
  private readonly bySubject = new LRUCache<string, IssuedToken>({ max: MAX_SUBJECTS });
  private latest: IssuedToken | undefined;

  constructor(
    readonly account: string,
    private readonly deps: GrantDeps,
  ) {}

  get secrets(): readonly string[] {
    return this.deps.supplied.values;
  }

  /** Throws without a JWT, even if the same principal came with one before. */
  present(jwt: string | undefined): void {
    if (!jwt) throw this.lacksJwt();
    this.latest = this.bySubject.get(jwt) ?? new IssuedToken(this.deps, jwt);
    this.bySubject.set(jwt, this.latest);
  }

  attach(): Promise<Attachment> {
    return this.renew();
  }

  async renew(refused?: Attachment): Promise<Attachment> {
    if (!this.latest) throw this.lacksJwt();
    return bearerAttachment(await this.latest.get(refused && bearerToken(refused)));
  }

  refusal(): CredentialError {
    return new CredentialError(
      "login_required",
      `Server "${this.deps.target.name}" refused the token that was exchanged${forAccountPhrase(this.account)}.`,
      'Check "resource", "audience" and "scopes" in its "auth".',
    );
  }

  private lacksJwt(): CredentialError {
    return new CredentialError(
      "login_required",
      `Server "${this.deps.target.name}" is reached by exchanging the caller's JWT, and this caller came without one.`,
      "Call over HTTP with a token from the OIDC issuer.",
    );
  }
}
