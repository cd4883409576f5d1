import type { Listing } from "./listing.js";
import type { Tool } from "./tool.js";

/** One server's share of a snapshot. It stays the same object only while all that the policy reads about it is the same. */
export interface ServerPart {
  server: string;
  listing: Listing;
  tools: readonly Tool[];
}

export interface Snapshot {
  /** Of the servers that have a listing, in the config's order. */
  parts: readonly ServerPart[];
  /** Whatever their status, in the config's order of servers. */
  tools: readonly Tool[];
  /** The tools that are saved scripts. */
  scripts: readonly Tool[];
  /** By id and by alias. */
  byName: Pick<ReadonlyMap<string, Tool>, "get" | "has">;
  /** By id, the other definitions that a pool's instances or a server's accounts give of a tool, best first. */
  variants: ReadonlyMap<string, readonly Tool[]>;
  /** The accounts that some server has a listing of its own for. */
  accounts: ReadonlySet<string>;
}

/** Every definition of the tool with this id or alias, best first. */
export function definitionsNamed({ byName, variants }: Pick<Snapshot, "byName" | "variants">, name: string): Tool[] {
  const tool = byName.get(name);
  return tool ? [tool, ...(variants.get(tool.id) ?? [])] : [];
}

/** The variants come first, so that where an id must stand for one tool, the main definition has the last word. */
export const withVariants = ({ tools, variants }: Snapshot): readonly Tool[] =>
  variants.size === 0 ? tools : [...variants.values()].flat().concat(tools);
