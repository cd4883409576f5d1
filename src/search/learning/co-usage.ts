/** Counts the pairs of tools that a tenant's callers use one after the other. */
import { LRUCache } from "lru-cache";
import { DAY_MS } from "../../domain/lesson.js";
import type { EventStore, PastCall } from "../../store/events.js";
import type { UsedTogether } from "../graph/graph.js";

const LOOK_BACK_MS = 30 * DAY_MS;
/** Calls further apart than this belong to different tasks. */
const SAME_TASK_MS = 5 * 60_000;
const REFRESH_MS = 5 * 60_000;
/** A refresh waits this long, so that the search that set it off is answered first. */
const REFRESH_DELAY_MS = 1_000;
const MAX_TENANTS = 64;

function countPairs(calls: readonly PastCall[]): UsedTogether[] {
  const lastByCaller = new Map<string, PastCall>();
  const pairs = new Map<string, UsedTogether>();
  for (const call of calls) {
    const last = lastByCaller.get(call.caller);
    lastByCaller.set(call.caller, call);
    if (!last || last.toolId === call.toolId || call.at - last.at > SAME_TASK_MS) continue;
    const key = `${last.toolId} ${call.toolId}`;
    pairs.set(key, { first: last.toolId, second: call.toolId, count: (pairs.get(key)?.count ?? 0) + 1 });
  }
  return [...pairs.values()];
}

/** The counts are read from the record of calls, and cached for each tenant. */
export class CoUsage {
  readonly #events: Pick<EventStore, "calls">;
  readonly #known = new LRUCache<string, { pairs?: UsedTogether[]; askedAt: number }>({ max: MAX_TENANTS });

  constructor(events: Pick<EventStore, "calls">) {
    this.#events = events;
  }

  async read(tenant: string): Promise<UsedTogether[]> {
    const pairs = countPairs(await this.#events.calls(tenant, Date.now() - LOOK_BACK_MS));
    this.#known.set(tenant, { pairs, askedAt: Date.now() });
    return pairs;
  }

  /** The pairs as last read, without waiting. If they are old, they are read again shortly. */
  lastRead(tenant: string): UsedTogether[] | undefined {
    const { pairs, askedAt = 0 } = this.#known.get(tenant) ?? {};
    if (Date.now() - askedAt > REFRESH_MS) {
      this.#known.set(tenant, { pairs, askedAt: Date.now() });
      // The store may have closed by then.
      setTimeout(() => this.read(tenant).catch(() => {}), REFRESH_DELAY_MS).unref();
    }
    return pairs;
  }
}
