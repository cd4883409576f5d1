import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Tool } from "../../domain/tool.js";
import { abortable, forEachInSlices } from "../../lib/async.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import type { Log, ProgressListener } from "../../lib/log.js";
import type { Embedder } from "../../models/embedder.js";
import type { Claims } from "../../store/claims.js";
import type { VectorStore } from "../../store/derived.js";
import { isUnreachable } from "../../store/outage.js";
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
  /** Gives a test for the tools whose vectors are to be waited for, not made. */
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
  #storeFaultReported = false;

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

  /** Embeds these tools, or follows the process that is doing so, until all are done or `isWanted` turns false. */
  async embed(tools: readonly Tool[], isWanted: () => boolean): Promise<void> {
    let missing = [...tools];
    const report = (left: number) => {
      const total = tools.length;
      this.#deps.onProgress?.({ task: "embed", label: this.#deps.embedder.label, done: total - left, total });
    };
    const isLeft = this.#deps.leftToWorker?.() ?? (() => false);
    const embedAll = async () => {
      // The claim's last holder may have stored some since they were looked for.
      missing = await this.#loadStored(missing);
      const own = missing.filter((tool) => !isLeft(tool));
      missing = missing.filter(isLeft);
      if (own.length > 0) await abortable(this.#deps.embedder.prepare(this.#deps.onProgress), this.#signal);
      while (own.length > 0 && isWanted()) {
        await this.#embedBatch(own.splice(0, EMBED_BATCH));
        report(own.length + missing.length);
        await setImmediate();
      }
    };
    while (missing.length > 0 && isWanted()) {
      if (!missing.every(isLeft) && (await this.#exclusively(embedAll))) continue;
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
      const stored = await this.#deps.vectors
        .get(this.#deps.embedder.id, keys.slice(from, from + LOAD_BATCH))
        .catch((error) => this.#reportStoreFault(error));
      for (const [key, vector] of stored ?? []) {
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
    await vectors.put(embedder.id, byKey).catch((error) => this.#reportStoreFault(error));
  }

  /** A store that can't record a claim can't share vectors either, so then the work goes ahead unclaimed. */
  async #exclusively(work: () => Promise<void>): Promise<boolean> {
    let started: Promise<void> | undefined;
    try {
      return await this.#deps.claims.runExclusively(`embed:${this.#deps.embedder.id}`, () => (started = work()));
    } catch (error) {
      await (started ?? work());
      this.#reportStoreFault(error);
      return true;
    }
  }

  #reportStoreFault(error: unknown): undefined {
    if (this.#storeFaultReported || this.#signal.aborted || isUnreachable(error)) return;
    this.#storeFaultReported = true;
    this.#deps.log.warn(`Vectors are kept in memory only, as the store failed: ${messageOf(error)}`);
  }
}
