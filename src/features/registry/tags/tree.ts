import type { Tool } from "../../../domain/tool.js";

export interface TagNode {
  /** The whole path, as the first tool to have it spells it. */
  tag: string;
  /** The tools that have it or any tag below it, each counted once. */
  count: number;
  /** The tools that have this very tag. */
  direct: number;
  /** In alphabetical order. */
  children: TagNode[];
}

export function tagTree(tools: readonly Pick<Tool, "tags">[]): TagNode[] {
  const roots: TagNode[] = [];
  const nodes = new Map<string, TagNode>();

  /** From the root down to the tag itself. */
  function pathTo(tag: string): TagNode[] {
    const path: TagNode[] = [];
    for (const part of tag.split("/")) {
      const parent = path.at(-1);
      const name = parent ? `${parent.tag}/${part}` : part;
      let node = nodes.get(name.toLowerCase());
      if (!node) {
        node = { tag: name, count: 0, direct: 0, children: [] };
        nodes.set(name.toLowerCase(), node);
        (parent?.children ?? roots).push(node);
      }
      path.push(node);
    }
    return path;
  }

  for (const { tags } of tools) {
    const paths = tags.map(pathTo);
    for (const node of new Set(paths.flat())) node.count++;
    for (const node of new Set(paths.flatMap((path) => path.slice(-1)))) node.direct++;
  }
  for (const siblings of [roots, ...[...nodes.values()].map(({ children }) => children)]) {
    siblings.sort((a, b) => (a.tag.toLowerCase() < b.tag.toLowerCase() ? -1 : 1));
  }
  return roots;
}
