import { LRUCache } from "lru-cache";
import { DAY_MS } from "../../domain/lesson.js";
import type { EventStore, PastCall } from "../../store/events.js";
import type { UsedTogether } from "../graph/graph.js";

const LOOK_BACK_MS = 30 * DAY_MS;
/** Calls further apart than this belong to different tasks. */
const SUCCESSION_MS = 5 * 60_000;
const REFRESH_MS = 5 * 60_000;
/** Long enough for the search that asked to have been answered. */
const REFRESH_DELAY_MS = 1_000;
const MAX_TENANTS = 64;

function countPairs(calls: readonly PastCall[]): UsedTogether[] {
  const lastOf = new Map<string, PastCall>();
  const pairs = new Map<string, UsedTogether>();
  for (const call of calls) {
    const last = lastOf.get(call.caller);
    lastOf.set(call.caller, call);
    if (!last || last.toolId === call.toolId || call.at - last.at > SUCCESSION_MS) continue;
    const key = `${last.toolId} ${call.toolId}`;
    pairs.set(key, { first: last.toolId, second: call.toolId, count: (pairs.get(key)?.count ?? 0) + 1 });
  }
  return [...pairs.values()];
}

/** The tools that each tenant's callers have used one after the other, read from the record of calls. */
export class CoUsage {
  readonly #known = new LRUCache<string, { pairs?: UsedTogether[]; askedAt: number }>({ max: MAX_TENANTS });

  constructor(private readonly events: Pick<EventStore, "calls">) {}

  async read(tenant: string): Promise<UsedTogether[]> {
    const pairs = countPairs(await this.events.calls(tenant, Date.now() - LOOK_BACK_MS));
    this.#known.set(tenant, { pairs, askedAt: Date.now() });
    return pairs;
  }

  /** For a search: what was last read, at once. If that is old, it is read again afterwards. */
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
