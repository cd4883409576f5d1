/** Gets vectors from the store where it can, and from the model otherwise. */
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Tool } from "../../domain/tool.js";
import { abortable, forEachInSlices } from "../../lib/async.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Log, ProgressListener } from "../../lib/log.js";
import type { Embedder } from "../../models/embedder.js";
import type { Claims } from "../../store/claims.js";
import type { VectorStore } from "../../store/derived.js";
import { checkDimension, embedBlends, toolPassages, toolVectorKey } from "./passages.js";
import type { VectorTable } from "./table.js";

const LOAD_BATCH = 1000;
const EMBED_BATCH = 32;
const FOLLOW_INTERVAL_MS = 250;

export interface VectorLoaderDeps {
  embedder: Embedder;
  vectors: VectorStore;
  claims: Claims;
  log: Log;
  /** Returns a test for the tools that a separate SQL worker embeds. This process only waits for their vectors. */
  leftToWorker?: (() => (tool: Tool) => boolean) | undefined;
  onProgress?: ProgressListener | undefined;
}

export function asModelFailure(error: unknown): GatewayError {
  return error instanceof GatewayError && error.code === "model_unavailable"
    ? error
    : new GatewayError("model_unavailable", messageOf(error), { cause: error });
}

/** Fills a table with the vectors of a set of tools: from the store where it can, and else from the model. */
export class VectorLoader {
  readonly #deps: VectorLoaderDeps;
  readonly #table: VectorTable;
  readonly #signal: AbortSignal;

  constructor(deps: VectorLoaderDeps, table: VectorTable, signal: AbortSignal) {
    this.#deps = deps;
    this.#table = table;
    this.#signal = signal;
  }

  /** Takes what the store has, without the model, and gives the tools that still lack a vector. */
  async load(tools: readonly Tool[]): Promise<Tool[]> {
    const byKey = new Map<string, Tool>();
    await forEachInSlices(tools, (tool) => {
      const key = toolVectorKey(tool);
      if (!this.#table.has(key)) byKey.set(key, tool);
    });
    return this.#loadStored([...byKey.values()]);
  }

  /** Embeds these tools, or waits for the process that is doing so, until all are done or `isWanted` turns false. */
  async embed(tools: readonly Tool[], isWanted: () => boolean): Promise<void> {
    let missing = [...tools];
    const report = (left: number) => {
      const total = tools.length;
      this.#deps.onProgress?.({ task: "embed", label: this.#deps.embedder.label, done: total - left, total });
    };
    const isLeftToWorker = this.#deps.leftToWorker?.() ?? (() => false);
    const embedAll = async () => {
      // Another process may have stored some of these while it held the claim.
      missing = await this.#loadStored(missing);
      const own = missing.filter((tool) => !isLeftToWorker(tool));
      missing = missing.filter(isLeftToWorker);
      if (own.length > 0) await abortable(this.#deps.embedder.prepare(this.#deps.onProgress), this.#signal);
      while (own.length > 0 && isWanted()) {
        await this.#embedBatch(own.splice(0, EMBED_BATCH));
        report(own.length + missing.length);
        await setImmediate();
      }
    };
    while (missing.length > 0 && isWanted()) {
      if (
        !missing.every(isLeftToWorker) &&
        (await this.#deps.claims.runExclusively(`embed:${this.#deps.embedder.id}`, embedAll))
      )
        continue;
      // Asking the store about a long list takes long, so it is asked less often.
      await sleep(FOLLOW_INTERVAL_MS + missing.length / 10, undefined, { signal: this.#signal });
      missing = await this.#loadStored(missing);
      report(missing.length);
    }
  }

  #lacking(tools: readonly Tool[]): Tool[] {
    return tools.filter((tool) => !this.#table.has(toolVectorKey(tool)));
  }

  async #loadStored(tools: readonly Tool[]): Promise<Tool[]> {
    const keys = this.#lacking(tools).map(toolVectorKey);
    for (let from = 0; from < keys.length && !this.#signal.aborted; from += LOAD_BATCH) {
      const stored = await this.#deps.vectors.get(this.#deps.embedder.id, keys.slice(from, from + LOAD_BATCH));
      for (const [key, vector] of stored) {
        if (vector.length === (this.#table.dimension ?? vector.length)) this.#table.set(key, vector);
      }
      await setImmediate();
    }
    return this.#lacking(tools);
  }

  async #embedBatch(tools: readonly Tool[]): Promise<void> {
    const { embedder, vectors } = this.#deps;
    const blends = await embedBlends(tools.map(toolPassages), (texts) => embedder.embedDocuments(texts, this.#signal));
    this.#signal.throwIfAborted();
    for (const blend of blends) checkDimension(blend, this.#table.dimension ?? blends[0]?.length);
    const byKey = new Map(tools.map((tool, at) => [toolVectorKey(tool), blends[at] as Float32Array]));
    for (const [key, vector] of byKey) this.#table.set(key, vector);
    await vectors.put(embedder.id, byKey);
  }
}

/** The vectors of plain texts. Each text is embedded once for all time, as the store keeps its vector. */
export async function embedAndStore(
  texts: readonly string[],
  embedder: Embedder,
  store: VectorStore,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: ProgressListener } = {},
): Promise<Float32Array[]> {
  const known = await store.get(embedder.id, texts.map(fingerprintText));
  const missing = [...new Set(texts)].filter((text) => !known.has(fingerprintText(text)));
  for (let done = 0; done < missing.length; done += EMBED_BATCH) {
    const batch = missing.slice(done, done + EMBED_BATCH);
    const vectors = await embedder.embedDocuments(batch, signal);
    const fresh = new Map(batch.map((text, at) => [fingerprintText(text), vectors[at] as Float32Array]));
    for (const [key, vector] of fresh) known.set(key, vector);
    await store.put(embedder.id, fresh);
    onProgress?.({ task: "embed", label: embedder.label, done: done + batch.length, total: missing.length });
  }
  return texts.map((text) => known.get(fingerprintText(text)) as Float32Array);
}
