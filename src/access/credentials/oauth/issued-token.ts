import type { Target } from "../credential.js";
import type { Secrets } from "../secrets.js";
import type { Supplied } from "../supplied.js";
import type { Grant } from "./issuer.js";
import { isFresh, type Tokens } from "./tokens.js";

export interface GrantDeps {
  target: Target;
  auth: Grant;
  secrets: Secrets;
  supplied: Supplied;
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
