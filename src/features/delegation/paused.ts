import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Caller, callerRightsKey } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";
import { APPROVAL_MS } from "../../policy/confirmation/confirm.js";
import type { OpenHandoverStore } from "../../store/postgres/handovers.js";
import type { DelegationState } from "./api.js";

/** A request for approval waits this long, and then so does the approval. */
const LIFE_MS = 2 * APPROVAL_MS;
const TERMS = { kind: "delegation", lifeMs: LIFE_MS, maxCount: 1_000, maxBytes: 64_000_000 } as const;

export const newHandle = (): string => randomBytes(12).toString("hex");

/** Delegations that wait for an approval. Each is in one place and is taken once, so that no call is made twice. */
export function createPaused(handovers: OpenHandoverStore | undefined) {
  const here = new LRUCache<string, DelegationState>({
    max: TERMS.maxCount,
    maxSize: TERMS.maxBytes,
    sizeCalculation: (state) => JSON.stringify(state).length,
    ttl: LIFE_MS,
    ttlAutopurge: true,
  });
  const shared = handovers?.<DelegationState>(TERMS);
  const keyOf = (caller: Caller, domain: string, handle: string) =>
    JSON.stringify([callerRightsKey(caller), domain, handle]);

  return {
    async put(caller: Caller, domain: string, handle: string, state: DelegationState): Promise<void> {
      const key = keyOf(caller, domain, handle);
      if (shared) await shared.put(key, state);
      else here.set(key, state);
    },

    async take(caller: Caller, domain: string, handle: string): Promise<DelegationState> {
      const key = keyOf(caller, domain, handle);
      const state = shared ? await shared.take(key) : here.get(key);
      here.delete(key);
      if (state) return state;
      throw new GatewayError("not_found", "No delegation of yours in this domain is waiting under this handle.", {
        hint: "It has expired, or was resumed already. Delegate what is left as a new task, and say what was done.",
      });
    },
  };
}
