/** Tools as JSON. The command line's `--json` prints these too, so this file loads nothing of the HTTP server. */

import type { Tool } from "../domain/tool.js";
import type { WrittenTool } from "../features/registry/tools/api.js";
import { isJsonObject } from "../lib/json/values.js";
import type { TokenCounter } from "../models/token-counter.js";
import type { FindResult } from "../search/find.js";
import type { Hit } from "../search/ranking/types.js";
import { definitionText, warnedDefinitionText } from "../search/reply/entries.js";
import type { Discovery, ImportReply, RegistryEntry, ToolSummary } from "./schemas.js";

function summary({ id, server, name, description, safety }: Tool, tokens = 0): ToolSummary {
  return { tool_id: id, server, name, description, estimated_tokens: tokens, safety };
}

const rounded = (value: number) => Number(value.toFixed(4));

function explanation({ step, signals = {} }: Hit) {
  return { step, signals: Object.fromEntries(Object.entries(signals).map(([name, part]) => [name, rounded(part)])) };
}

export async function discoveryDocument(found: FindResult, tokens: TokenCounter, explain = false): Promise<Discovery> {
  const counts = await tokens.count(
    found.hits.map(({ tool, deprecation }) => warnedDefinitionText(tool, deprecation?.message)),
  );
  return {
    tools: found.hits.map((hit, index) => ({
      ...summary(hit.tool, counts[index]),
      score: rounded(hit.score),
      matched_tags: hit.matchedTags,
      deprecation: hit.deprecation,
      offered_as: hit.offeredAs,
      explanation: explain ? explanation(hit) : undefined,
    })),
    omitted_tools: found.omitted.length > 0 ? found.omitted : undefined,
    confident: found.confident,
    unmet_steps: found.unmet,
    search_mode: found.mode,
    degraded: found.degraded,
    pending_servers: found.pending,
    query_id: found.queryId,
    timestamp: new Date().toISOString(),
  };
}

export async function registryEntries(tools: readonly Tool[], tokens: TokenCounter): Promise<RegistryEntry[]> {
  const counts = await tokens.count(tools.map((tool) => definitionText(tool)));
  return tools.map((tool, index) => ({
    ...summary(tool, counts[index]),
    alias: tool.alias,
    title: tool.title,
    status: tool.status,
    status_reason: tool.statusReason,
    domain: tool.domain,
    tags: [...tool.tags],
    capabilities: [...tool.capabilities],
    inputSchema: tool.inputSchema,
    outputSchema: tool.outputSchema,
    annotations: isJsonObject(tool.definition.annotations) ? tool.definition.annotations : undefined,
    fingerprint: tool.fingerprint,
    changed_at: new Date(tool.changedAt).toISOString(),
    metadata: tool.metadata,
  }));
}

export function importDocument(written: readonly WrittenTool[], warnings: string[]): ImportReply {
  const count = (wanted: WrittenTool["outcome"]) => written.filter(({ outcome }) => outcome === wanted).length;
  return {
    tools: written.map(({ tool: { id, server, name, status, statusReason }, version, outcome }) => ({
      tool_id: id,
      server,
      name,
      status,
      status_reason: statusReason,
      registry_version: version,
      outcome,
    })),
    created: count("created"),
    updated: count("updated"),
    unchanged: count("unchanged"),
    warnings,
  };
}
