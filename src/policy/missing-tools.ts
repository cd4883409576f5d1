/** Finds the tools that a saved script names and the catalog lacks, since it would fail only when someone called it. */
import type { ServerList } from "../config/config.js";
import { nearestIds } from "../domain/ids.js";
import type { SavedScript } from "../domain/saved-script.js";
import type { Snapshot } from "../domain/snapshot.js";

interface Inventory {
  servers: ServerList;
  catalog: { snapshot(): Snapshot; listing(server: string): unknown };
}

/**
 * Gives a phrase for each. A name that may belong to a server not yet listed is left alone, and so is one of `coming`.
 */
export function missingTools(
  { servers, catalog }: Inventory,
  script: SavedScript,
  coming?: ReadonlySet<string>,
): string[] {
  const { tools, byName } = catalog.snapshot();
  const awaitsListing = (id: string) =>
    servers.all().some(({ name }) => id.startsWith(`${name}__`) && !catalog.listing(name));
  return [...script.named, ...script.calls]
    .filter((id) => id.includes("__") && !id.includes("*") && !byName.has(id) && !coming?.has(id) && !awaitsListing(id))
    .map((id) => {
      const [nearest] = nearestIds(tools, id);
      return `there is no tool "${id}"${nearest ? ` (the nearest is ${nearest})` : ""}`;
    });
}

/** A sentence for each saved script in use that names such a tool. */
export function brokenScripts(deps: Inventory): string[] {
  return deps.catalog.snapshot().scripts.flatMap(({ id, script, status }) => {
    const missing = script && status === "active" ? missingTools(deps, script) : [];
    return missing.length > 0 ? `The saved script ${id} will fail: ${missing.join(", and ")}.` : [];
  });
}
