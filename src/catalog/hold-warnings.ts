import type { Tool } from "../domain/tool.js";

const MAX_NAMED = 10;

/** What an operator is told of a server's quarantined tools. */
export function holdWarnings(tools: readonly Tool[]): string[] {
  const held = tools.filter(({ status }) => status === "quarantined");
  const named = held
    .slice(0, MAX_NAMED)
    .map(({ id, statusReason }) => `${id} is quarantined. ${statusReason} Run "toolcaddy quarantine ${id}".`);
  if (held.length <= MAX_NAMED) return named;
  return [...named, `In all, ${held.length} of its tools are quarantined. Run "toolcaddy quarantine".`];
}
