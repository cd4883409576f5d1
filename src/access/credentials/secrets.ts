import { LRUCache } from "lru-cache";
import type { Config } from "../../config/config.js";
import { SecretReader } from "../../config/secret-reader.js";
import { credentialsOf } from "../../config/secrets.js";
import type { SecretRef } from "../../domain/accounts.js";

const KNOWN_LIMITS = { max: 1_000, maxSize: 2 * 1024 * 1024 };

export interface Secrets {
  /** `fresh` reads it again, as after the upstream has refused it. Rejects with `config_invalid`. */
  read(ref: SecretRef, options?: { fresh?: boolean }): Promise<string>;
  /** Notes a secret that came to be known while running, such as an access token. Noting it at each use keeps it known. */
  remember(value: string): void;
  /** Every secret that no log or record may show: those of all servers, the gateway's own, and the latest read or noted. */
  known(): readonly string[];
}

type SecretsConfig = Pick<Config, "secrets" | "servers" | "embeddings" | "chat" | "databaseUrl">;

function gatewaySecrets({ embeddings, chat, databaseUrl }: SecretsConfig): string[] {
  const { TOOLCADDY_ADMIN_TOKEN, TOOLCADDY_ENCRYPTION_KEY } = process.env;
  const modelKeys = [embeddings, chat].map((model) => model && "apiKey" in model && model.apiKey);
  const inDatabaseUrl = credentialsOf({ kind: "rest", url: databaseUrl, headers: {} });
  return [TOOLCADDY_ADMIN_TOKEN, TOOLCADDY_ENCRYPTION_KEY, ...modelKeys, ...inDatabaseUrl].flatMap((key) => key || []);
}

export function createSecrets({ config }: { config: SecretsConfig }): Secrets {
  const reader = new SecretReader();
  // Apart, so that a stream of short-lived tokens can't push out a key that was read once.
  const configured = recentValues();
  const noted = recentValues();
  let known: string[] | undefined;
  /** The parts of the config that `known` was made from, which a reload or a registration replaces. */
  let parts: unknown[] = [];

  function keep(values: LRUCache<string, true>, value: string): void {
    if (value === "" || values.get(value)) return;
    values.set(value, true);
    known = undefined;
  }

  return {
    async read(ref, options) {
      const value = typeof ref === "string" ? ref : await reader.read(config.secrets, ref.secret, options);
      keep(configured, value);
      return value;
    },
    remember: (value) => keep(noted, value),
    known() {
      const ofServers = config.servers.map((server) => server.secrets);
      const current = [config.chat, ...ofServers];
      if (current.length !== parts.length || current.some((part, at) => part !== parts[at])) known = undefined;
      parts = current;
      // The same array until its contents change, so that `redact` prepares it once.
      known ??= [...new Set([...ofServers.flat(), ...gatewaySecrets(config), ...configured.keys(), ...noted.keys()])];
      return known;
    },
  };
}

function recentValues(): LRUCache<string, true> {
  return new LRUCache({ ...KNOWN_LIMITS, sizeCalculation: (_, value) => value.length });
}
