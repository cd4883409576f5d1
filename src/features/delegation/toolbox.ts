/** Which of its domain's tools a sub-agent is shown. It may call any of them by id. */

import { READ_RESULT } from "../../calls/results/read-tool.js";
import type { Tool } from "../../domain/tool.js";
import { GatewayError } from "../../lib/errors.js";
import type { JsonObject } from "../../lib/json/values.js";
import { shorten } from "../../lib/text.js";
import type { ModelTool } from "../../models/chat/conversation.js";
import type { Run } from "./api.js";

const QUERY_LENGTH = 1_000;
const HITS = 5;

export const FIND_TOOLS = {
  name: "find_tools",
  description: "Add more of this domain's tools to yours. Describe each need as action and object, with ';' between.",
  inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
};

/** Keeps as many of the candidates as the limits allow, best first. */
async function offer({ deps, caller, state }: Run, candidates: Run["state"]["offered"], limits = {}) {
  const given = await deps.provision(caller, { toolIds: candidates.map(({ id }) => id), ...limits });
  state.offered = given.tools.flatMap(({ name }) => candidates.find(({ id }) => id === name) ?? []);
  return given;
}

async function search({ deps, caller, options }: Run, query: string, limit: number) {
  const found = await deps.find(caller, { query: shorten(query, QUERY_LENGTH), limit, signal: options.signal });
  return [...found.hits.map(({ tool }) => tool.id), ...found.omitted].map((id) => ({ id, queryId: found.queryId }));
}

/** The best for the task. Any room that is left goes to lookups first, since a task seldom names those that it needs. */
export async function chooseTools(run: Run, task: string): Promise<void> {
  const maxTools = run.limits.start_tools;
  const hits = await search(run, task, maxTools);
  const writes = (tool: Tool) => Number(tool.safety !== "read");
  const others = run.deps.view(run.caller).tools.toSorted((a, b) => writes(a) - writes(b));
  const candidates = [...hits, ...others.slice(0, 2 * maxTools).map(({ id }) => ({ id }))];
  await offer(run, candidates, { maxTools, contextTokens: run.limits.start_tool_tokens });
}

/** Answers `find_tools`. Past the gateway's own ceilings, the tools that ranked lowest before give way. */
export async function findMore(run: Run, { query }: JsonObject): Promise<Tool[]> {
  if (typeof query !== "string" || !query.trim()) throw new GatewayError("request_invalid", '"query" must be text.');
  const hits = await search(run, query, Math.max(HITS, 2 * query.split(";", 10).length));
  if (hits.length === 0) return [];
  await offer(run, [...hits, ...run.state.offered]);
  const kept = hits.filter((hit) => run.state.offered.includes(hit));
  return kept.flatMap(({ id }) => run.deps.view(run.caller).get(id) ?? []);
}

/** Read afresh for each step, so that a tool that was quarantined or hidden meanwhile is no longer shown. */
export async function toolsOnOffer(run: Run): Promise<ModelTool[]> {
  const tools = run.state.offered.length > 0 ? (await offer(run, run.state.offered)).tools : [];
  const hasMore = tools.length < run.deps.view(run.caller).tools.length;
  return [...tools.map(({ tokenCount: _, ...tool }) => tool), ...(hasMore ? [FIND_TOOLS] : []), READ_RESULT];
}
