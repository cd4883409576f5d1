import { setImmediate } from "node:timers/promises";
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import type { ProgressListener } from "../../lib/log.js";
import { firstSentence, listNames } from "../../lib/text.js";
import { type Graph, nodeId } from "../../search/graph/graph.js";
import type { Ranking } from "../../search/ranking/types.js";
import { definitionText } from "../../search/reply/entries.js";
import type { OfflineSearch } from "../evaluation/offline-search.js";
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

const TOP = 5;
const QUERY_LENGTH = 200;
const OTHERS_NAMED = 2;

export interface Findability {
  findings: Finding[];
  /** `keyword` if any of the searches went without the model. */
  mode: Ranking["mode"];
}

interface Trial {
  workbench: Pick<OfflineSearch, "search">;
  caller: Caller;
  signal?: AbortSignal | undefined;
  onProgress?: ProgressListener;
}

/** Searches for each tool by its description's first sentence, which is about as much as a query says. */
export async function checkFindability(
  tools: readonly Tool[],
  { workbench, caller, signal, onProgress }: Trial,
): Promise<Findability> {
  const outcome: Findability = { findings: [], mode: "hybrid" };
  const described = tools.filter((tool) => tool.description.trim());
  for (const [at, tool] of described.entries()) {
    // A semicolon would split the sentence into steps.
    const query = firstSentence(tool.description.trim(), QUERY_LENGTH).replaceAll(";", ",");
    const { hits, mode } = await workbench.search(caller, { query, limit: TOP, admits: () => true, signal });
    if (mode === "keyword") outcome.mode = mode;
    onProgress?.({ task: "evaluate", label: "descriptions", done: at + 1, total: described.length });
    // A search by keyword never yields, and a signal to stop must get through.
    await setImmediate();
    if (hits.some((hit) => hit.tool.id === tool.id)) continue;
    const related = hits.map((hit) => hit.tool.id);
    outcome.findings.push({
      kind: "not_findable",
      subject: tool.id,
      problem: related[0] ? `It finds ${related.slice(0, OTHERS_NAMED).join(", ")} instead.` : "It finds nothing.",
      advice: 'Open the description with what only this tool does, or add "questions" in tool_overrides.',
      related,
    });
  }
  return outcome;
}

/** The part of a graph around some servers: their tools, and whatever those are joined to. */
export function graphAroundServers({ nodes, edges, broken }: Graph, servers: ReadonlySet<string>): Graph {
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

const SERVER_NAMES_BYTES = 300;

export interface InventoryRequest {
  /** Without one, the live catalog. */
  inventory?: Inventory | undefined;
  /** Report on these only. Their tools are still compared with, and searched among, all the others. */
  servers?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ProgressListener;
}

export interface InventoryReport {
  tools: { tool: Tool; tokens: number }[];
  findings: Finding[];
  graph: Graph;
  search: { mode: Ranking["mode"]; degraded?: string };
}

const isActive = (tool: Tool) => tool.status === "active";

function toolsOfServers(tools: readonly Tool[], servers: InventoryRequest["servers"]): readonly Tool[] {
  if (!servers) return tools;
  const known = new Set(tools.map((tool) => tool.server));
  const unknown = servers.find((name) => !known.has(name));
  if (unknown === undefined) return tools.filter((tool) => servers.includes(tool.server));
  throw new GatewayError("request_invalid", `No server named "${unknown}" has any tools.`, {
    hint: `These have: ${listNames([...known], SERVER_NAMES_BYTES) || "none"}.`,
  });
}

async function graphOf(gateway: Gateway, { tools }: Inventory): Promise<Graph> {
  const workbench = gateway.evaluation.workbench(tools.filter(isActive));
  try {
    return workbench.graph();
  } finally {
    await workbench.close();
  }
}

export async function inventoryGraph(
  gateway: Gateway,
  caller: Caller,
  { inventory, servers }: InventoryRequest,
): Promise<Graph> {
  const chosen = toolsOfServers(inventory?.tools ?? gateway.catalog.inventory(), servers);
  const graph = await (inventory ? graphOf(gateway, inventory) : gateway.graph.whole(caller));
  return servers ? graphAroundServers(graph, new Set(chosen.map((tool) => tool.server))) : graph;
}

/** Readies the model. One that is out of reach is no failure, as search goes on by keyword: this returns why. */
async function outageOf(workbench: OfflineSearch): Promise<string | undefined> {
  try {
    await workbench.warm();
    await workbench.embedder?.prepare();
    return undefined;
  } catch (error) {
    if (error instanceof GatewayError && error.code === "model_unavailable") return error.message;
    throw error;
  }
}

async function searchFindings(gateway: Gateway, caller: Caller, tools: readonly Tool[], request: InventoryRequest) {
  const workbench = gateway.evaluation.workbench(request.inventory?.tools.filter(isActive));
  try {
    const degraded = await outageOf(workbench);
    const { findings, mode } = await checkFindability(tools, { ...request, workbench, caller });
    return { findings, search: { mode: workbench.embedder ? mode : "keyword", ...(degraded && { degraded }) } };
  } finally {
    await workbench.close();
  }
}

export async function checkInventory(
  gateway: Gateway,
  caller: Caller,
  request: InventoryRequest,
): Promise<InventoryReport> {
  const { inventory, servers } = request;
  const chosen = toolsOfServers(inventory?.tools ?? gateway.catalog.inventory(), servers);
  const active = chosen.filter(isActive);
  const graph = await inventoryGraph(gateway, caller, request);
  const counts = await gateway.search.tokens.count(active.map(definitionText));
  const tools = active.map((tool, at) => ({ tool, tokens: counts[at] as number }));
  const { findings: unfound, search } = await searchFindings(gateway, caller, active, request);

  const ids = new Set(chosen.map(({ id }) => id));
  const findings = [
    ...graph.broken.map(referenceFinding),
    ...chosen.filter(({ status }) => status !== "inactive").flatMap(definitionFindings),
    ...active.flatMap(descriptionFindings),
    ...unfound,
    ...(inventory?.repeated ?? []).filter((id) => ids.has(id)).map(repeatFinding),
    ...graph.edges.flatMap(lookAlikeFindings),
    ...tools.toSorted((a, b) => b.tokens - a.tokens).flatMap(({ tool, tokens }) => sizeFindings(tool, tokens)),
  ].sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind));
  return { tools, findings, graph, search };
}
