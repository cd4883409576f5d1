import type { Tool } from "../domain/tool.js";
import type { Hit } from "./ranking.js";

interface Succession {
  query: string;
  limit: number;
  /** Among the tools that this search may give. */
  successorOf(tool: Tool): Tool | undefined;
}

const isAskedForByName = ({ tool, score }: Hit, query: string) =>
  score === 1 && (query.includes(tool.id) || query.includes(tool.name));

const isOnlyAnnounced = ({ metadata: { deprecated_on } }: Tool) =>
  deprecated_on !== undefined && Date.parse(deprecated_on) > Date.now();

/** A deprecated tool often has the better words, having been named first. Its successor takes its place, and it follows. */
export function successorsFirst(ranked: readonly Hit[], { query, limit, successorOf }: Succession): Hit[] {
  const placed = new Map<string, Hit>();
  const entered = new Set<string>();
  function place(hit: Hit): void {
    const { tool } = hit;
    if (entered.has(tool.id)) return;
    entered.add(tool.id);
    const successor = isAskedForByName(hit, query) || isOnlyAnnounced(tool) ? undefined : successorOf(tool);
    const yields = successor !== undefined && !entered.has(successor.id);
    if (yields) {
      const own = ranked.find((other) => other.tool.id === successor.id);
      place({ ...hit, tool: successor, leads: hit.leads || own?.leads === true, signals: own?.signals });
    }
    placed.set(tool.id, yields ? { ...hit, leads: false } : hit);
  }
  for (const hit of ranked) place(hit);
  const hits = [...placed.values()];
  // Runners-up make the room, so that no step loses its best hit.
  while (hits.length > limit)
    hits.splice(
      hits.findLastIndex(({ leads }) => !leads),
      1,
    );
  return hits;
}
