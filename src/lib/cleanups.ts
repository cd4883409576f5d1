/** Closes parts in the reverse of the order in which they were made, so each outlives the parts that use it. */
export class Cleanups {
  readonly #pending: (() => unknown)[] = [];
  #running: Promise<void> | undefined;

  add<Part extends { close(): unknown }>(part: Part): Part {
    this.defer(() => part.close());
    return part;
  }

  defer(cleanup: () => unknown): void {
    this.#pending.push(cleanup);
  }

  /** Runs every cleanup once, even if some fail, and then rejects with the first failure. */
  run(): Promise<void> {
    this.#running ??= this.#runAll();
    return this.#running;
  }

  async #runAll(): Promise<void> {
    const failures: unknown[] = [];
    for (const cleanup of this.#pending.toReversed()) {
      try {
        await cleanup();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }
}
