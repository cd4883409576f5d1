import { LRUCache } from "lru-cache";
import { messageOf } from "../lib/errors.js";
import { fingerprintText } from "../lib/json/fingerprint.js";
import type { Log } from "../lib/log.js";
import type { TokenCountStore } from "../store/derived.js";
import { isUnreachable, type Outage } from "../store/outage.js";
import { Tokenizer } from "./tokens/tokenizer.js";

/** Real o200k token counts, in the order of the texts. */
export interface TokenCounter {
  count(texts: readonly string[]): Promise<number[]>;
}

const CACHED_COUNTS = 10_000;
/** A sync's texts go a batch at a time, so that a reply's few never wait behind all of them. */
const BATCH_SIZE = 500;

/** Looks in memory, then in the store, and loads the tokenizer only for a text that was never counted. */
export function createTokenCounter(deps: {
  store: TokenCountStore;
  outage?: Pick<Outage, "unlessSilent">;
  log: Log;
}): TokenCounter & { close(): Promise<void> } {
  const { store, log } = deps;
  const cache = new LRUCache<string, number>({ max: CACHED_COUNTS });
  const tokenizer = new Tokenizer();
  let warned = false;

  function carryOn(error: unknown): undefined {
    if (isUnreachable(error)) return;
    if (!warned) log.warn(`Token counts are kept in memory only, since the store failed: ${messageOf(error)}`);
    warned = true;
  }

  const ifAtHand = <T>(work: Promise<T>) => (deps.outage?.unlessSilent(work) ?? work).catch(carryOn);

  async function countBatch(texts: readonly string[]): Promise<number[]> {
    const counts = new Map<string, number>();
    const missing = new Map<string, string>();
    const keys = texts.map((text) => {
      const key = fingerprintText(text);
      const cached = cache.get(key);
      if (cached === undefined) missing.set(key, text);
      else counts.set(key, cached);
      return key;
    });
    const learn = (found: Iterable<[string, number]> = []) => {
      for (const [key, count] of found) {
        counts.set(key, count);
        cache.set(key, count);
        missing.delete(key);
      }
    };

    if (missing.size > 0) learn(await ifAtHand(store.get([...missing.keys()])));
    if (missing.size > 0) {
      const fresh = await tokenizer.count(missing);
      learn(fresh);
      await ifAtHand(store.put(fresh));
    }
    return keys.map((key) => counts.get(key) as number);
  }

  return {
    async count(texts) {
      const counts: number[] = [];
      for (let start = 0; start < texts.length; start += BATCH_SIZE) {
        counts.push(...(await countBatch(texts.slice(start, start + BATCH_SIZE))));
      }
      return counts;
    },
    close: () => tokenizer.close(),
  };
}
