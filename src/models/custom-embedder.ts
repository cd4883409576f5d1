/** Embeddings from a function that a program passes to the library. */

import { withDeadline } from "../lib/async.js";
import { GatewayError, messageOf } from "../lib/errors.js";
import { isJsonObject } from "../lib/json/values.js";
import { type EmbedderState, modelUnavailable } from "./embedder.js";
import { type Purpose, RemoteEmbedder, UnusableVectors } from "./remote-embedder.js";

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

/** The function is not trusted: all that it returns is checked, and it has a deadline. */
export class CustomEmbedder extends RemoteEmbedder {
  readonly id: string;
  readonly label: string;
  protected readonly batchSize: number;
  readonly #provider: EmbeddingProvider;

  constructor(provider: EmbeddingProvider) {
    super();
    const fault = providerFault(provider);
    if (fault) throw new GatewayError("config_invalid", `The "embeddings" option must ${fault}.`);
    this.#provider = provider;
    this.id = `custom:${provider.model}`;
    this.label = provider.model;
    this.batchSize = provider.batchSize ?? BATCH_SIZE;
  }

  override state(): EmbedderState {
    return this.failure.state ?? { kind: "ready" };
  }

  protected request(texts: string[], purpose: Purpose, signals: (AbortSignal | undefined)[]): Promise<unknown> {
    return withDeadline(DEADLINE_MS, signals, (signal) => this.#provider.embed(texts, { purpose, signal }));
  }

  protected explain(error: unknown): GatewayError {
    const [subject, cause] = [`The embedding provider ${this.label}`, messageOf(error).replace(/\.$/, "")];
    if (error instanceof UnusableVectors) return modelUnavailable(`${subject} returned ${cause}.`, SHAPE_HINT);
    return modelUnavailable(`${subject} failed: ${cause}.`, undefined, error);
  }
}
