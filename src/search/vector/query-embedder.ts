/** Embeds a search's query, and decides for each search whether vectors can take part. */
import { LRUCache } from "lru-cache";
import type { Tool } from "../../domain/tool.js";
import { abortable, settlesWithin } from "../../lib/async.js";
import { messageOf } from "../../lib/errors.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import { favourThroughput } from "../../lib/v8-flags.js";
import type { Embedder } from "../../models/embedder.js";
import { canRead, checkDimension, embedQueries } from "./passages.js";
import { type Place, QueryQueue, settlesWhileMoving } from "./query-queue.js";
import type { ToolVectors } from "./tool-vectors.js";

/** For the vectors of new tools, and for a model that answers nothing. */
const WAIT_MS = 1000;
/** A model that has been idle loads in about half a second, but takes several on a busy machine. */
const LOAD_WAIT_MS = 10_000;
/** A late answer still fills the cache, but requests to a provider that hangs must not pile up. */
const ABANDON_MS = 15_000;
/** One agent seldom has more searches than this under way, so a longer queue means load. */
const BUSY_QUEUE = 6;
const CACHED_QUERIES = 1000;
/** Below this share of tools with a vector, too much of the ranking would be guessed. */
const MIN_COVERAGE = 0.5;

/** The vector side of one search: cosines, or the reason that there are none. */
export interface QueryVectors {
  /** Undefined for a text that is to be ranked by keyword. */
  vectorOf(text: string): Float32Array | undefined;
  /** The vector's cosine with each tool, by position. NaN where a tool has no vector. */
  cosinesOf(vector: Float32Array): Float32Array | undefined;
  degraded?: string;
}

/** A search's query, on its way through the model. */
interface PendingQueryVectors {
  /** Waits for a model on disk to load, for the query's turn, and a second at most for the tools' vectors. */
  wait(signal: AbortSignal | undefined): Promise<void>;
  /** The vectors that are ready by now. */
  read(tools: readonly Tool[], admitted: Uint32Array): QueryVectors;
}

function countEmbedded(admitted: Uint32Array, rows: Int32Array): number {
  if (!rows.includes(-1)) return admitted.length;
  let embedded = 0;
  for (let at = 0; at < admitted.length; at++) if ((rows[admitted[at] as number] ?? -1) >= 0) embedded++;
  return embedded;
}

export class QueryEmbedder {
  readonly #embedder: Embedder;
  readonly #vectors: ToolVectors;
  /** Keyed by fingerprint, since a text that was sliced from a long request would keep all of that in memory. */
  readonly #queries = new LRUCache<string, Float32Array>({ max: CACHED_QUERIES });
  /** Why the last query could not be embedded, until one is. */
  #queryFailure: string | undefined;
  readonly #queue = new QueryQueue();
  /** A search has given up on the model, which has answered nothing since. */
  #isSilent = false;

  constructor(embedder: Embedder, vectors: ToolVectors) {
    this.#embedder = embedder;
    this.#vectors = vectors;
  }

  begin(texts: readonly string[]): PendingQueryVectors {
    const { label } = this.#embedder;
    const readable = [...new Set(texts)].filter((text) => text !== "" && canRead(this.#embedder, text));
    const found = new Map<string, Float32Array>();
    const wasUnavailable = this.#modelFailure() !== undefined;
    const isLoading = ["idle", "loading"].includes(this.#embedder.state().kind);
    const place = this.#queue.join();
    if (this.#queue.length > BUSY_QUEUE) favourThroughput();
    const embedding = this.#embed(readable, found, place).finally(() => this.#queue.leave(place));
    return {
      wait: async (signal) => {
        const settled = this.#vectors.settle();
        if (readable.length === 0) return;
        if (isLoading) await settlesWithin(abortable(this.#loaded(embedding), signal), LOAD_WAIT_MS);
        const tools = wasUnavailable ? this.#vectors.load() : settled;
        await Promise.all([
          settlesWithin(abortable<unknown>(tools, signal), WAIT_MS),
          wasUnavailable || this.#awaitTurn(abortable(embedding, signal), place),
        ]);
      },
      read: (tools, admitted) => {
        const none = (degraded: string) => ({ cosinesOf: () => undefined, vectorOf: () => undefined, degraded });
        if (readable.length === 0 && texts.some(Boolean)) return none(`The model ${label} reads only Latin script.`);
        const embedded = countEmbedded(admitted, this.#vectors.rowsOf(tools));
        const tooFew = this.#tooFewVectors(embedded, admitted.length);
        if (tooFew) return none(tooFew);
        if (found.size < readable.length) {
          return none(this.#modelFailure() ?? this.#queryFailure ?? `The model ${label} did not answer in time.`);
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
          // The rows are read each time, as they move when tools change.
          cosinesOf: (vector) => this.#vectors.table.cosines(vector, this.#vectors.rowsOf(tools)),
        };
      },
    };
  }

  /** Why a search of these tools would now go by keyword, as far as can be told without the model. */
  degradedReason(embedded: number, total: number): string | undefined {
    return this.#tooFewVectors(embedded, total) ?? this.#modelFailure() ?? this.#queryFailure;
  }

  /** A query whose vector is cached needs no model. */
  #loaded(embedding: Promise<void>): Promise<unknown> {
    return Promise.race([embedding, this.#embedder.prepare()]);
  }

  async #awaitTurn(embedding: Promise<void>, place: Place): Promise<void> {
    const patienceMs = this.#isSilent ? WAIT_MS : (this.#embedder.longestPauseMs ?? WAIT_MS);
    if (!(await settlesWhileMoving(embedding, place, patienceMs))) this.#isSilent = true;
  }

  #modelFailure(): string | undefined {
    const state = this.#embedder.state();
    return "reason" in state ? state.reason : undefined;
  }

  #tooFewVectors(embedded: number, total: number): string | undefined {
    if (embedded >= MIN_COVERAGE * total) return undefined;
    return (
      this.#modelFailure() ??
      this.#vectors.failure?.message ??
      `Only ${embedded} of ${total} tools are embedded so far.`
    );
  }

  async #embed(texts: readonly string[], found: Map<string, Float32Array>, place: Place): Promise<void> {
    const { table } = this.#vectors;
    for (const text of texts) {
      const cached = this.#queries.get(fingerprintText(text));
      if (cached && cached.length === table.dimension) found.set(text, cached);
    }
    const fresh = texts.filter((text) => !found.has(text));
    if (fresh.length === 0) return;
    try {
      const vectors = await embedQueries(this.#embedder, fresh, AbortSignal.timeout(ABANDON_MS));
      this.#queue.answered(place);
      this.#isSilent = false;
      vectors.forEach((vector, at) => {
        const text = fresh[at] as string;
        checkDimension(vector, table.dimension);
        found.set(text, vector);
        this.#queries.set(fingerprintText(text), vector);
      });
      this.#queryFailure = undefined;
    } catch (error) {
      this.#queryFailure = messageOf(error);
    }
  }
}
