import { LRUCache } from "lru-cache";
import type { Embedder } from "../../models/embedder.js";
import type { LearningStore } from "../../store/learning.js";
import { embedBlends, isMostlyLatin } from "../vector/passages.js";
import { LessonIndex, type LessonSettings } from "./lesson-index.js";

const MAX_TENANTS = 64;
/** Small, since a search's own query may have to wait behind a batch. */
const BATCH_SIZE = 8;
const TIMEOUT_MS = 15_000;
const RETRY_MS = 60_000;

export function canRead(embedder: Embedder, text: string): boolean {
  return !embedder.latinOnly || isMostlyLatin(text);
}

/** Unit vectors, checked like any other that the model gives. */
export function embedWordings(embedder: Embedder, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
  return embedBlends(
    texts.map((text) => [{ text, weight: 1 }]),
    (distinct) => embedder.embedQueries(distinct, AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])),
  );
}

/** The books of the tenants that have searched in this process, kept in step with the store and the model. */
export class TenantLessons {
  readonly #books = new LRUCache<string, Promise<LessonIndex>>({ max: MAX_TENANTS });
  readonly #filled = new WeakMap<Promise<LessonIndex>, LessonIndex>();
  #embedding: Promise<void> | undefined;
  /** Whether some lesson may lack its vector. */
  #behind = false;
  #failedAt = 0;

  constructor(
    private readonly store: LearningStore,
    private readonly embedder: Embedder | undefined,
    private readonly settings: LessonSettings,
    private readonly closing: AbortSignal,
  ) {}

  open(tenant: string): Promise<LessonIndex> {
    const book = this.#books.get(tenant) ?? this.#fill(new LessonIndex(this.settings), tenant);
    if (!this.#books.has(tenant)) {
      this.#books.set(tenant, book);
      book.then(
        (filled) => this.#filled.set(book, filled),
        () => this.#books.delete(tenant),
      );
    }
    return book;
  }

  /** The book, if it needs no wait for the store. */
  ifLoaded(tenant: string): LessonIndex | undefined {
    const book = this.#books.get(tenant);
    return book && this.#filled.get(book);
  }

  async reload(toolId: string | undefined): Promise<void> {
    for (const [tenant, book] of [...this.#books]) await this.#fill(await book, tenant, toolId);
  }

  /** Embeds the lessons that are new, or were learned under another model. Until then they match by their words. */
  embedMissing(): Promise<void> | undefined {
    const { embedder } = this;
    if (!embedder || !this.#behind || Date.now() - this.#failedAt < RETRY_MS) return this.#embedding;
    this.#embedding ??= this.#embed(embedder)
      .catch(() => {
        // Search reports the model's failures, and status the store's.
        this.#failedAt = Date.now();
        this.#behind = true;
      })
      .finally(() => {
        this.#embedding = undefined;
      });
    return this.#embedding;
  }

  async idle(): Promise<void> {
    await this.#embedding;
  }

  async #fill(book: LessonIndex, tenant: string, toolId?: string): Promise<LessonIndex> {
    book.replace(await this.store.load(tenant, { toolId, model: this.embedder?.id }), toolId);
    this.#behind = true;
    return book;
  }

  async #embed(embedder: Embedder): Promise<void> {
    while (this.#behind) {
      this.#behind = false;
      for (const [tenant, opening] of [...this.#books]) {
        const book = await opening;
        const missing = book.unembedded().filter(({ wording }) => canRead(embedder, wording));
        while (missing.length > 0) {
          this.closing.throwIfAborted();
          const batch = missing.splice(0, BATCH_SIZE);
          const wordings = batch.map(({ wording }) => wording);
          const vectors = await embedWordings(embedder, wordings, this.closing);
          const embedded = batch.map((lesson, at) => ({ ...lesson, vector: vectors[at] as Float32Array }));
          book.addVectors(embedded);
          await this.store.putVectors(tenant, embedder.id, embedded);
        }
      }
    }
  }
}
