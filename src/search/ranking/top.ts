import type { Tool } from "../../domain/tool.js";

/** Keeps the best few of the positions that it is offered. Ties go by id, so that the order repeats. */
export class TopK {
  /** A position that scores less has no chance. */
  floor = Number.NEGATIVE_INFINITY;
  #kept: number[] = [];

  constructor(
    private readonly scores: Float32Array,
    private readonly limit: number,
    private readonly tools: readonly Tool[],
  ) {}

  offer(position: number): void {
    if ((this.scores[position] ?? 0) < this.floor) return;
    // Sorting only when the list has doubled keeps a large catalog to about one comparison for each tool.
    if (this.#kept.push(position) <= 2 * this.limit) return;
    this.#kept = this.bestFirst();
    this.floor = this.scores[this.#kept.at(-1) ?? position] ?? 0;
  }

  bestFirst(): number[] {
    const { scores, tools } = this;
    return this.#kept
      .sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || ((tools[a]?.id ?? "") < (tools[b]?.id ?? "") ? -1 : 1))
      .slice(0, this.limit);
  }
}

/** The best few of these positions, best first. */
export function bestPositions(
  positions: Iterable<number>,
  scores: Float32Array,
  limit: number,
  tools: readonly Tool[],
): number[] {
  const top = new TopK(scores, limit, tools);
  for (const position of positions) top.offer(position);
  return top.bestFirst();
}
