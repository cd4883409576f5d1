/** Deprecation: a tool first carries a warning, and from its sunset date it is refused. */

import { toolId } from "../domain/ids.js";
import type { ToolMetadata } from "../domain/metadata.js";
import type { Snapshot } from "../domain/snapshot.js";
import type { Tool } from "../domain/tool.js";

/** What one caller is told, on every surface. */
export interface Deprecation {
  /** The other fields as a sentence. It doesn't vary with the time, so that a listed tool stays the same. */
  message: string;
  deprecated_on?: string;
  sunset_on?: string;
  /** The id of a tool that this caller may use. */
  successor?: string;
  changelog_url?: string;
}

export interface DeprecationLookup {
  deprecationOf(tool: Tool): Deprecation | undefined;
  /** By id or alias, for a tool that the caller could use but for its sunset. */
  sunsetOf(name: string): Deprecation | undefined;
}

/** A bare date begins at midnight UTC. */
export const sunsetAt = ({ sunset_on }: ToolMetadata): number =>
  sunset_on ? Date.parse(sunset_on) : Number.POSITIVE_INFINITY;

export const isDeprecated = ({ metadata: { deprecated_on, sunset_on, successor } }: Tool): boolean =>
  (deprecated_on ?? sunset_on ?? successor) !== undefined;

function deprecationMessage(
  { id, pastSunset, metadata: { deprecated_on, sunset_on } }: Tool,
  successor?: string,
): string {
  const state = pastSunset
    ? `${id} was withdrawn on ${sunset_on}.`
    : `Deprecated${deprecated_on ? ` as of ${deprecated_on}` : ""}${sunset_on ? `; it stops working on ${sunset_on}` : ""}.`;
  return successor ? `${state} Use ${successor} instead.` : state;
}

/** `allowed` is the caller's policy. */
export function createDeprecationLookup(
  { byName }: Pick<Snapshot, "byName">,
  allowed: (tool: Tool) => boolean,
): DeprecationLookup {
  const wasAllowed = (tool: Tool) => tool.pastSunset === true && allowed({ ...tool, status: "active" });

  /** A successor that is itself past its sunset is replaced by its own successor. */
  function successorOf(tool: Tool, seen = new Set<string>()): Tool | undefined {
    const { successor } = tool.metadata;
    const next = successor && (byName.get(toolId(tool.server, successor)) ?? byName.get(successor));
    if (!next || seen.add(tool.id).has(next.id)) return undefined;
    if (allowed(next)) return next;
    return wasAllowed(next) ? successorOf(next, seen) : undefined;
  }

  function deprecationOf(tool: Tool): Deprecation | undefined {
    if (!isDeprecated(tool)) return undefined;
    const { deprecated_on, sunset_on, changelog_url } = tool.metadata;
    const successor = successorOf(tool)?.id;
    return { message: deprecationMessage(tool, successor), deprecated_on, sunset_on, successor, changelog_url };
  }

  return {
    deprecationOf,
    sunsetOf(name) {
      const tool = byName.get(name);
      return tool && wasAllowed(tool) ? deprecationOf(tool) : undefined;
    },
  };
}
