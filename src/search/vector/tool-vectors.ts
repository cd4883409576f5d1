/** Keeps the vectors of the current tools in memory, through changes to the set and failures of the model. */
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { backOffMs } from "../../lib/retry.js";
import { MINUTE_MS } from "../../lib/time.js";
import { asModelFailure, VectorLoader, type VectorLoaderDeps } from "./loader.js";
import { toolVectorKey } from "./passages.js";
import { VectorTable } from "./table.js";

const BACK_OFF = { firstMs: 2_000, maxMs: 5 * MINUTE_MS };
/** About as many tools as a local model embeds in the time that a search may wait. */
const BRIEF_BACKLOG = 150;
/** Rows of removed tools are freed only past this share, since finding them takes a pass over every tool. */
const SPARE_ROWS = 0.05;

export class ToolVectors {
  readonly table = new VectorTable();
  /** Why the last warm-up stopped short, until one succeeds. */
  failure: GatewayError | undefined;
  readonly #deps: VectorLoaderDeps;
  readonly #closing = new AbortController();
  readonly #loader: VectorLoader;
  #tools: readonly Tool[] = [];
  #embeddedTools: readonly Tool[] | undefined;
  #loading: { tools: readonly Tool[]; missing: Promise<Tool[]> } | undefined;
  #running: Promise<void> | undefined;
  #rows: { tools: readonly Tool[]; version: number; rows: Int32Array } | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;

  constructor(deps: VectorLoaderDeps) {
    this.#deps = deps;
    this.#loader = new VectorLoader(deps, this.table, this.#closing.signal);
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
      this.#loading = { tools: this.#tools, missing: this.#loader.load(this.#tools) };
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
      await this.#loader.embed(await this.load(), isWanted);
    } catch (error) {
      signal.throwIfAborted();
      throw this.#fail(asModelFailure(error));
    }
    if (!isWanted()) return;
    if (this.table.size > tools.length * (1 + SPARE_ROWS)) this.table.keepOnly(new Set(tools.map(toolVectorKey)));
    this.#embeddedTools = tools;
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
}
