import type { GraphNeighbourhood } from "../../../src/operations/graph.js";

type Bundle = GraphNeighbourhood["edges"][number];

/** A node's edges of one meaning. */
export interface Relation extends Bundle {
  /** Read from the node: "owned by", "needs first". */
  wording: string;
  /** What leads to a tool is on the left, and what follows from it on the right. */
  side: "left" | "right";
}

const EDGE_WORDS: Record<Bundle["kind"], Record<Bundle["direction"], string>> = {
  handles_domain: { out: "handles", in: "handled by" },
  owns_tool: { out: "owns", in: "owned by" },
  works_with: { out: "works with", in: "works with" },
  conflicts_with: { out: "conflicts with", in: "conflicts with" },
  has_capability: { out: "can", in: "offered by" },
  requires_scope: { out: "requires scope", in: "required by" },
};
const ORDER = Object.keys(EDGE_WORDS);
/** A domain is above its servers, though the edge points at it, and a tool follows those that it needs. */
const POINTS_BACK = ["handles_domain", "works_with"];

function wordingOf({ kind, direction }: Bundle, { prerequisite, entry }: Bundle["nodes"][number]): string {
  if (prerequisite) return direction === "out" ? "needs first" : "needed by";
  if (entry) return direction === "out" ? "reached through" : "entry to";
  return EDGE_WORDS[kind][direction];
}

export function relationsOf({ edges }: GraphNeighbourhood): Relation[] {
  const sorted = edges.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  return sorted.flatMap((bundle) => {
    const side = (bundle.direction === "in") !== POINTS_BACK.includes(bundle.kind) ? "left" : "right";
    const wordings = [...new Set(bundle.nodes.map((node) => wordingOf(bundle, node)))];
    return wordings.map((wording, at) => {
      const nodes = bundle.nodes.filter((node) => wordingOf(bundle, node) === wording);
      const unsent = at === wordings.length - 1 ? bundle.total - bundle.nodes.length : 0;
      return { ...bundle, wording, side, nodes, total: nodes.length + unsent };
    });
  });
}
