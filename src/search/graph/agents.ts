import type { AgentConfig } from "../../config/config.js";
import type { Tool } from "../../domain/tool.js";
import { wildcards } from "../../lib/wildcards.js";

export interface Agent extends AgentConfig {
  owns(tool: Tool): boolean;
}

/** Matches the ids that any of the patterns does. Only `*` is special. */
export function idMatcher(patterns: readonly string[]): (tool: Tool) => boolean {
  const matcher = wildcards(patterns);
  return (tool) => matcher.test(tool.id);
}

export function agentOf(config: AgentConfig): Agent {
  return { ...config, owns: idMatcher(config.tools) };
}
