/**
 * The tool graph in pieces small enough to draw. It is built from one caller's tools, so a hidden tool leaves no trace.
 */
import type { CatalogView } from "../../catalog/view.js";
import type { AgentConfig } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { createPacer } from "../../lib/async.js";
import { addToGroup, groupBy } from "../../lib/collections.js";
import {
  EDGE_KINDS,
  type GraphEdge,
  type GraphNode,
  nodeId,
  parseNodeId,
  ToolSet,
  toAgent,
  type UsedTogether,
} from "./graph.js";
import { indexGraph } from "./graph-index.js";
import { Prerequisites } from "./prerequisites.js";

export type GraphBrowser = ReturnType<typeof createGraphBrowser>;
type Owner = ReturnType<typeof summariseOwner>;
type Sized = { name: string; tools: number };
type Neighbour = GraphNode & Omit<GraphEdge, "kind" | "from" | "to">;

interface BrowserParts {
  view: Pick<CatalogView, "tools" | "domains" | "get">;
  agents: readonly AgentConfig[];
  usedTogether: readonly UsedTogether[];
}

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : Number(a.name > b.name));
const largestFirst = (a: Sized, b: Sized) => b.tools - a.tools || byName(a, b);
/** Agents and their entry tools are listed first, so that the limit never drops them. */
const priority = ({ entry, kind }: Neighbour) => Number(entry === true || kind === "agent");

/** A server or an agent, with the count of its tools in one domain. */
function summariseOwner(kind: "server" | "agent", name: string, tools: readonly Tool[]) {
  const safety = { read: 0, write: 0, privileged: 0, destructive: 0 };
  for (const tool of tools) safety[tool.safety]++;
  return { id: nodeId(kind, name), kind, name, tools: tools.length, safety };
}

export function createGraphBrowser({ view, usedTogether, ...parts }: BrowserParts) {
  // As in search, an agent exists only for those who can reach it.
  const agents = parts.agents.filter(({ entryTool }) => view.get(entryTool)).map(toAgent);
  const described = Object.fromEntries(view.domains.map((domain) => [domain.name, domain]));

  /** Each domain with its servers and agents, the largest first. */
  function domains() {
    const byDomain = groupBy(view.tools, (tool) => tool.domain);
    const owners = new Map<string, Owner[]>();
    for (const [domain, tools] of byDomain) {
      for (const [server, own] of groupBy(tools, (tool) => tool.server)) {
        addToGroup(owners, domain, summariseOwner("server", server, own));
      }
    }
    for (const agent of agents) {
      const owned = view.tools.filter((tool) => agent.owns(tool) || tool.id === agent.entryTool);
      const handled = agent.domain ? [[agent.domain, owned] as const] : groupBy(owned, (tool) => tool.domain);
      for (const [domain, own] of handled) addToGroup(owners, domain, summariseOwner("agent", agent.name, own));
    }
    return [...owners]
      .map(([name, those]) => ({
        id: nodeId("domain", name),
        name,
        description: described[name]?.description,
        tools: byDomain.get(name)?.length ?? 0,
        owners: those.sort(largestFirst),
      }))
      .sort(largestFirst);
  }

  const set = new ToolSet(view.tools);
  let indexed: ReturnType<typeof indexGraph> | undefined;
  async function lookAt(id: string) {
    indexed ??= indexGraph({ set, agents, domains: described, usedTogether, prerequisites: new Prerequisites(set) });
    return (await indexed)(id);
  }

  async function mostConnectedFirst(neighbours: Neighbour[]): Promise<Neighbour[]> {
    if (neighbours.length < 2) return neighbours;
    const degrees = new Map<Neighbour, number>();
    const pace = createPacer();
    for (const neighbour of neighbours) {
      const edges = await lookAt(neighbour.id);
      degrees.set(neighbour, edges ? edges.in.length + edges.out.length : 0);
      await pace();
    }
    const degree = (neighbour: Neighbour) => degrees.get(neighbour) ?? 0;
    return neighbours.sort((a, b) => priority(b) - priority(a) || degree(b) - degree(a) || byName(a, b));
  }

  /** A node and its edges by kind and direction. Each group has at most `limit` nodes, the most connected first. */
  async function around(id: string, limit: number) {
    const found = await lookAt(id);
    if (!found) return undefined;
    const { node } = found;
    const neighbour = ({ kind: _, from, to, ...why }: GraphEdge) => ({
      ...parseNodeId(from === id ? to : from),
      ...why,
    });
    const edges = [];
    for (const direction of ["in", "out"] as const) {
      for (const kind of EDGE_KINDS) {
        const all = await mostConnectedFirst(found[direction].filter((edge) => edge.kind === kind).map(neighbour));
        if (all.length > 0) edges.push({ kind, direction, total: all.length, nodes: all.slice(0, limit) });
      }
    }
    // The description of a server or agent may mention hidden tools, so it is left out.
    const { description, ...bare } = node;
    const shown: GraphNode = node.kind === "server" || node.kind === "agent" ? bare : { ...bare, description };
    return { node: shown, edges };
  }

  return { domains, around };
}
