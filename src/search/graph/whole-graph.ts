import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices } from "../../lib/async.js";
import { type Agent, idMatcher } from "./agents.js";
import {
  type BrokenReference,
  type Graph,
  type GraphEdge,
  type GraphNode,
  type NodeKind,
  nodeId,
  type UsedTogether,
} from "./graph.js";
import { type LookAlike, lookAlikeFinder } from "./look-alikes.js";
import type { Prerequisites } from "./prerequisites.js";
import type { ToolSet } from "./tool-set.js";

interface GraphParts {
  set: ToolSet;
  agents: readonly Agent[];
  domains: Config["domains"];
  prerequisites: Prerequisites;
  usedTogether: readonly UsedTogether[];
}

const toolNode = (tool: Tool) => nodeId("tool", tool.id);
const declared = (reason: string) => ({ origin: "declared", reason }) as const;
const derived = (reason: string) => ({ origin: "derived", reason }) as const;

function graphBuilder({ set, agents, domains, prerequisites, usedTogether }: GraphParts) {
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  const broken: BrokenReference[] = [];
  const lookAlikeOf = lookAlikeFinder();
  const lookAlikes: LookAlike[] = [];

  function node(kind: NodeKind, name: string, description?: string): string {
    const id = nodeId(kind, name);
    if (!nodes.has(id)) nodes.set(id, { id, kind, name, ...(description && { description }) });
    return id;
  }
  const domainNode = (name: string) => node("domain", name, domains[name]?.description);

  /** The first reason for an edge stands, so declarations are added before what is derived. */
  function edge(kind: GraphEdge["kind"], from: string, to: string, why: Omit<GraphEdge, "kind" | "from" | "to">): void {
    const key = JSON.stringify([kind, from, to]);
    if (from !== to && !edges.has(key)) edges.set(key, { kind, from, to, ...why });
  }

  function addTool(tool: Tool): void {
    const { metadata } = tool;
    const server = node("server", tool.server, tool.serverDescription);
    const self = node("tool", tool.id, tool.description);
    edge("owns_tool", server, self, declared("the server lists it"));
    const domain =
      tool.domain === tool.server ? derived("a server is its own domain by default") : declared("set as domain");
    edge("handles_domain", server, domainNode(tool.domain), domain);
    for (const capability of tool.capabilities) {
      const why = metadata.capabilities ? declared("declared in capabilities") : derived("its name says so");
      edge("has_capability", self, node("capability", capability), why);
    }
    for (const scope of metadata.scopes ?? []) {
      edge("requires_scope", self, node("permission", scope), declared("declared in scopes"));
    }
    for (const key of ["requires", "works_with", "conflicts_with"] as const) {
      for (const target of metadata[key] ?? []) {
        const other = set.referredToBy(tool, target);
        const why = declared(`declared in ${key}`);
        if (!other) broken.push({ from: self, key, target });
        else if (key === "requires") edge("works_with", self, toolNode(other), { ...why, prerequisite: true });
        else edge(key, self, toolNode(other), why);
      }
    }
    for (const [best] of prerequisites.of(tool)) {
      if (best) edge("works_with", self, toolNode(best.tool), { ...derived(best.reason), prerequisite: true });
    }
    const alike = lookAlikeOf(tool);
    if (alike) lookAlikes.push(alike);
  }

  function addAgent(agent: Agent): void {
    const self = node("agent", agent.name, agent.description);
    const entry = set.withId(agent.entryTool);
    if (entry) edge("owns_tool", self, toolNode(entry), { ...declared("declared as entry_tool"), entry: true });
    else broken.push({ from: self, key: "entry_tool", target: agent.entryTool });
    if (agent.domain) edge("handles_domain", self, domainNode(agent.domain), declared("set as domain"));
    const owned = set.tools.filter(agent.owns);
    for (const tool of owned) {
      edge("owns_tool", self, toolNode(tool), declared("declared in tools"));
      if (!agent.domain) edge("handles_domain", self, domainNode(tool.domain), derived("it owns tools of that domain"));
    }
    for (const target of agent.tools) {
      if (!owned.some(idMatcher([target]))) broken.push({ from: self, key: "tools", target });
    }
  }

  function finish(): Graph {
    agents.forEach(addAgent);
    for (const { first, second, count } of usedTogether) {
      const [earlier, later] = [set.withId(first), set.withId(second)];
      if (earlier && later)
        edge("works_with", toolNode(later), toolNode(earlier), derived(`used together ${count} times`));
    }
    for (const { tool, original, reason } of lookAlikes) {
      edge("conflicts_with", toolNode(tool), toolNode(original), derived(reason));
    }
    return { nodes: [...nodes.values()], edges: [...edges.values()], broken };
  }

  return { addTool, finish };
}

export function wholeGraph(parts: GraphParts): Graph {
  const { addTool, finish } = graphBuilder(parts);
  parts.set.tools.forEach(addTool);
  return finish();
}

/** For a gateway that is serving calls meanwhile. */
export async function wholeGraphInSlices(parts: GraphParts): Promise<Graph> {
  const { addTool, finish } = graphBuilder(parts);
  await forEachInSlices(parts.set.tools, addTool);
  return finish();
}
