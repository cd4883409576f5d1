/** Builds the whole tool graph, for `audit`. A search never needs all of it. */
import { forEachInSlices } from "../../lib/async.js";
import { createGraphBuilder, type GraphParts } from "./builder.js";
import type { Graph, GraphEdge } from "./graph.js";
import { findLookAlikes } from "./look-alikes.js";

/** It yields to the event loop as it goes, since the gateway may be serving calls meanwhile. */
export async function wholeGraph(parts: GraphParts): Promise<Graph> {
  const edges: GraphEdge[] = [];
  const builder = createGraphBuilder(parts, (edge) => edges.push(edge));
  await forEachInSlices(parts.set.tools, (tool) => {
    builder.addTool(tool);
    builder.addPrerequisites(tool);
  });
  parts.agents.forEach(builder.addAgent);
  parts.usedTogether.forEach(builder.addUse);
  (await findLookAlikes(parts.set.tools)).forEach(builder.addLookAlike);
  return { nodes: [...builder.nodes.values()], edges, broken: builder.broken };
}
