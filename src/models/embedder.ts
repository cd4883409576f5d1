import type { ProgressListener } from "../lib/log.js";

export type EmbedderState =
  /** `idle` is ready to load on demand: nothing has to be downloaded first. */
  { kind: "idle" | "loading" | "ready" } | { kind: "downloading" | "unavailable"; reason: string };

/** Turns text into unit-length vectors. Every failure is a `model_unavailable` error. */
export interface Embedder {
  /** Names all that shapes a vector (provider, model, revision, pooling, prefixes), since vectors are keyed by it. */
  readonly id: string;
  /** For people: the model's name. */
  readonly label: string;
  readonly isDefaultModel: boolean;
  /** True for a model that is known to read only Latin script. */
  readonly latinOnly: boolean;
  state(): EmbedderState;
  /** Downloads and loads whatever is needed. The embed methods do so too; this is for a head start and progress. */
  prepare(onProgress?: ProgressListener): Promise<void>;
  /** Goes ahead of any documents that are queued. */
  embedQueries(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]>;
  embedDocuments(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]>;
  close(): Promise<void>;
}
