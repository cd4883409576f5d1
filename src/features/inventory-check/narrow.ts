import { type Graph, nodeId } from "../../search/graph/graph.js";

/** The part of a graph around some servers: their tools, and whatever those are joined to. */
export function narrowed({ nodes, edges, broken }: Graph, servers: ReadonlySet<string>): Graph {
  const own = new Set([...servers].map((name) => nodeId("server", name)));
  const chosen = new Set(own);
  for (const { kind, from, to } of edges) if (kind === "owns_tool" && own.has(from)) chosen.add(to);
  const near = edges.filter(({ from, to }) => chosen.has(from) || chosen.has(to));
  const kept = new Set(near.flatMap(({ from, to }) => [from, to]));
  return {
    nodes: nodes.filter(({ id }) => kept.has(id)),
    edges: near,
    broken: broken.filter(({ from }) => chosen.has(from) || (from.startsWith("agent:") && kept.has(from))),
  };
}
