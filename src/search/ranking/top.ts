/** Picks the best few tools by score, without sorting them all. */
import type { Tool } from "../../domain/tool.js";

/** The best of these positions that `matches` accepts, best first. Ties go by id, so that the order repeats. */
export function bestPositions(
  positions: ArrayLike<number>,
  scores: Float32Array,
  limit: number,
  tools: readonly Tool[],
  matches?: (position: number) => boolean | undefined,
): number[] {
  const idAt = (position: number) => tools[position]?.id ?? "";
  const bestFirst = (a: number, b: number) => (scores[b] ?? 0) - (scores[a] ?? 0) || (idAt(a) < idAt(b) ? -1 : 1);
  let kept: number[] = [];
  let floor = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < positions.length; at++) {
    const position = positions[at] as number;
    if ((scores[position] ?? 0) < floor || (matches && !matches(position))) continue;
    // Sorting only when the list has doubled keeps a large catalog to about one comparison for each tool.
    if (kept.push(position) <= 2 * limit) continue;
    kept = kept.sort(bestFirst).slice(0, limit);
    floor = scores[kept.at(-1) ?? position] ?? 0;
  }
  return kept.sort(bestFirst).slice(0, limit);
}
