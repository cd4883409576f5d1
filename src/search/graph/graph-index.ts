/** The tool graph's edges by node. A node's edges are derived when it is looked at, from the few tools that can give it any. */
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices, groupInSlices } from "../../lib/async.js";
import { addToGroup, getOrAdd } from "../../lib/collections.js";
import { createGraphBuilder, type GraphParts, RELATION_KEYS } from "./builder.js";
import { type GraphEdge, type NodeKind, parseNodeId } from "./graph.js";
import { findLookAlikes, lookAlikeClusters } from "./look-alikes.js";

/** The names of the nodes of each kind that a tool gives an edge. */
const NAMES_IN: Partial<Record<NodeKind, (tool: Tool) => readonly string[]>> = {
  server: ({ server }) => [server],
  domain: ({ domain }) => [domain],
  capability: ({ capabilities }) => capabilities,
  permission: ({ metadata }) => metadata.scopes ?? [],
};

export async function indexGraph(parts: GraphParts) {
  const { set, agents, usedTogether } = parts;
  const [outgoing, incoming] = [new Map<string, GraphEdge[]>(), new Map<string, GraphEdge[]>()];
  const builder = createGraphBuilder(parts, (edge) => {
    addToGroup(outgoing, edge.from, edge);
    addToGroup(incoming, edge.to, edge);
  });
  // A declaration may lead to any tool, so all are read.
  const declaring = set.tools.filter(({ metadata }) => RELATION_KEYS.some((key) => metadata[key]?.length));
  await forEachInSlices(declaring, builder.addTool);
  await forEachInSlices(agents, builder.addAgent);

  const uses = await groupInSlices(usedTogether, ({ first, second }) => [first, second]);
  const toolsByKind = new Map<NodeKind, Promise<Map<string, Tool[]>>>();
  const doneServers = new Map<string, Promise<void>>();
  const doneClusters = new Map<readonly Tool[], Promise<void>>();
  const doneNodes = new Map<string, Promise<void>>();
  let clusters: ReturnType<typeof lookAlikeClusters> | undefined;

  function addWithPrerequisites(tool: Tool): void {
    builder.addTool(tool);
    builder.addPrerequisites(tool);
  }

  /** A prerequisite that is derived is on its tool's own server. */
  const addServer = (server: string) => forEachInSlices(set.servers.get(server) ?? [], addWithPrerequisites);

  async function addCluster(tools: readonly Tool[]): Promise<void> {
    await forEachInSlices(tools, builder.addTool);
    (await findLookAlikes(tools)).forEach(builder.addLookAlike);
  }

  async function completeTool(tool: Tool): Promise<void> {
    await getOrAdd(doneServers, tool.server, addServer);
    await forEachInSlices(uses.get(tool.id) ?? [], (use) => {
      const later = set.withId(use.second);
      if (later) addWithPrerequisites(later);
      builder.addUse(use);
    });
    clusters ??= lookAlikeClusters(set.tools);
    await getOrAdd(doneClusters, (await clusters)(tool), addCluster);
  }

  async function complete(id: string): Promise<void> {
    const { kind, name } = parseNodeId(id);
    const tool = kind === "tool" && set.withId(name);
    if (tool) return completeTool(tool);
    const namesIn = Object.hasOwn(NAMES_IN, kind) && NAMES_IN[kind];
    if (!namesIn) return;
    const byName = await getOrAdd(toolsByKind, kind, () => groupInSlices(set.tools, namesIn));
    await forEachInSlices(byName.get(name) ?? [], builder.addTool);
  }

  /** A node with all its edges, or undefined if the graph has none of that id. */
  return async function lookAt(id: string) {
    await getOrAdd(doneNodes, id, complete);
    const node = builder.nodes.get(id);
    if (node) return { node, in: incoming.get(id) ?? [], out: outgoing.get(id) ?? [] };
    doneNodes.delete(id);
    return undefined;
  };
}
