import { setMaxListeners } from "node:events";
import { LRUCache } from "lru-cache";
import type { Tool } from "../../domain/tool.js";
import { messageOf } from "../../lib/errors.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Embedder } from "../../models/embedder.js";
import { checkDimension, embedBlends, isMostlyLatin, queryPassages } from "./passages.js";
import type { ToolVectors } from "./tool-vectors.js";

const WAIT_MS = 1000;
/** A late answer still fills the cache, but requests to a provider that hangs must not pile up. */
const ABANDON_MS = 15_000;
const CACHED_QUERIES = 1000;
/** Below this share of tools with a vector, too much of the ranking would be guessed. */
const MIN_COVERAGE = 0.5;

/** The vector side of one search: cosines, or the reason that there are none. */
export interface QueryVectors {
  /** Nothing for a text that is to be ranked by keyword. */
  vectorOf(text: string): Float32Array | undefined;
  /** With each tool, by position; NaN where one has no vector. */
  cosinesOf(vector: Float32Array): Float32Array | undefined;
  degraded?: string;
}

/** A search's query, on its way through the model. */
export interface PendingQueryVectors {
  /** Waits a second at most for the query's vectors and the tools'. */
  wait(signal: AbortSignal | undefined): Promise<void>;
  /** What there is by now. To be used at once, as the table's rows move when tools change. */
  read(tools: readonly Tool[], admitted: Uint32Array): QueryVectors;
}

function waitBriefly(work: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : WAIT_MS);
    signal?.addEventListener("abort", done);
    work.then(done, done);
  });
}

/** Decides, search by search, whether vectors can take part. */
export class QueryEmbedder {
  readonly #embedder: Embedder;
  readonly #vectors: ToolVectors;
  /** By fingerprint: a text cut from a long request would keep all of that in memory. */
  readonly #queries = new LRUCache<string, Float32Array>({ max: CACHED_QUERIES });
  /** Why the last query could not be embedded, until one is. */
  #queryFailure: string | undefined;
  #shared: { signal: AbortSignal; since: number } | undefined;

  constructor(embedder: Embedder, vectors: ToolVectors) {
    this.#embedder = embedder;
    this.#vectors = vectors;
  }

  begin(texts: readonly string[]): PendingQueryVectors {
    const { label, latinOnly } = this.#embedder;
    const readable = [...new Set(texts)].filter((text) => text !== "" && (!latinOnly || isMostlyLatin(text)));
    const found = new Map<string, Float32Array>();
    const wasOutOfReach = this.#outage() !== undefined;
    const embedding = this.#embed(readable, found);
    return {
      wait: async (signal) => {
        const settled = this.#vectors.settle();
        if (readable.length === 0) return;
        await waitBriefly(wasOutOfReach ? this.#vectors.load() : Promise.all([embedding, settled]), signal);
      },
      read: (tools, admitted) => {
        const none = (degraded: string) => ({ cosinesOf: () => undefined, vectorOf: () => undefined, degraded });
        if (readable.length === 0 && texts.some(Boolean)) return none(`The model ${label} reads only Latin script.`);
        const rows = this.#vectors.rowsOf(tools);
        let embedded = 0;
        for (let at = 0; at < admitted.length; at++) if ((rows[admitted[at] as number] ?? -1) >= 0) embedded++;
        const shortfall = this.#shortfall(embedded, admitted.length);
        if (shortfall) return none(shortfall);
        if (found.size < readable.length) {
          return none(this.#outage() ?? this.#queryFailure ?? `The model ${label} did not answer within a second.`);
        }
        const { table } = this.#vectors;
        try {
          // The tools' vectors may have arrived after the query's.
          for (const query of found.values()) checkDimension(query, table.dimension);
        } catch (error) {
          return none(messageOf(error));
        }
        return {
          vectorOf: (text) => found.get(text),
          cosinesOf: (vector) => table.cosines(vector, rows),
        };
      },
    };
  }

  /** Why a search of these tools would now go by keyword, as far as can be told without the model. */
  degradedReason(embedded: number, total: number): string | undefined {
    return this.#shortfall(embedded, total) ?? this.#outage() ?? this.#queryFailure;
  }

  #outage(): string | undefined {
    const state = this.#embedder.state();
    return "reason" in state ? state.reason : undefined;
  }

  #shortfall(embedded: number, total: number): string | undefined {
    if (embedded >= MIN_COVERAGE * total) return undefined;
    return (
      this.#outage() ?? this.#vectors.failure?.message ?? `Only ${embedded} of ${total} tools are embedded so far.`
    );
  }

  /** Queries of the same second share one, as making a signal for each was a tenth of a search. */
  #deadline(): AbortSignal {
    const now = performance.now();
    if (!this.#shared || now - this.#shared.since > WAIT_MS) {
      this.#shared = { signal: AbortSignal.timeout(ABANDON_MS), since: now };
      setMaxListeners(0, this.#shared.signal);
    }
    return this.#shared.signal;
  }

  async #embed(texts: readonly string[], found: Map<string, Float32Array>): Promise<void> {
    const { table } = this.#vectors;
    for (const text of texts) {
      const cached = this.#queries.get(fingerprintText(text));
      if (cached && cached.length === table.dimension) found.set(text, cached);
    }
    const fresh = texts.filter((text) => !found.has(text));
    if (fresh.length === 0) return;
    try {
      const blends = await embedBlends(fresh.map(queryPassages), (passages) =>
        this.#embedder.embedQueries(passages, this.#deadline()),
      );
      blends.forEach((blend, at) => {
        const text = fresh[at] as string;
        checkDimension(blend, table.dimension);
        found.set(text, blend);
        this.#queries.set(fingerprintText(text), blend);
      });
      this.#queryFailure = undefined;
    } catch (error) {
      this.#queryFailure = messageOf(error);
    }
  }
}
