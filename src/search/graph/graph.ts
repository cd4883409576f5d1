/** The tool graph's nodes and edges, and the sets of tools and agents that it is derived from. */
import type { AgentConfig } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { wildcardPattern } from "../../lib/text.js";

export type NodeKind = "server" | "agent" | "tool" | "capability" | "domain" | "permission";

export const EDGE_KINDS = [
  "owns_tool",
  "handles_domain",
  "has_capability",
  "requires_scope",
  "works_with",
  "conflicts_with",
] as const;

export interface GraphNode {
  /** `kind:name`. A tool's name here is its id. */
  id: string;
  kind: NodeKind;
  name: string;
  description?: string;
}

export interface GraphEdge {
  kind: (typeof EDGE_KINDS)[number];
  from: string;
  to: string;
  origin: "declared" | "derived";
  reason: string;
  /** On `works_with`: `to` is called before `from`. */
  prerequisite?: true;
  /** On an agent's `owns_tool`: the tool that reaches the agent. */
  entry?: true;
}

/** A declaration that names a tool which the catalog lacks. */
export interface BrokenReference {
  /** The node that declares it. */
  from: string;
  key: "entry_tool" | "tools" | "requires" | "works_with" | "conflicts_with";
  target: string;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  broken: BrokenReference[];
}

/** Two tools, by id, that a tenant's callers used one after the other, and how often. */
export interface UsedTogether {
  first: string;
  second: string;
  count: number;
}

export const nodeId = (kind: NodeKind, name: string) => `${kind}:${name}`;

export function parseNodeId(id: string): GraphNode {
  const [kind = ""] = id.split(":", 1);
  return { id, kind: kind as NodeKind, name: id.slice(kind.length + 1) };
}

export interface Agent extends AgentConfig {
  owns(tool: Tool): boolean;
}

/** Matches the ids that any of the patterns does. Only `*` is special. */
export function idMatcher(patterns: readonly string[]): (tool: Tool) => boolean {
  const matcher = wildcardPattern(patterns);
  return (tool) => matcher.test(tool.id);
}

export function toAgent(config: AgentConfig): Agent {
  return { ...config, owns: idMatcher(config.tools) };
}

/** A server's tools mostly stand together, so they are taken a run at a time. */
function byServer(tools: readonly Tool[], names: readonly string[]): Map<string, Tool[]> {
  const groups = new Map<string, Tool[]>();
  for (let start = 0, end = 0; start < tools.length; start = end) {
    const name = names[start] as string;
    while (names[end] === name) end++;
    const [group, run] = [groups.get(name), tools.slice(start, end)];
    if (group) for (const tool of run) group.push(tool);
    else groups.set(name, run);
  }
  return groups;
}

/** One state of the catalog. Each way to look a tool up is built when it is first asked for. */
export class ToolSet {
  #byId: Map<string, Tool> | undefined;
  #byServer: Map<string, Tool[]> | undefined;
  readonly #byName = new Map<string, Map<string, Tool>>();

  /** `serverNames` gives each tool's server. One that remembers an earlier set spares reading every tool. */
  constructor(
    readonly tools: readonly Tool[],
    private readonly serverNames = (all: readonly Tool[]): readonly string[] => all.map(({ server }) => server),
  ) {}

  get servers(): ReadonlyMap<string, readonly Tool[]> {
    this.#byServer ??= byServer(this.tools, this.serverNames(this.tools));
    return this.#byServer;
  }

  withId(id: string): Tool | undefined {
    // Nearly every id is its server's name and its own, so the table of all ids is seldom needed.
    const [server = ""] = id.split("__", 1);
    const tool = this.named(server, id.slice(server.length + 2));
    if (tool?.id === id) return tool;
    this.#byId ??= new Map(this.tools.map((tool) => [tool.id, tool]));
    return this.#byId.get(id);
  }

  named(server: string, name: string): Tool | undefined {
    const names = this.#byName.get(server) ?? new Map(this.servers.get(server)?.map((tool) => [tool.name, tool]));
    this.#byName.set(server, names);
    return names.get(name);
  }

  /** What an entry in a tool's metadata refers to: a name on the same server, or an id. */
  referredToBy(tool: Tool, reference: string): Tool | undefined {
    return this.named(tool.server, reference) ?? this.withId(reference);
  }
}
