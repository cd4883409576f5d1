/** Keeps the vectors of the current tools in memory, through changes to the set and failures of the model. */
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { Tool } from "../../domain/tool.js";
import { abortable, forEachInSlices } from "../../lib/async.js";
import { GatewayError, messageOf } from "../../lib/errors.js";
import { keptRuns } from "../../lib/incremental.js";
import { fingerprintText } from "../../lib/json/fingerprint.js";
import type { Log, ProgressListener } from "../../lib/log.js";
import { backOffMs } from "../../lib/retry.js";
import { MINUTE_MS } from "../../lib/time.js";
import { type Embedder, modelUnavailable } from "../../models/embedder.js";
import type { Claims } from "../../store/claims.js";
import type { VectorStore } from "../../store/derived.js";
import type { DerivedPartStore } from "../../store/derived-parts.js";
import { checkDimension, embedBlends, toolPassages, toolVectorKey } from "./passages.js";
import { restoreRows } from "./stored-rows.js";
import { VectorTable } from "./table.js";

const LOAD_BATCH = 1000;
const EMBED_BATCH = 32;
const FOLLOW_INTERVAL_MS = 250;
const BACK_OFF = { firstMs: 2_000, maxMs: 5 * MINUTE_MS };
/** About as many tools as a local model embeds in the time that a search may wait. */
const BRIEF_BACKLOG = 150;
/** Rows of removed tools are freed only past this share, since finding them takes a pass over every tool. */
const SPARE_ROWS = 0.05;

/** For each set of tools, the table that has all their vectors, by model. */
export type SharedTables = WeakMap<readonly Tool[], Map<string, VectorTable>>;

export interface ToolVectorsDeps {
  embedder: Embedder;
  vectors: VectorStore;
  /** Where the indexes of the first set of tools are kept for the next start. */
  derivedParts?: DerivedPartStore;
  /** Lets gateways in one process that have the same tools use one table. */
  sharedTables?: SharedTables;
  claims: Claims;
  log: Log;
  /** Returns a test for the tools that a separate SQL worker embeds. This process only waits for their vectors. */
  leftToWorker?: (() => (tool: Tool) => boolean) | undefined;
  onProgress?: ProgressListener | undefined;
}

export class ToolVectors {
  /** Other gateways may be using it, so rows are only added to it, and are removed from a copy. */
  table = new VectorTable();
  /** Why the last warm-up stopped short, until one succeeds. */
  failure: GatewayError | undefined;
  readonly #deps: ToolVectorsDeps;
  readonly #closing = new AbortController();
  #tools: readonly Tool[] = [];
  #embeddedTools: readonly Tool[] | undefined;
  #loading: { tools: readonly Tool[]; missing: Promise<Tool[]> } | undefined;
  #running: Promise<void> | undefined;
  #rows: { tools: readonly Tool[]; version?: number; rows: Int32Array } | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;
  /** Gives the function that stores the rows which the store lacked. */
  #restored: Promise<((table: VectorTable) => Promise<void>) | undefined> | undefined;
  #saving: Promise<unknown> | undefined;

  constructor(deps: ToolVectorsDeps) {
    this.#deps = deps;
  }

  setTools(tools: readonly Tool[]): void {
    this.#tools = tools;
  }

  /** Warms up in the background. After a failure it only reads the store, until the retry is due. */
  start(): void {
    (this.#retry ? this.load() : this.warm()).catch(() => {});
  }

  /** Brings in the stored vectors, without the model, and gives the tools that the store had none for. */
  load(): Promise<Tool[]> {
    if (this.#loading?.tools !== this.#tools)
      this.#loading = { tools: this.#tools, missing: this.#loadAll(this.#tools) };
    return this.#loading.missing;
  }

  /** What a search waits for: the stored vectors, and the missing ones if they are few. */
  async settle(): Promise<void> {
    if (this.#embeddedTools === this.#tools) return;
    this.start();
    const missing = await this.load();
    // A search doesn't wait for a separate SQL worker, which may take any time.
    if (this.#deps.leftToWorker) return;
    if (missing.length > 0 && missing.length <= BRIEF_BACKLOG && !this.failure) await this.#running?.catch(() => {});
  }

  async warm(): Promise<void> {
    while (this.#embeddedTools !== this.#tools) {
      this.#running ??= this.#run().finally(() => {
        this.#running = undefined;
      });
      await this.#running;
    }
  }

  /** Each tool's row in the table, or -1. */
  rowsOf(tools: readonly Tool[]): Int32Array {
    const { version } = this.table;
    if (this.#rows?.tools === tools && this.#rows.version === version) return this.#rows.rows;
    const rows = this.#knownRows(tools);
    for (let at = rows.indexOf(-1); at >= 0; at = rows.indexOf(-1, at + 1)) {
      rows[at] = this.table.rowOf(toolVectorKey(tools[at] as Tool));
    }
    this.#rows = { tools, version, rows };
    return rows;
  }

  /** Resolves once the claim is given up and the store is no longer in use. */
  async stop(): Promise<void> {
    clearTimeout(this.#retry);
    this.#closing.abort(new GatewayError("model_unavailable", "Search was closed before every tool was embedded."));
    await Promise.allSettled([this.#running, this.#loading?.missing]);
    await this.#saving;
  }

  /** The rows that were last found, which hold until rows are freed. -1 for any other tool. */
  #knownRows(tools: readonly Tool[]): Int32Array {
    const rows = new Int32Array(tools.length).fill(-1);
    const last = this.#rows;
    if (!last) return rows;
    for (const { from, to, length } of keptRuns(last.tools, tools))
      rows.set(last.rows.subarray(from, from + length), to);
    return rows;
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    const tools = this.#tools;
    const isWanted = () => tools === this.#tools && !signal.aborted;
    signal.throwIfAborted();
    clearTimeout(this.#retry);
    this.#retry = undefined;
    try {
      await this.#embedMissing(await this.load(), isWanted);
    } catch (error) {
      signal.throwIfAborted();
      const isModelFailure = error instanceof GatewayError && error.code === "model_unavailable";
      throw this.#fail(isModelFailure ? error : modelUnavailable(messageOf(error), undefined, error));
    }
    if (!isWanted()) return;
    if (this.table.size > tools.length * (1 + SPARE_ROWS)) {
      this.#rows = undefined;
      this.table = this.table.copy();
      this.table.keepOnly(new Set(tools.map(toolVectorKey)));
    }
    this.#offerTable(tools);
    this.#embeddedTools = tools;
    this.#saveRows();
    this.failure = undefined;
    this.#failures = 0;
  }

  #fail(failure: GatewayError): GatewayError {
    if (failure.message !== this.failure?.message)
      this.#deps.log.warn(`Tools could not be embedded. ${failure.message}`);
    this.failure = failure;
    this.#retry = setTimeout(() => this.warm().catch(() => {}), backOffMs(this.#failures++, BACK_OFF)).unref();
    return failure;
  }

  /** Takes what the store has, without the model, and gives the tools that still lack a vector. */
  async #loadAll(tools: readonly Tool[]): Promise<Tool[]> {
    const { derivedParts, embedder, sharedTables } = this.#deps;
    const whole = !this.#restored && this.table.size === 0 && sharedTables?.get(tools)?.get(embedder.id);
    if (whole) {
      [this.table, this.#rows, this.#restored] = [whole, undefined, Promise.resolve(undefined)];
      return [];
    }
    if (derivedParts && tools.length > 0) this.#restored ??= restoreRows(tools, this.table, derivedParts, embedder.id);
    await this.#restored;
    const byKey = new Map<string, Tool>();
    const rows = this.#knownRows(tools);
    this.#rows = { tools, rows };
    await forEachInSlices(tools, (tool, at) => {
      if (rows[at] !== -1) return;
      rows[at] = this.table.rowOf(toolVectorKey(tool));
      if (rows[at] === -1) byKey.set(toolVectorKey(tool), tool);
    });
    const missing = await this.#loadStored([...byKey.values()]);
    if (missing.length === 0 && tools === this.#tools) this.#offerTable(tools);
    this.#saveRows();
    return missing;
  }

  #offerTable(tools: readonly Tool[]): void {
    const { sharedTables, embedder } = this.#deps;
    sharedTables?.set(tools, new Map(sharedTables.get(tools)).set(embedder.id, this.table));
  }

  #saveRows(): void {
    this.#saving = Promise.all([this.#restored, this.#saving]).then(([save]) => save?.(this.table));
  }

  /** Embeds these tools, or waits for the process that is doing so, until all are done or `isWanted` turns false. */
  async #embedMissing(tools: readonly Tool[], isWanted: () => boolean): Promise<void> {
    let missing = [...tools];
    const { embedder, claims, onProgress } = this.#deps;
    const total = tools.length;
    const report = (left: number) => onProgress?.({ task: "embed", label: embedder.label, done: total - left, total });
    const isLeftToWorker = this.#deps.leftToWorker?.() ?? (() => false);
    const embedAll = async () => {
      // Another process may have stored some of these while it held the claim.
      missing = await this.#loadStored(missing);
      const own = missing.filter((tool) => !isLeftToWorker(tool));
      missing = missing.filter(isLeftToWorker);
      if (own.length > 0) await abortable(embedder.prepare(onProgress), this.#closing.signal);
      while (own.length > 0 && isWanted()) {
        await this.#embedBatch(own.splice(0, EMBED_BATCH));
        report(own.length + missing.length);
        await setImmediate();
      }
    };
    while (missing.length > 0 && isWanted()) {
      if (!missing.every(isLeftToWorker) && (await claims.runExclusively(`embed:${embedder.id}`, embedAll))) continue;
      // Asking the store about a long list takes long, so it is asked less often.
      await sleep(FOLLOW_INTERVAL_MS + missing.length / 10, undefined, { signal: this.#closing.signal });
      missing = await this.#loadStored(missing);
      report(missing.length);
    }
  }

  #lacking(tools: readonly Tool[]): Tool[] {
    return tools.filter((tool) => !this.table.has(toolVectorKey(tool)));
  }

  async #loadStored(tools: readonly Tool[]): Promise<Tool[]> {
    const keys = this.#lacking(tools).map(toolVectorKey);
    for (let from = 0; from < keys.length && !this.#closing.signal.aborted; from += LOAD_BATCH) {
      const stored = await this.#deps.vectors.get(this.#deps.embedder.id, keys.slice(from, from + LOAD_BATCH));
      for (const [key, vector] of stored) {
        if (vector.length === (this.table.dimension ?? vector.length)) this.table.set(key, vector);
      }
      await setImmediate();
    }
    return this.#lacking(tools);
  }

  async #embedBatch(tools: readonly Tool[]): Promise<void> {
    const { embedder, vectors } = this.#deps;
    const blends = await embedBlends(tools.map(toolPassages), (texts) =>
      embedder.embedDocuments(texts, this.#closing.signal),
    );
    this.#closing.signal.throwIfAborted();
    for (const blend of blends) checkDimension(blend, this.table.dimension ?? blends[0]?.length);
    const byKey = new Map(tools.map((tool, at) => [toolVectorKey(tool), blends[at] as Float32Array]));
    for (const [key, vector] of byKey) this.table.set(key, vector);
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
