import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { asModelFailure, VectorLoader, type VectorLoaderDeps } from "./loader.js";
import { toolVectorKey } from "./passages.js";
import { VectorTable } from "./table.js";

const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 300_000;
/** About as many tools as a local model embeds in the time that a search may wait. */
const BRIEF_BACKLOG = 150;
/** The share of rows that departed tools may keep, as finding them takes a pass over every tool. */
const SPARE_ROWS = 0.05;

/** Keeps the vectors of the current tools in memory, through changes to the set and failures of the model. */
export class ToolVectors {
  readonly table = new VectorTable();
  /** Why the last warm-up stopped short, until one succeeds. */
  failure: GatewayError | undefined;
  readonly #deps: VectorLoaderDeps;
  readonly #closing = new AbortController();
  readonly #warmUp: VectorLoader;
  #tools: readonly Tool[] = [];
  #warmTools: readonly Tool[] | undefined;
  #loading: { tools: readonly Tool[]; missing: Promise<Tool[]> } | undefined;
  #running: Promise<void> | undefined;
  #rows: { tools: readonly Tool[]; version: number; rows: Int32Array } | undefined;
  #retry: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;

  constructor(deps: VectorLoaderDeps) {
    this.#deps = deps;
    this.#warmUp = new VectorLoader(deps, this.table, this.#closing.signal);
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
      this.#loading = { tools: this.#tools, missing: this.#warmUp.load(this.#tools) };
    return this.#loading.missing;
  }

  /** Resolves when all that is worth a short wait is done: the stored vectors, and a few missing ones. */
  async settle(): Promise<void> {
    if (this.#warmTools === this.#tools) return;
    this.start();
    const missing = await this.load();
    // There is no telling when a worker will deliver.
    if (this.#deps.leftToWorker) return;
    if (missing.length > 0 && missing.length <= BRIEF_BACKLOG && !this.failure) await this.#running?.catch(() => {});
  }

  async warm(): Promise<void> {
    while (this.#warmTools !== this.#tools) {
      this.#running ??= this.#run().finally(() => {
        this.#running = undefined;
      });
      await this.#running;
    }
  }

  /** Each tool's row in the table, or -1. */
  rowsOf(tools: readonly Tool[]): Int32Array {
    const { version } = this.table;
    if (this.#rows?.tools !== tools || this.#rows.version !== version) {
      this.#rows = {
        tools,
        version,
        rows: Int32Array.from(tools.map((tool) => this.table.rowOf(toolVectorKey(tool)))),
      };
    }
    return this.#rows.rows;
  }

  /** Resolves once the claim is given up and the store is no longer in use. */
  async stop(): Promise<void> {
    clearTimeout(this.#retry);
    this.#closing.abort(new GatewayError("model_unavailable", "Search was closed before every tool was embedded."));
    await Promise.allSettled([this.#running, this.#loading?.missing]);
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    const tools = this.#tools;
    const isWanted = () => tools === this.#tools && !signal.aborted;
    signal.throwIfAborted();
    clearTimeout(this.#retry);
    this.#retry = undefined;
    try {
      await this.#warmUp.embed(await this.load(), isWanted);
    } catch (error) {
      signal.throwIfAborted();
      throw this.#fail(asModelFailure(error));
    }
    if (!isWanted()) return;
    if (this.table.size > tools.length * (1 + SPARE_ROWS)) this.table.keepOnly(new Set(tools.map(toolVectorKey)));
    this.#warmTools = tools;
    this.failure = undefined;
    this.#retryMs = FIRST_RETRY_MS;
  }

  #fail(failure: GatewayError): GatewayError {
    if (failure.message !== this.failure?.message)
      this.#deps.log.warn(`Tools could not be embedded. ${failure.message}`);
    this.failure = failure;
    this.#retry = setTimeout(() => this.warm().catch(() => {}), this.#retryMs).unref();
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    return failure;
  }
}
