/** `toolcaddy audit`: checks a set of tools for faults that make them hard to find, easy to confuse or costly to show. */
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import { listNames } from "../../lib/text.js";
import type { TokenCounter } from "../../models/token-counter.js";
import { type Graph, nodeId } from "../../search/graph/graph.js";
import { definitionText } from "../../search/reply/entries.js";
import type { ToolGraph } from "../../search/tool-graph.js";
import type { Evaluator, OfflineSearch } from "../evaluation/offline-search.js";
import { checkFindability, type FindabilityOptions, type SearchOutcome } from "./findability.js";
import {
  definitionFindings,
  descriptionFindings,
  FINDING_KINDS,
  type Finding,
  lookAlikeFindings,
  referenceFinding,
  repeatFinding,
  sizeFindings,
} from "./findings.js";
import type { Inventory } from "./inventory.js";

const SERVER_NAMES_BYTES = 300;

/** The parts of the gateway that the check uses. */
interface CheckDeps {
  catalog: { inventory(): readonly Tool[] };
  graph: Pick<ToolGraph, "whole">;
  evaluation: Evaluator;
  search: { tokens: TokenCounter };
}

export interface InventoryRequest extends FindabilityOptions {
  /** Without one, the live catalog is checked. */
  inventory?: Inventory | undefined;
  /** Report on these only. Their tools are still compared with, and searched among, all the others. */
  servers?: readonly string[] | undefined;
}

export interface InventoryReport {
  tools: { tool: Tool; tokens: number }[];
  findings: Finding[];
  graph: Graph;
  search: SearchOutcome;
}

const isActive = (tool: Tool) => tool.status === "active";

export async function checkInventory(
  deps: CheckDeps,
  caller: Caller,
  request: InventoryRequest,
): Promise<InventoryReport> {
  const chosen = chosenTools(deps, request);
  const active = chosen.filter(isActive);
  // The model and the tokenizer work in their own processes while the graph is built in this one.
  const [{ unfound, search }, graph, counts] = await Promise.all([
    withSearch(deps, request, (one) => checkFindability(active, one, caller, request)),
    inventoryGraph(deps, caller, request),
    deps.search.tokens.count(active.map(definitionText)),
  ]);
  const tools = active.map((tool, at) => ({ tool, tokens: counts[at] as number }));

  const ids = new Set(chosen.map(({ id }) => id));
  const findings = [
    ...graph.broken.map(referenceFinding),
    ...chosen.filter(({ status }) => status !== "inactive").flatMap(definitionFindings),
    ...active.flatMap(descriptionFindings),
    ...unfound,
    ...(request.inventory?.repeated ?? []).filter((id) => ids.has(id)).map(repeatFinding),
    ...graph.edges.flatMap(lookAlikeFindings),
    ...tools.toSorted((a, b) => b.tokens - a.tokens).flatMap(({ tool, tokens }) => sizeFindings(tool, tokens)),
  ].sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind));
  return { tools, findings, graph, search };
}

export async function inventoryGraph(deps: CheckDeps, caller: Caller, request: InventoryRequest): Promise<Graph> {
  const chosen = chosenTools(deps, request);
  const graph = await (request.inventory
    ? withSearch(deps, request, ({ graph }) => graph())
    : deps.graph.whole(caller));
  return request.servers ? graphAroundServers(graph, chosen) : graph;
}

function chosenTools({ catalog }: CheckDeps, { inventory, servers }: InventoryRequest): readonly Tool[] {
  const tools = inventory?.tools ?? catalog.inventory();
  if (!servers) return tools;
  const known = new Set(tools.map((tool) => tool.server));
  const unknown = servers.find((name) => !known.has(name));
  if (unknown === undefined) return tools.filter((tool) => servers.includes(tool.server));
  throw new GatewayError("request_invalid", `No server named "${unknown}" has any tools.`, {
    hint: `These have: ${listNames([...known], SERVER_NAMES_BYTES) || "none"}.`,
  });
}

async function withSearch<T>(deps: CheckDeps, { inventory }: InventoryRequest, use: (search: OfflineSearch) => T) {
  const search = deps.evaluation.openSearch(inventory?.tools.filter(isActive));
  try {
    return await use(search);
  } finally {
    await search.close();
  }
}

/** The part of a graph around the servers of these tools: those servers, their tools, and what they are joined to. */
function graphAroundServers({ nodes, edges, broken }: Graph, tools: readonly Tool[]): Graph {
  const servers = new Set(tools.map(({ server }) => nodeId("server", server)));
  const chosen = new Set(servers);
  for (const { kind, from, to } of edges) if (kind === "owns_tool" && servers.has(from)) chosen.add(to);
  const near = edges.filter(({ from, to }) => chosen.has(from) || chosen.has(to));
  const kept = new Set(near.flatMap(({ from, to }) => [from, to]));
  return {
    nodes: nodes.filter(({ id }) => kept.has(id)),
    edges: near,
    broken: broken.filter(({ from }) => chosen.has(from) || (from.startsWith("agent:") && kept.has(from))),
  };
}
