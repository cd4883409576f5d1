import { LRUCache } from "lru-cache";
import { GatewayError, messageOf } from "../lib/errors.js";
import type { NamedSecrets } from "./named-secrets.js";
import type { Environment } from "./origin.js";
import { nearMiss } from "./problems.js";
import { readSecretSource } from "./secret-sources.js";

const MAX_READINGS = 1_000;

interface Reading {
  value: Promise<string>;
  /** Absent while it is under way. */
  doneAt?: number;
}

/** Reads named secrets. Those who ask at once share one reading, and a failed one is forgotten. */
export class SecretReader {
  /** By source, so that editing a secret in the config needs no invalidation. */
  readonly #readings = new LRUCache<string, Reading>({ max: MAX_READINGS });

  constructor(private readonly env: Environment = process.env) {}

  async read(secrets: NamedSecrets, name: string, { fresh = false } = {}): Promise<string> {
    const secret = Object.hasOwn(secrets, name) ? secrets[name] : undefined;
    if (!secret) {
      const meant = nearMiss(name, Object.keys(secrets));
      throw unreadable(name, `the config's "secrets" has no such entry${meant ? `, but has "${meant}"` : ""}`);
    }
    const { source, timeoutMs, ttlMs = Infinity } = secret;
    const key = JSON.stringify(source);
    let reading = this.#readings.get(key);
    if (!reading || (reading.doneAt !== undefined && (fresh || Date.now() - reading.doneAt >= ttlMs))) {
      reading = { value: readSecretSource(source, timeoutMs, this.env) };
      this.#readings.set(key, reading);
    }
    try {
      const value = await reading.value;
      reading.doneAt ??= Date.now();
      return value;
    } catch (error) {
      if (this.#readings.peek(key) === reading) this.#readings.delete(key);
      throw unreadable(name, messageOf(error));
    }
  }
}

function unreadable(name: string, cause: string): GatewayError {
  return new GatewayError("config_invalid", `The secret ${JSON.stringify(name)} can't be read: ${cause}.`, {
    details: { secret: name },
  });
}
