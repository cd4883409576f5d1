/** Parts that several gateways in one process use together. */

export interface Share<Part> {
  readonly part: Part;
  /** Ends this use of the part. The last use to end closes it. */
  close(): Promise<void>;
}

/** Keeps one part for each key, for as long as anyone uses it. A part that holds only memory needs no `close`. */
export class SharedParts<Part extends object> {
  readonly #open = new Map<string, { part: Part; shares: Set<Share<Part>> }>();

  share(key: string, create: () => Part): Share<Part> {
    const entry = this.#open.get(key) ?? { part: create(), shares: new Set() };
    this.#open.set(key, entry);
    const share: Share<Part> = {
      part: entry.part,
      close: async () => {
        if (!entry.shares.delete(share) || entry.shares.size > 0) return;
        this.#open.delete(key);
        await (entry.part as { close?(): unknown }).close?.();
      },
    };
    entry.shares.add(share);
    return share;
  }
}
