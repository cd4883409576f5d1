import { setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import { callerOf, hashOf } from "../../domain/token.js";
import { asGatewayError, GatewayError } from "../../lib/errors.js";
import type { ApiTokenStore } from "../../store/api-tokens.js";
import { type Admission, invalidToken } from "./admission.js";

const MAX_KNOWN = 10_000;
const MAX_UNKNOWN = 1_000;
const MARK_USED_EVERY_MS = 5 * 60_000;

interface Known {
  id: string;
  name: string;
  admission: Admission;
  revocation: AbortController;
  markedAt: number;
}

/** Checks API tokens. Each costs one read of the store, and from then on none. */
export class TokenCheck {
  /** By hash. One that gives way could not hear of its revocation, so its streams end, and its client connects again. */
  private readonly known = new LRUCache<string, Known>({
    max: MAX_KNOWN,
    disposeAfter: ({ revocation }) => revocation.abort(),
  });
  /** A secret is stored before anyone sees it, so one that is unknown stays so. */
  private readonly unknown = new LRUCache<string, true>({ max: MAX_UNKNOWN });
  private revocations = 0;

  constructor(private readonly tokens: Pick<ApiTokenStore, "byHash" | "markUsed">) {}

  async admit(secret: string): Promise<Admission> {
    const hash = hashOf(secret);
    const token = this.known.get(hash) ?? (await this.load(hash));
    if (!token) throw invalidToken("The token is unknown, or was revoked.");
    const now = Date.now();
    if (now >= (token.admission.expiresAt ?? Number.POSITIVE_INFINITY)) {
      throw invalidToken(`The token "${token.name}" has expired.`);
    }
    if (now - token.markedAt >= MARK_USED_EVERY_MS) {
      token.markedAt = now;
      setImmediate(() => this.tokens.markUsed(hash, now).catch(() => {}));
    }
    return token.admission;
  }

  forget(id: string): void {
    this.revocations++;
    for (const [hash, token] of [...this.known]) if (token.id === id) this.known.delete(hash);
  }

  forgetAll(): void {
    this.revocations++;
    this.known.clear();
    this.unknown.clear();
  }

  private async load(hash: string): Promise<Known | undefined> {
    if (this.unknown.get(hash)) return undefined;
    const before = this.revocations;
    const token = await this.tokens.byHash(hash).catch((cause: unknown) => {
      throw new GatewayError("store_unavailable", "The token can't be checked, as the store can't be read.", {
        hint: "Try again shortly.",
        details: asGatewayError(cause).details,
        cause,
      });
    });
    // What was read may have been revoked since.
    if (before !== this.revocations) return this.load(hash);
    if (!token) return void this.unknown.set(hash, true);

    const revocation = new AbortController();
    setMaxListeners(0, revocation.signal);
    const { id, name, expiresAt, lastUsedAt = 0 } = token;
    const admission = { caller: callerOf(token), expiresAt, revoked: revocation.signal };
    const known = this.known.get(hash) ?? { id, name, admission, revocation, markedAt: lastUsedAt };
    this.known.set(hash, known);
    return known;
  }
}
