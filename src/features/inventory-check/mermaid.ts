/** The graph as a Mermaid flowchart, in as much detail as Mermaid's default limits let it draw. */

import { groupBy } from "../../lib/collections.js";
import type { Graph, GraphEdge, GraphNode, NodeKind } from "../../search/graph/graph.js";

/** Mermaid refuses 500 edges, or 50,000 characters. */
const MAX_EDGES = 450;
const MAX_LENGTH = 48_000;
const MAX_LABEL_LENGTH = 60;
const SHAPES: Record<NodeKind, [string, string]> = {
  server: ["[[", "]]"],
  agent: ["{{", "}}"],
  tool: ["[", "]"],
  capability: ["([", "])"],
  domain: ["[(", ")]"],
  permission: [">", "]"],
};
/** All but letters, digits and a few safe marks; and the space that would make `direction TB` a statement. */
const SYNTAX = /[^\p{L}\p{M}\p{N} ,-]|(?<=direction) /gu;
const UNSEEN = /[\p{Cc}\p{Cf}]/gu;

type Drawing = Pick<Graph, "nodes" | "edges"> & { note?: string };

function quoted(text: string): string {
  return `"${text.replace(UNSEEN, " ").replace(SYNTAX, (char) => `#${char.codePointAt(0)};`)}"`;
}

function cut(name: string): string {
  const characters = [...name];
  return characters.length > MAX_LABEL_LENGTH ? `${characters.slice(0, MAX_LABEL_LENGTH).join("")}…` : name;
}

function arrow({ kind, origin, prerequisite, entry }: GraphEdge): string {
  const label = (prerequisite && "needs") || (entry && "reached through") || kind.replace("_", " ");
  return `${origin === "declared" ? "-->" : "-.->"}|${label}|`;
}

function draw({ nodes, edges, note }: Drawing): string[] {
  const joined = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const shown = nodes.filter(({ id, kind }) => joined.has(id) || kind === "agent");
  const keys = new Map(shown.map(({ id }, at) => [id, `n${at}`]));
  return [
    "flowchart LR",
    ...(note ? [`  note[${quoted(note)}]`] : []),
    ...shown.map(({ id, kind, name }) => `  ${keys.get(id)}${SHAPES[kind].join(quoted(name))}`),
    ...edges.map((edge) => `  ${keys.get(edge.from)} ${arrow(edge)} ${keys.get(edge.to)}`),
  ];
}

function fitting(drawing: Drawing): string[] | undefined {
  const lines = drawing.edges.length <= MAX_EDGES ? draw(drawing) : undefined;
  return lines && lines.join("\n").length <= MAX_LENGTH ? lines : undefined;
}

/** Each tool is folded into its server, which takes over its edges. */
function byServer({ nodes, edges }: Drawing): Drawing {
  const owning = edges.filter(({ kind, from }) => kind === "owns_tool" && from.startsWith("server:"));
  const serverOf = new Map(owning.map(({ from, to }) => [to, from]));
  const owned = groupBy(owning, ({ from }) => from);
  const size = ({ from }: GraphEdge) => owned.get(from)?.length ?? Number.MAX_SAFE_INTEGER;
  const folded = edges
    .map((edge) => ({ ...edge, from: serverOf.get(edge.from) ?? edge.from, to: serverOf.get(edge.to) ?? edge.to }))
    .filter(({ from, to }) => from !== to);
  const distinct = new Map(folded.map((edge) => [JSON.stringify([edge.kind, edge.from, edge.to]), edge]));
  const counted = (node: GraphNode) => ({ ...node, name: `${node.name} (${owned.get(node.id)?.length})` });
  return {
    nodes: nodes.map((node) => (owned.has(node.id) ? counted(node) : node)),
    edges: [...distinct.values()].sort((a, b) => size(b) - size(a)),
    note: "Tools are counted in their servers. Pass --server to see those of one.",
  };
}

export function toMermaid(graph: Graph): string[] {
  const nodes = graph.nodes.map((node) => ({ ...node, name: cut(node.name) }));
  const edges = graph.edges.filter(({ kind }) => kind !== "has_capability");
  const detailed =
    fitting({ nodes, edges: graph.edges }) ?? fitting({ nodes, edges, note: "Capabilities are left out." });
  if (detailed) return detailed;

  const hasMany = nodes.filter(({ kind }) => kind === "server").length > 1;
  const rest: Drawing = hasMany ? byServer({ nodes, edges }) : { nodes, edges };
  let lines = fitting(rest);
  for (let count = MAX_EDGES; !lines; count = Math.floor(count * 0.8)) {
    const note = `Only ${count} of ${rest.edges.length} edges are drawn, and --json has them all. ${rest.note ?? ""}`;
    lines = fitting({ ...rest, edges: rest.edges.slice(0, count), note: note.trim() });
  }
  return lines;
}
