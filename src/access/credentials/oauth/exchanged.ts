import { LRUCache } from "lru-cache";
import { forAccount } from "../../../domain/accounts.js";
import { type Attachment, bearing, type Credential, CredentialError, tokenIn } from "../credential.js";
import { type GrantDeps, IssuedToken } from "./issued-token.js";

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
    return bearing(await this.latest.get(refused && tokenIn(refused)));
  }

  refusal(): CredentialError {
    return new CredentialError(
      "login_required",
      `Server "${this.deps.target.name}" refused the token that was exchanged${forAccount(this.account)}.`,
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
