import type { Tool } from "../../domain/tool.js";
import type { Hit } from "./types.js";

/** A tool to give for the sake of a hit. */
export interface RelatedTool {
  tool: Tool;
  as: NonNullable<Hit["offeredAs"]>;
  /** A firm offer stands right after its hit. Any other waits behind the hits that search is surest of. */
  firm: boolean;
}

/** The hits that a guess never moves. */
const SURE_HITS = 5;

/** Cuts to the limit from the end, sparing the hits that lead and those in `kept`. */
export function cutTo(limit: number, hits: readonly Hit[], kept: ReadonlySet<Hit> = new Set()): Hit[] {
  const spare = [
    ...hits.filter((hit) => !hit.leads && kept.has(hit)),
    ...hits.filter((hit) => !hit.leads && !kept.has(hit)),
  ];
  const dropped = new Set(spare.slice(Math.max(0, limit - (hits.length - spare.length))));
  return hits.filter((hit) => !dropped.has(hit));
}

/** Adds the offers, the most needed first, in place of the last runners-up. Scores still fall down the list. */
export function withRelatedTools(ranked: readonly Hit[], offers: readonly RelatedTool[], limit: number): Hit[] {
  const hits = [...ranked];
  const placed = new Set<Hit>();
  const offered = new Set<Tool>();
  for (const { tool, as, firm } of offers) {
    const now = hits.findIndex((hit) => hit.tool === tool);
    if (offered.has(tool) || hits[now]?.leads) continue;
    offered.add(tool);
    const afterHit = hits.findIndex((hit) => hit.tool.id === as.of) + 1;
    let at = Math.min(hits.length, firm ? afterHit : Math.max(afterHit, SURE_HITS));
    while (hits[at]?.leads || placed.has(hits[at] as Hit)) at++;

    const stays = now !== -1 && now <= at;
    const score = stays ? (hits[now] as Hit).score : Math.min(...hits.slice(0, at).map((hit) => hit.score));
    const hit = { ...hits[now], tool, score, leads: false, offeredAs: as };
    if (now !== -1) hits.splice(now, 1);
    hits.splice(stays ? now : at, 0, hit);
    if (firm || !stays) placed.add(hit);
  }
  const firmly = new Set(offers.flatMap(({ tool, firm }) => (firm ? tool : [])));
  return cutTo(limit, hits, new Set(hits.filter(({ tool }) => firmly.has(tool))));
}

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
