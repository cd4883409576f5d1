import type { SecretRef } from "./accounts.js";

export interface Secrets {
  /** `fresh` reads it again, as after the upstream has refused it. Rejects with `config_invalid`. */
  read(ref: SecretRef, options?: { fresh?: boolean }): Promise<string>;
  /**
   * Notes a secret that came to be known while running, such as an access token. Noting it at each use keeps it known.
   */
  remember(value: string): void;
  /**
   * Every secret that no log or record may show: those of all servers, the gateway's own, and the latest read or noted.
   */
  known(): readonly string[];
}
