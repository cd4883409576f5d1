import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { JsonObject } from "../../lib/json/values.js";

const BATCH_SIZE = 100;

/**
 * Scans many definitions on another thread, ahead of their review. Nobody waits for it: a definition that it has not
 * cleared by then, for whatever reason, is scanned as usual.
 */
export class Scout {
  readonly cleared = new WeakSet<JsonObject>();
  private readonly sent: JsonObject[][] = [];
  private batch: JsonObject[] = [];
  private worker: Worker | undefined;

  add(definition: JsonObject): void {
    if (this.batch.push(definition) < BATCH_SIZE) return;
    this.worker ??= this.start();
    this.worker.postMessage(this.batch);
    this.sent.push(this.batch);
    this.batch = [];
  }

  stop(): void {
    void this.worker?.terminate();
  }

  private start(): Worker {
    const file = createRequire(import.meta.url).resolve("#dist/policy/scan/scout-main.js");
    return new Worker(file, { execArgv: [] })
      .on("message", (clean: boolean[]) => {
        for (const [at, definition] of this.sent.shift()?.entries() ?? []) if (clean[at]) this.cleared.add(definition);
      })
      .on("messageerror", () => this.sent.shift())
      .on("error", () => {});
  }
}
