/** Builds the whole tool graph, for `audit` and the dashboard. A search never needs all of it. */
import type { Config } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices } from "../../lib/async.js";
import { addToGroup } from "../../lib/collections.js";
import { PREPOSITIONS } from "../../policy/classify/words.js";
import { asWords, splitRuns, toTerms } from "../text/terms.js";
import {
  type Agent,
  type BrokenReference,
  type Graph,
  type GraphEdge,
  type GraphNode,
  idMatcher,
  type NodeKind,
  nodeId,
  type UsedTogether,
} from "./graph.js";
import type { Prerequisites } from "./prerequisites.js";

const MAX_DESCRIPTION_LENGTH = 600;
/** Shorter descriptions, such as "Get data", are the same by chance. */
const MIN_TERMS = 3;
const MIN_OVERLAP = 0.6;
/** Each tool is compared with at most this many tools of the same name, which keeps the work linear. */
const MAX_COMPARISONS = 20;

interface LookAlike {
  tool: Tool;
  /** The first tool in the catalog that it resembles. */
  original: Tool;
  reason: string;
}

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared / (a.size + b.size - shared);
}

/** `issues.create` is `createIssues`, but order matters in `metres_to_feet`. */
function nameKey({ name }: Tool): string {
  const words = splitRuns(asWords(name));
  return (words.some((word) => PREPOSITIONS.has(word)) ? words : words.sort()).join(" ");
}

/** Returns a function that is given each tool in turn, and says which earlier tool a model could mistake it for. */
function lookAlikeFinder(): (tool: Tool) => LookAlike | undefined {
  const byDescription = new Map<string, Tool>();
  const byName = new Map<string, { tool: Tool; terms: Set<string> }[]>();
  return (tool) => {
    const terms = new Set(toTerms(tool.description.slice(0, MAX_DESCRIPTION_LENGTH)));
    const description = tool.description.trim().toLowerCase();
    const name = nameKey(tool);
    const twin = terms.size >= MIN_TERMS ? byDescription.get(description) : undefined;
    const namesake = byName
      .get(name)
      ?.slice(0, MAX_COMPARISONS)
      .find((other) => overlap(terms, other.terms) >= MIN_OVERLAP)?.tool;
    if (twin) return { tool, original: twin, reason: "the same description" };
    if (namesake) return { tool, original: namesake, reason: "a like name and description" };
    byDescription.set(description, tool);
    addToGroup(byName, name, { tool, terms });
    return undefined;
  };
}

interface GraphParts {
  agents: readonly Agent[];
  domains: Config["domains"];
  prerequisites: Prerequisites;
  usedTogether: readonly UsedTogether[];
}

const toolNode = (tool: Tool) => nodeId("tool", tool.id);
const declared = (reason: string) => ({ origin: "declared", reason }) as const;
const derived = (reason: string) => ({ origin: "derived", reason }) as const;

/** It yields to the event loop as it goes, since the gateway may be serving calls meanwhile. */
export async function wholeGraph({ agents, domains, prerequisites, usedTogether }: GraphParts): Promise<Graph> {
  const { set } = prerequisites;
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  const broken: BrokenReference[] = [];
  const findLookAlike = lookAlikeFinder();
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
    const alike = findLookAlike(tool);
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

  await forEachInSlices(set.tools, addTool);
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
