/** Reads named secrets, and keeps track of every secret value that logs and records must not show. */

import { LRUCache } from "lru-cache";
import type { Config, ServerConfig, ServerList } from "../../config/config.js";
import { endpointCredentials } from "../../config/entry-secrets.js";
import { SecretReader } from "../../config/secret-reader.js";
import type { Secrets } from "../../domain/accounts.js";
import { incrementalFlatMap } from "../../lib/incremental.js";
import { proxiesInUse } from "../network/proxies.js";

const KNOWN_LIMITS = { max: 1_000, maxSize: 2 * 1024 * 1024 };

type SecretsConfig = Pick<
  Config,
  "secrets" | "embeddings" | "chat" | "databaseUrl" | "handlerDatabaseUrl" | "webhooks"
>;

const webhookSecrets = ({ webhooks }: SecretsConfig) =>
  webhooks.flatMap(({ endpoint }) =>
    "url" in endpoint ? [endpoint.url, ...(endpoint.secret ? [endpoint.secret] : [])] : [],
  );

function gatewaySecrets(
  { embeddings, chat, databaseUrl, handlerDatabaseUrl }: SecretsConfig,
  env: NodeJS.ProcessEnv,
): string[] {
  const own = [env.TOOLCADDY_ADMIN_TOKEN, env.TOOLCADDY_ENCRYPTION_KEY, env.TOOLCADDY_ENCRYPTION_KEY_FALLBACK];
  const modelKeys = [embeddings, chat].map((model) => model && "apiKey" in model && model.apiKey);
  const inDatabaseUrl = [databaseUrl, handlerDatabaseUrl].flatMap((url) =>
    endpointCredentials({ kind: "rest", url, headers: {} }),
  );
  const ofProxies = [...proxiesInUse(env).values()].map((proxy) => "login" in proxy && proxy.login?.password);
  return [...own, ...modelKeys, ...inDatabaseUrl, ...ofProxies].flatMap((key) => key || []);
}

interface SecretsDeps {
  config: SecretsConfig;
  env?: NodeJS.ProcessEnv;
  servers: Pick<ServerList, "all">;
}

export function createSecrets({ config, servers, env = process.env }: SecretsDeps): Secrets {
  const reader = new SecretReader(env);
  // Two caches, so that a stream of short-lived tokens can't push out a key that was read once.
  const configured = recentValues();
  const noted = recentValues();
  const secretsOf = incrementalFlatMap((server: ServerConfig) => server.secrets);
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
      const ofServers = secretsOf(servers.all());
      const current = [config.chat, config.webhooks, ofServers];
      if (current.length !== parts.length || current.some((part, at) => part !== parts[at])) known = undefined;
      parts = current;
      // The same array until its contents change, so that `redact` prepares it once.
      known ??= [
        ...new Set([
          ...ofServers,
          ...gatewaySecrets(config, env),
          ...webhookSecrets(config),
          ...configured.keys(),
          ...noted.keys(),
        ]),
      ];
      return known;
    },
  };
}

function recentValues(): LRUCache<string, true> {
  return new LRUCache({ ...KNOWN_LIMITS, sizeCalculation: (_, value) => value.length });
}

const MAX_KEPT = 64;

/** The secret values that one credential has used lately, which are redacted from what its server says. */
export class SecretsInUse {
  values: readonly string[] = [];
  readonly #secrets: Pick<Secrets, "remember">;

  constructor(secrets: Pick<Secrets, "remember">) {
    this.#secrets = secrets;
  }

  add(...values: (string | undefined)[]): void {
    for (const value of values) {
      if (!value || this.values.includes(value)) continue;
      this.#secrets.remember(value);
      this.values = [...this.values, value].slice(-MAX_KEPT);
    }
  }
}
