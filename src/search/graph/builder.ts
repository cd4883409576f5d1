/** Says which nodes and edges follow from a tool, an agent, or a pair of tools. */
import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { getOrAdd } from "../../lib/collections.js";
import {
  type Agent,
  type BrokenReference,
  type GraphEdge,
  type GraphNode,
  idMatcher,
  type NodeKind,
  nodeId,
  type ToolSet,
  type UsedTogether,
} from "./graph.js";
import type { LookAlike } from "./look-alikes.js";
import type { Prerequisites } from "./prerequisites.js";

export interface GraphParts {
  agents: readonly Agent[];
  domains: Config["domains"];
  set: ToolSet;
  prerequisites: Prerequisites;
  usedTogether: readonly UsedTogether[];
}

/** The keys of a tool's metadata that name other tools. */
export const RELATION_KEYS = ["requires", "works_with", "conflicts_with"] as const;

const toolNode = (tool: Tool) => nodeId("tool", tool.id);
const declared = (reason: string) => ({ origin: "declared", reason }) as const;
const derived = (reason: string) => ({ origin: "derived", reason }) as const;

/** The first reason for an edge stands, so add a tool before its prerequisites, and both before the pairs that it is in. */
export function createGraphBuilder({ set, domains, prerequisites }: GraphParts, onEdge: (edge: GraphEdge) => void) {
  const nodes = new Map<string, GraphNode>();
  const targets = new Map<GraphEdge["kind"], Map<string, Set<string>>>();
  const broken: BrokenReference[] = [];

  function node(kind: NodeKind, name: string, description?: string): string {
    const id = nodeId(kind, name);
    return getOrAdd(nodes, id, () => (description ? { id, kind, name, description } : { id, kind, name })).id;
  }
  const domainNode = (name: string) => node("domain", name, domains[name]?.description);

  function edge(kind: GraphEdge["kind"], from: string, to: string, why: Omit<GraphEdge, "kind" | "from" | "to">): void {
    const ofKind = getOrAdd(targets, kind, () => new Map<string, Set<string>>());
    const reached = getOrAdd(ofKind, from, () => new Set<string>());
    if (from === to || reached.has(to)) return;
    reached.add(to);
    onEdge({ kind, from, to, ...why });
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
    for (const key of RELATION_KEYS) {
      for (const target of metadata[key] ?? []) {
        const other = set.referredToBy(tool, target);
        const why = declared(`declared in ${key}`);
        if (!other) broken.push({ from: self, key, target });
        else if (key === "requires") edge("works_with", self, toolNode(other), { ...why, prerequisite: true });
        else edge(key, self, toolNode(other), why);
      }
    }
  }

  /** An edge to the best of each set of alternatives. */
  function addPrerequisites(tool: Tool): void {
    for (const [best] of prerequisites.of(tool)) {
      if (best)
        edge("works_with", toolNode(tool), toolNode(best.tool), { ...derived(best.reason), prerequisite: true });
    }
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

  function addUse({ first, second, count }: UsedTogether): void {
    const [earlier, later] = [set.withId(first), set.withId(second)];
    if (earlier && later)
      edge("works_with", toolNode(later), toolNode(earlier), derived(`used together ${count} times`));
  }

  function addLookAlike({ tool, original, reason }: LookAlike): void {
    edge("conflicts_with", toolNode(tool), toolNode(original), derived(reason));
  }

  return { nodes, broken, addTool, addPrerequisites, addAgent, addUse, addLookAlike };
}
