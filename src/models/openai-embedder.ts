/** Embeddings from any server that has OpenAI's embeddings API. */
import type { OpenAiEmbeddings } from "../config/config.js";
import { fingerprintText } from "../lib/json/fingerprint.js";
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
import { describeFailure, type Endpoint, HttpStatusError, post, type RequestLimits } from "./endpoint.js";

/** The vectors in the inputs' order. One bad vector fails them all, as it casts doubt on the rest. */
function readVectors(answer: string, count: number, dimensions: number | undefined): Float32Array[] {
  const entries = readEntries(answer);
  if (entries.length !== count) throw new Error(`it gave ${entries.length} vectors for ${count} texts`);
  const byIndex = new Map(
    entries.filter(isJsonObject).map((entry, position) => [entry.index ?? position, entry.embedding]),
  );
  let expected = dimensions;
  return entries.map((_, index) => {
    const values = byIndex.get(index);
    if (!Array.isArray(values)) throw new Error(`it gave no vector with the index ${index}`);
    const vector = values.every(Number.isFinite) ? unitVector(values) : undefined;
    if (!vector) throw new Error("it gave a vector of zeros, or one that is not finite");
    expected ??= vector.length;
    if (vector.length !== expected) throw new Error(`it gave ${vector.length} dimensions in place of ${expected}`);
    return vector;
  });
}

function readEntries(answer: string): unknown[] {
  try {
    const { data } = JSON.parse(answer);
    if (Array.isArray(data)) return data;
  } catch {
    // The parser's message would quote the answer.
  }
  throw new Error('its answer is not JSON with a "data" list');
}

/** Someone is waiting for a query, and keyword search can answer without it. */
const FOR_QUERIES: RequestLimits = { retries: 1, deadlineMs: 5000, longestWaitMs: 1000 };
const FOR_DOCUMENTS: RequestLimits = { retries: 5, deadlineMs: 180_000, longestWaitMs: 60_000 };

/** The model's tokenizer is unknown. Bytes follow tokens across scripts better than characters do: about 200 here. */
const MAX_BYTES = 800;

export class OpenAiEmbedder implements Embedder {
  readonly #config: OpenAiEmbeddings;
  readonly id: string;
  readonly label: string;
  readonly isDefaultModel = false;
  readonly latinOnly = false;
  readonly #endpoint: Endpoint;
  readonly #failure = new RecentFailure();
  readonly #closing = closingController();
  #dimensions: number | undefined;
  #answering = false;

  constructor(config: OpenAiEmbeddings) {
    this.#config = config;
    const { model, dimensions, queryPrefix, documentPrefix } = config;
    const url = new URL(config.url);
    url.pathname = url.pathname.replace(/(\/embeddings)?\/*$/, "/embeddings");
    const recipe = [url.origin + url.pathname, dimensions, queryPrefix, documentPrefix, MAX_BYTES];
    this.id = `openai:${model}:${fingerprintText(JSON.stringify(recipe))}`;
    this.label = model;
    this.#endpoint = { url: url.href, apiKey: config.apiKey?.trim() };
    this.#dimensions = dimensions;
  }

  state(): EmbedderState {
    return this.#failure.state ?? { kind: this.#answering ? "ready" : "idle" };
  }

  /** There is nothing to load, and a trial request may cost money. */
  async prepare(): Promise<void> {}

  async embedQueries(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    if (this.#failure.error) throw this.#failure.error;
    return this.#embed(this.#config.queryPrefix, texts, FOR_QUERIES, signal);
  }

  embedDocuments(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.#embed(this.#config.documentPrefix, texts, FOR_DOCUMENTS, signal);
  }

  async close(): Promise<void> {
    this.#closing.abort(closedError());
  }

  async #embed(prefix: string, texts: readonly string[], limits: RequestLimits, signal?: AbortSignal) {
    const { model, dimensions, batchSize } = this.#config;

    const vectors: Float32Array[] = [];

    try {
      while (vectors.length < texts.length) {
        const input = texts.slice(vectors.length, vectors.length + batchSize).map((text) => asInput(prefix + text));
        const answer = await post(this.#endpoint, { model, input, dimensions }, limits, signal, this.#closing.signal);
        vectors.push(...readVectors(answer, input.length, this.#dimensions));
        this.#dimensions = vectors[0]?.length;
        this.#answering = true;
        this.#failure.forget();
      }
      return vectors;
    } catch (error) {
      signal?.throwIfAborted();
      this.#closing.signal.throwIfAborted();
      this.#answering = false;
      throw this.#failure.remember(
        modelUnavailable(`The embeddings endpoint ${describeFailure(this.#endpoint, error)}`, hintFor(error)),
      );
    }
  }
}

/** Cuts between characters, and never gives the empty string, which OpenAI refuses. */
function asInput(text: string): string {
  const bytes = Buffer.alloc(MAX_BYTES);
  return bytes.toString("utf8", 0, bytes.write(text)) || " ";
}

function hintFor(error: unknown): string {
  if (!(error instanceof HttpStatusError))
    return 'Check that "embeddings.url" is right, and that it serves "embeddings.model".';
  if (error.status === 401 || error.status === 403) return 'Check the API key under "embeddings".';
  if (error.transient) return "It will be tried again. If this lasts, check the service and your quota.";
  return 'Check the URL (it usually ends in /v1), the model, the dimensions and the batch size under "embeddings".';
}
