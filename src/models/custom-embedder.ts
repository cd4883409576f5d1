/** Embeddings from a function that a program passes to the library. */

import { withDeadline } from "../lib/async.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import { isJsonObject } from "../lib/json/values.js";
import {
  closedError,
  closingController,
  type Embedder,
  type EmbedderState,
  modelUnavailable,
  RecentFailure,
  unitVector,
} from "./embedder.js";

const BATCH_SIZE = 64;
const DEADLINE_MS = 120_000;
const SHAPE_HINT = '"embed" must give one array of numbers for each text, in their order, and all of one length.';

export interface EmbeddingProvider {
  /** Stored vectors are keyed by this, so change it whenever the same text would get another vector. */
  model: string;
  /** The most texts in one call. The default is 64. */
  batchSize?: number;
  /** One vector for each text, in their order. They need not have unit length. */
  embed(
    texts: string[],
    options: { purpose: "query" | "document"; signal: AbortSignal },
  ): PromiseLike<readonly ArrayLike<number>[]> | readonly ArrayLike<number>[];
}

function providerFault(provider: unknown): string | undefined {
  if (!isJsonObject(provider)) return 'be an object with "model" and "embed"';
  const { model, embed, batchSize = BATCH_SIZE } = provider;
  if (typeof model !== "string" || model.trim() === "") return 'have a "model", as the key of its vectors';
  if (typeof embed !== "function") return 'have an "embed" function';
  return Number.isInteger(batchSize) && Number(batchSize) > 0 ? undefined : 'have a whole "batchSize" above 0';
}

function isNumbers(value: unknown): value is ArrayLike<number> {
  if (Array.isArray(value)) return value.every((item) => typeof item === "number");
  return ArrayBuffer.isView(value) && "length" in value && typeof Reflect.get(value, 0) === "number";
}

/** The function is not trusted: all that it returns is checked, and it has a deadline. */
export class CustomEmbedder implements Embedder {
  readonly #provider: EmbeddingProvider;
  readonly id: string;
  readonly label: string;
  readonly isDefaultModel = false;
  readonly latinOnly = false;
  readonly #failure = new RecentFailure();
  readonly #closing = closingController();
  #dimensions: number | undefined;

  constructor(provider: EmbeddingProvider) {
    this.#provider = provider;
    const fault = providerFault(provider);
    if (fault) throw new GatewayError("config_invalid", `The "embeddings" option must ${fault}.`);
    this.id = `custom:${provider.model}`;
    this.label = provider.model;
  }

  state(): EmbedderState {
    return this.#failure.state ?? { kind: "ready" };
  }

  async prepare(): Promise<void> {}

  embedQueries(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.#embed(texts, "query", signal);
  }

  embedDocuments(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.#embed(texts, "document", signal);
  }

  async close(): Promise<void> {
    this.#closing.abort(closedError());
  }

  async #embed(texts: readonly string[], purpose: "query" | "document", signal: AbortSignal | undefined) {
    const { batchSize = BATCH_SIZE } = this.#provider;
    const vectors: Float32Array[] = [];
    for (let from = 0; from < texts.length; from += batchSize) {
      this.#closing.signal.throwIfAborted();
      const batch = texts.slice(from, from + batchSize);
      try {
        vectors.push(...this.#read(await this.#ask([...batch], purpose, signal), batch.length));
      } catch (error) {
        signal?.throwIfAborted();
        throw this.#failure.remember(error as GatewayError);
      }
      this.#failure.forget();
    }
    return vectors;
  }

  async #ask(texts: string[], purpose: "query" | "document", cancel: AbortSignal | undefined): Promise<unknown> {
    try {
      const signals = [cancel, this.#closing.signal];
      return await withDeadline(DEADLINE_MS, signals, (signal) => this.#provider.embed(texts, { purpose, signal }));
    } catch (error) {
      const cause = messageOf(error).replace(/\.$/, "");
      throw modelUnavailable(`The embedding provider ${this.label} failed: ${cause}.`, undefined, error);
    }
  }

  #read(answer: unknown, expected: number): Float32Array[] {
    const unusable = (fault: string) =>
      modelUnavailable(`The embedding provider ${this.label} returned ${fault}.`, SHAPE_HINT);
    if (!Array.isArray(answer)) throw unusable("no array");
    if (answer.length !== expected) throw unusable(`${answer.length} vectors for ${expected} texts`);
    let dimensions = this.#dimensions;
    const vectors = Array.from(answer, (values: unknown, at) => {
      if (!isNumbers(values)) throw unusable(`something other than an array of numbers at index ${at}`);
      const vector = unitVector(values);
      if (!vector) throw unusable(`a vector that is empty, all zeros or not finite at index ${at}`);
      dimensions ??= vector.length;
      if (vector.length !== dimensions) {
        throw unusable(`a vector of ${vector.length} dimensions where the others have ${dimensions}`);
      }
      return vector;
    });
    this.#dimensions = dimensions;
    return vectors;
  }
}
