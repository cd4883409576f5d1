import type { AccountConfig } from "../../config/auth.js";
import type { Config } from "../../config/config.js";
import type { Egress } from "../network/egress.js";
import { readGrantedSecret, requireGrant } from "../network/grants.js";
import type { Send } from "./authorized-fetch.js";
import { ConfiguredCredential } from "./configured.js";
import { type Attachment, type Credential, CredentialError, type Target } from "./credential.js";
import type { Secrets } from "./secrets.js";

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
    private readonly target: Target,
    readonly account: string,
    given: AccountConfig,
    private readonly deps: GrantedDeps,
  ) {
    const { secrets, egress } = deps;
    const read: Secrets["read"] = (ref, options) =>
      typeof ref === "string"
        ? secrets.read(ref)
        : readGrantedSecret(deps, { ...ref, ...options, server: target.name, url: this.lastGranted });
    const toIssuer: Send = async (url, init) => {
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
