import { settlesWithin } from "../../lib/async.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Embedder } from "../../models/embedder.js";
import type { VectorStore } from "../../store/derived.js";

/** A search waits no longer than this for the descriptions' first embedding. */
const WAIT_MS = 1000;
const RETRY_MS = 30_000;
/** Each model has its own range of cosines. A text's mean cosine with these shows where "unrelated" lies. */
const UNRELATED = [
  "Identifies garden birds by their song.",
  "Tunes a piano to concert pitch.",
  "Explains the rules of chess openings.",
  "Dates pottery from the Bronze Age.",
  "Plans the stitches of a woollen scarf.",
  "Charts the moons of Jupiter.",
];

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** The embeddings of the few descriptions that the config gives to agents and domains. */
export class ParentVectors {
  #vectors = new Map<string, Float32Array>();
  #loading: Promise<void> | undefined;
  #waiting: Promise<unknown> | undefined;
  #retryAt = 0;

  constructor(
    private readonly texts: readonly string[],
    private readonly embedder: Embedder,
    private readonly store: VectorStore,
  ) {}

  load(): Promise<void> {
    this.#loading ??= this.#embed().catch((error) => {
      [this.#loading, this.#waiting, this.#retryAt] = [undefined, undefined, Date.now() + RETRY_MS];
      throw error;
    });
    return this.#loading;
  }

  /** Never fails: without vectors, descriptions match by their words. */
  async ready(): Promise<void> {
    const { kind } = this.embedder.state();
    if (kind === "downloading" || kind === "unavailable" || Date.now() < this.#retryAt) return;
    this.#waiting ??= settlesWithin(this.load(), WAIT_MS);
    await this.#waiting;
  }

  /** How close each description is to a query: 0 for an unrelated one, and 1 for the same. */
  closenessTo(query: Float32Array): Map<string, number> {
    const cosineOf = (text: string) => {
      const vector = this.#vectors.get(text);
      return vector?.length === query.length ? dot(query, vector) : Number.NaN;
    };
    const floor = UNRELATED.reduce((sum, text) => sum + cosineOf(text), 0) / UNRELATED.length;
    return new Map(this.texts.map((text) => [text, (cosineOf(text) - floor) / (1 - floor) || 0]));
  }

  async #embed(): Promise<void> {
    const { embedder, store } = this;
    const texts = [...this.texts, ...UNRELATED];
    const known = await store.get(embedder.id, texts.map(fingerprintText));
    const missing = texts.filter((text) => !known.has(fingerprintText(text)));
    if (missing.length > 0) {
      const embedded = await embedder.embedDocuments(missing);
      const fresh = new Map(missing.map((text, at) => [fingerprintText(text), embedded[at] as Float32Array]));
      for (const [key, vector] of fresh) known.set(key, vector);
      // A store that refuses writes costs only the next start an embedding.
      await store.put(embedder.id, fresh).catch(() => {});
    }
    this.#vectors = new Map(texts.map((text) => [text, known.get(fingerprintText(text)) as Float32Array]));
  }
}
