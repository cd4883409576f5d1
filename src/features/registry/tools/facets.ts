import type { Tool } from "../../../domain/tool.js";
import type { ToolFilter } from "./filter.js";

/** `dev/git` counts for `dev` too, since that filter would match it. */
const withParents = (tag: string) => tag.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));

/** For each filter, its `most` commonest values, with the count of tools that choosing that value instead would give. */
export function facetsOf(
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
