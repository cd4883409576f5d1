import { isLegalId } from "../domain/ids.js";
import type { Tool } from "../domain/tool.js";

/**
 * The tools that answer to their bare name: those of unprefixed servers whose name nothing else claims. A quarantined
 * tool keeps its own, so that a caller learns why it is gone, but never costs an active tool one.
 */
export function aliasHolders(
  tools: readonly Tool[],
  unprefixed: ReadonlySet<string>,
  reserved: Iterable<string>,
): Set<Tool> {
  const holders = new Set<Tool>();
  if (unprefixed.size === 0) return holders;
  const taken = new Set([...reserved, ...tools.map(({ id }) => id)]);
  for (const status of ["active", "quarantined"]) {
    const claimants = tools.filter(
      (tool) =>
        (tool.appOnly ? "active" : tool.status) === status &&
        unprefixed.has(tool.server) &&
        isLegalId(tool.name) &&
        !taken.has(tool.name),
    );
    const claims = new Map<string, number>();
    for (const { name } of claimants) claims.set(name, (claims.get(name) ?? 0) + 1);
    for (const tool of claimants) {
      taken.add(tool.name);
      if (claims.get(tool.name) === 1) holders.add(tool);
    }
  }
  return holders;
}
