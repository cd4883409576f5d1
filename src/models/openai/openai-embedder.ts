import type { OpenAiEmbeddings } from "../../config/config.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Embedder, EmbedderState } from "../embedder.js";
import { closedError, modelUnavailable, RecentFailure } from "../failures.js";
import { readVectors } from "./answer.js";
import { describeFailure, type Endpoint, type Patience, post, Refusal } from "./endpoint.js";

/** Someone is waiting for a query, and keyword search can answer without it. */
const FOR_QUERIES: Patience = { retries: 1, deadlineMs: 5000, longestWaitMs: 1000 };
const FOR_DOCUMENTS: Patience = { retries: 5, deadlineMs: 180_000, longestWaitMs: 60_000 };

/** The model's tokenizer is unknown. Bytes follow tokens across scripts better than characters do: about 200 here. */
const MAX_BYTES = 800;

export class OpenAiEmbedder implements Embedder {
  readonly id: string;
  readonly label: string;
  readonly isDefaultModel = false;
  readonly latinOnly = false;
  private readonly endpoint: Endpoint;
  private readonly failure = new RecentFailure();
  private readonly requests = new Set<AbortController>();
  private dimensions: number | undefined;
  private answering = false;
  private closed = false;

  constructor(private readonly config: OpenAiEmbeddings) {
    const { model, dimensions, queryPrefix, documentPrefix } = config;
    const url = new URL(config.url);
    url.pathname = url.pathname.replace(/(\/embeddings)?\/*$/, "/embeddings");
    const recipe = [url.origin + url.pathname, dimensions, queryPrefix, documentPrefix, MAX_BYTES];
    this.id = `openai:${model}:${fingerprintText(JSON.stringify(recipe))}`;
    this.label = model;
    this.endpoint = { url: url.href, apiKey: config.apiKey?.trim() };
    this.dimensions = dimensions;
  }

  state(): EmbedderState {
    return this.failure.state ?? { kind: this.answering ? "ready" : "idle" };
  }

  /** There is nothing to load, and a trial request may cost money. */
  async prepare(): Promise<void> {}

  async embedQueries(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    if (this.failure.error) throw this.failure.error;
    return this.embed(this.config.queryPrefix, texts, FOR_QUERIES, signal);
  }

  embedDocuments(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    return this.embed(this.config.documentPrefix, texts, FOR_DOCUMENTS, signal);
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const request of this.requests) request.abort(closedError());
  }

  private async embed(prefix: string, texts: readonly string[], patience: Patience, signal?: AbortSignal) {
    if (this.closed) throw closedError();
    const { model, dimensions, batchSize } = this.config;
    const request = new AbortController();
    const cancel = signal ? AbortSignal.any([signal, request.signal]) : request.signal;
    const vectors: Float32Array[] = [];
    this.requests.add(request);
    try {
      while (vectors.length < texts.length) {
        cancel.throwIfAborted();
        const input = texts.slice(vectors.length, vectors.length + batchSize).map((text) => asInput(prefix + text));
        const answer = await post(this.endpoint, { model, input, dimensions }, patience, cancel);
        vectors.push(...readVectors(answer, input.length, this.dimensions));
        this.dimensions = vectors[0]?.length;
        this.answering = true;
        this.failure.forget();
      }
      return vectors;
    } catch (error) {
      cancel.throwIfAborted();
      this.answering = false;
      throw this.failure.remember(
        modelUnavailable(`The embeddings endpoint ${describeFailure(this.endpoint, error)}`, hintFor(error)),
      );
    } finally {
      this.requests.delete(request);
    }
  }
}

/** Cuts between characters, and never gives the empty string, which OpenAI refuses. */
function asInput(text: string): string {
  const bytes = Buffer.alloc(MAX_BYTES);
  return bytes.toString("utf8", 0, bytes.write(text)) || " ";
}

function hintFor(error: unknown): string {
  if (!(error instanceof Refusal))
    return 'Check that "embeddings.url" is right, and that it serves "embeddings.model".';
  if (error.status === 401 || error.status === 403) return 'Check the API key under "embeddings".';
  if (error.transient) return "It will be tried again. If this lasts, check the service and your quota.";
  return 'Check the URL (it usually ends in /v1), the model, the dimensions and the batch size under "embeddings".';
}
