import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import type { ProgressListener } from "../../lib/log.js";
import type { Graph } from "../../search/graph/graph.js";
import type { Ranking } from "../../search/ranking.js";
import { definitionText } from "../../search/reply/entries.js";
import { nameSome } from "../../search/reply/shorten.js";
import type { Workbench } from "../evaluation/workbench.js";
import {
  definitionFindings,
  descriptionFindings,
  lookAlikeFindings,
  referenceFinding,
  repeatFinding,
  sizeFindings,
} from "./checks.js";
import { findability } from "./findability.js";
import { FINDING_KINDS, type Finding } from "./finding.js";
import type { Inventory } from "./inventory.js";
import { narrowed } from "./narrow.js";

const SERVER_NAMES_BYTES = 300;

export interface AuditRequest {
  /** Without one, the live catalog. */
  inventory?: Inventory | undefined;
  /** Report on these only. Their tools are still compared with, and searched among, all the others. */
  servers?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ProgressListener;
}

export interface Audit {
  tools: { tool: Tool; tokens: number }[];
  findings: Finding[];
  graph: Graph;
  search: { mode: Ranking["mode"]; degraded?: string };
}

const isActive = (tool: Tool) => tool.status === "active";

function chosenAmong(tools: readonly Tool[], servers: AuditRequest["servers"]): readonly Tool[] {
  if (!servers) return tools;
  const known = new Set(tools.map((tool) => tool.server));
  const unknown = servers.find((name) => !known.has(name));
  if (unknown === undefined) return tools.filter((tool) => servers.includes(tool.server));
  throw new GatewayError("request_invalid", `No server named "${unknown}" has any tools.`, {
    hint: `These have: ${nameSome([...known], SERVER_NAMES_BYTES) || "none"}.`,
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

export async function auditGraph(
  gateway: Gateway,
  caller: Caller,
  { inventory, servers }: AuditRequest,
): Promise<Graph> {
  const chosen = chosenAmong(inventory?.tools ?? gateway.catalog.inventory(), servers);
  const graph = await (inventory ? graphOf(gateway, inventory) : gateway.graph.whole(caller));
  return servers ? narrowed(graph, new Set(chosen.map((tool) => tool.server))) : graph;
}

/** Readies the model. One that is out of reach is no failure, as search goes on by keyword: this returns why. */
async function outageOf(workbench: Workbench): Promise<string | undefined> {
  try {
    await workbench.warm();
    await workbench.embedder?.prepare();
    return undefined;
  } catch (error) {
    if (error instanceof GatewayError && error.code === "model_unavailable") return error.message;
    throw error;
  }
}

async function searchFindings(gateway: Gateway, caller: Caller, tools: readonly Tool[], request: AuditRequest) {
  const workbench = gateway.evaluation.workbench(request.inventory?.tools.filter(isActive));
  try {
    const degraded = await outageOf(workbench);
    const { findings, mode } = await findability(tools, { ...request, workbench, caller });
    return { findings, search: { mode: workbench.embedder ? mode : "keyword", ...(degraded && { degraded }) } };
  } finally {
    await workbench.close();
  }
}

export async function audit(gateway: Gateway, caller: Caller, request: AuditRequest): Promise<Audit> {
  const { inventory, servers } = request;
  const chosen = chosenAmong(inventory?.tools ?? gateway.catalog.inventory(), servers);
  const active = chosen.filter(isActive);
  const graph = await auditGraph(gateway, caller, request);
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
