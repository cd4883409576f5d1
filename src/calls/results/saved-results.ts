/** Keeps oversized results behind handles, for the caller that they belong to. */
import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Caller, callerKey } from "../../domain/caller.js";
import { parseResultText } from "../../domain/result-value.js";
import { settlesWithin } from "../../lib/async.js";
import { GatewayError } from "../../lib/errors.js";
import { parseJson } from "../../lib/json/exact.js";
import { parseInSlices } from "../../lib/json/sliced-parse.js";
import type { JsonObject } from "../../lib/json/values.js";
import { LIMITS } from "../../lib/limits.js";
import type { OpenHandoverStore } from "../../store/postgres/handovers.js";

/** A result's text parts, with a line break between each. */
export interface SavedResult {
  text: string;
  /** Where each part that may be JSON starts and ends. */
  spans: (readonly [number, number])[];
  /** Blocks that go with every page. */
  warnings?: JsonObject[];
}

export function joinParts(parts: readonly string[]): SavedResult {
  const spans: SavedResult["spans"] = [];
  let start = 0;
  for (const part of parts) {
    if (/^\s*[[{]/.test(part)) spans.push([start, start + part.length]);
    start += part.length + 1;
  }
  return { text: parts.join("\n"), spans };
}

/** The one part that is JSON, or a list if there are several. It is parsed for each use, to keep only one copy in memory. */
export async function parseSavedJson({ text, spans }: SavedResult, parse = parseJson): Promise<unknown> {
  const values: unknown[] = [];
  for (const [start, end] of spans) {
    const parsed = await parseInSlices([text.slice(start, end).trim()], parse);
    if (parsed) values.push(parsed.value);
  }
  return values.length > 1 ? values : values[0];
}

/** The result as one value: its JSON, unless that is only the lesser part of it, and else its text. */
export async function savedValue(saved: SavedResult): Promise<unknown> {
  const { text, spans } = saved;
  const jsonLength = spans.reduce((sum, [start, end]) => sum + end - start, 0);
  const json = 2 * jsonLength >= text.length ? await parseSavedJson(saved) : parseResultText(text);
  return json === undefined ? text : json;
}

const IDLE_MINUTES = 30;
const MAX_RESULTS = 1000;
/** The largest message that a server may send must fit. */
const MAX_CHARACTERS = LIMITS.upstreamMessageBytes;
const SHARED = { kind: "result", lifeMs: IDLE_MINUTES * 60_000, maxCount: 5000, maxBytes: 512_000_000 } as const;
/** The call has run, so its answer does not wait long for a store that is slow or down. */
const SHARING_WAIT_MS = 2_000;

/** Results are kept in memory, and in the store for other nodes. When either is full, the one read longest ago goes. */
export function createSavedResults(handovers: OpenHandoverStore | undefined) {
  const cache = new LRUCache<string, SavedResult>({
    max: MAX_RESULTS,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ text }) => Math.max(1, text.length),
    ttl: IDLE_MINUTES * 60_000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    // A laptop's sleep counts as time passed.
    perf: { now: () => Date.now() },
  });
  const shared = handovers?.<SavedResult>(SHARED);
  /** Only a stateless HTTP caller's next request can reach another node. */
  const sharedFor = ({ surface, session }: Caller) => (surface === "http" && !session ? shared : undefined);

  return {
    async put(caller: Caller, saved: SavedResult): Promise<string> {
      if (saved.text.length > MAX_CHARACTERS) {
        const size = `${saved.text.length} characters, and at most ${MAX_CHARACTERS} can be kept`;
        throw new GatewayError("upstream_failed", `The call ran, but its result has ${size}.`, {
          hint: "Ask the tool for less at a time.",
        });
      }
      const handle = randomBytes(12).toString("hex");
      const key = callerKey(caller) + handle;
      cache.set(key, saved);
      const sharing = sharedFor(caller)?.put(key, saved);
      if (sharing) await settlesWithin(sharing, SHARING_WAIT_MS);
      return handle;
    },

    async get(caller: Caller, handle: string): Promise<SavedResult> {
      const key = callerKey(caller) + handle;
      const store = sharedFor(caller);
      const saved = cache.get(key) ?? (await store?.get(key));
      if (!saved) {
        throw new GatewayError(
          "not_found",
          "You have no result with this handle: it has expired, or was never yours.",
          {
            hint: `A result is kept for ${IDLE_MINUTES} minutes after it was last read, while there is room. Call the tool again, if that is safe to repeat.`,
          },
        );
      }
      cache.set(key, saved);
      store?.renew(key).catch(() => {});
      return saved;
    },
  };
}
