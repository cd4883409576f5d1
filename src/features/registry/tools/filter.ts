/** Filters on the registry's tools, and the counts of each filter's values. */

import type { SafetyClass } from "../../../domain/safety-class.js";
import { canonicalServerName } from "../../../domain/server-names.js";
import type { Tool, ToolStatus } from "../../../domain/tool.js";
import { passesFilters } from "../../../search/criteria.js";

export type ToolOrigin = "registered" | "synced";

/** A list matches a tool that has any of its items. */
export interface ToolFilter {
  server?: readonly string[];
  domain?: string;
  tag?: readonly string[];
  capability?: readonly string[];
  safety?: readonly SafetyClass[];
  status?: readonly ToolStatus[];
  owner?: readonly string[];
  environment?: readonly string[];
  sensitivity?: readonly string[];
  origin?: readonly ToolOrigin[];
  /** Words that must all be in its id, name, title, description or summary. */
  text?: string;
}

function hasWords({ id, name, title, description, metadata }: Tool, words: readonly string[]): boolean {
  const text = [id, name, title, description, metadata.summary].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}

export function matcher(filter: ToolFilter, originOf: (tool: Tool) => ToolOrigin): (tool: Tool) => boolean {
  const {
    status,
    origin,
    domain,
    tag: tags,
    capability: capabilities,
    safety,
    owner,
    environment,
    sensitivity,
  } = filter;
  const criteria = { domain, tags, capabilities, safety, owner, environment, sensitivity };
  const server = filter.server?.map(canonicalServerName);
  const words = [...new Set(filter.text?.toLowerCase().match(/\S+/g))];
  return (tool) =>
    (!status?.length || status.includes(tool.status)) &&
    (!server?.length || server.includes(canonicalServerName(tool.server))) &&
    (!origin?.length || origin.includes(originOf(tool))) &&
    passesFilters(tool, criteria) &&
    (words.length === 0 || hasWords(tool, words));
}

/** `dev/git` counts for `dev` too, since that filter would match it. */
const withParents = (tag: string) => tag.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));

/** For each filter, its `most` commonest values, with the count of tools that choosing that value instead would give. */
export function countFacets(
  list: (filter: ToolFilter) => readonly Tool[],
  filter: ToolFilter,
  matching: readonly Tool[],
  most: number,
) {
  function facet(key: keyof ToolFilter, valuesOf: (tool: Tool) => Iterable<string>) {
    const counts = new Map<string, number>();
    for (const tool of filter[key] ? list({ ...filter, [key]: undefined }) : matching) {
      for (const value of valuesOf(tool)) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    return [...counts]
      .sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1))
      .slice(0, most)
      .map(([value, count]) => ({ value, count }));
  }
  return {
    server: facet("server", ({ server }) => [server]),
    domain: facet("domain", ({ domain }) => [domain]),
    safety: facet("safety", ({ safety }) => [safety]),
    status: facet("status", ({ status }) => [status]),
    tag: facet("tag", ({ tags }) => new Set(tags.flatMap(withParents))),
  };
}
