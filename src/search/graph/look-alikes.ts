/** Finds the tools that a model could mistake for one another. */
import type { Tool } from "../../domain/tool.js";
import { forEachInSlices, groupInSlices } from "../../lib/async.js";
import { addToGroup, getOrAdd } from "../../lib/collections.js";
import { PREPOSITIONS } from "../../policy/classify/words.js";
import { asWords, runToTerms, splitRuns } from "../text/terms.js";

const MAX_DESCRIPTION_LENGTH = 600;
/** Shorter descriptions, such as "Get data", are the same by chance. */
const MIN_TERMS = 3;
const MIN_OVERLAP = 0.6;
/** Each tool is compared with at most this many tools of the same name, which keeps the work linear. */
const MAX_COMPARISONS = 20;

export interface LookAlike {
  tool: Tool;
  /** The first tool in the catalog that it resembles. */
  original: Tool;
  reason: string;
}

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared / (a.size + b.size - shared);
}

/** `issues.create` is `createIssues`, but order matters in `metres_to_feet`. */
function nameKey({ name }: Tool): string {
  const words = splitRuns(asWords(name));
  return (words.some((word) => PREPOSITIONS.has(word)) ? words : words.sort()).join(" ");
}

const descriptionKey = ({ description }: Tool) => description.trim().toLowerCase();

/** An empty description makes no look-alike, and would join all tools that have none. */
function clusterKeys(tool: Tool): string[] {
  const description = descriptionKey(tool);
  return description ? [nameKey(tool), description] : [nameKey(tool)];
}

/** Returns a function that is given each tool in turn, and says which earlier tool a model could mistake it for. */
function lookAlikeFinder(): (tool: Tool) => LookAlike | undefined {
  const byDescription = new Map<string, Tool>();
  const byName = new Map<string, Tool[]>();
  const termsByTool = new Map<Tool, Set<string>>();
  const termsByRun = new Map<string, string[]>();

  /** Stemming is most of the work, so only the tools that share a name or a description are read. */
  function termsOf(tool: Tool): Set<string> {
    const known = termsByTool.get(tool);
    if (known) return known;
    const terms = new Set<string>();
    for (const run of splitRuns(tool.description.slice(0, MAX_DESCRIPTION_LENGTH))) {
      for (const term of getOrAdd(termsByRun, run, runToTerms)) terms.add(term);
    }
    termsByTool.set(tool, terms);
    return terms;
  }

  return (tool) => {
    const description = descriptionKey(tool);
    const twin = byDescription.get(description);
    if (twin && termsOf(tool).size >= MIN_TERMS) return { tool, original: twin, reason: "the same description" };
    const name = nameKey(tool);
    const namesake = byName
      .get(name)
      ?.slice(0, MAX_COMPARISONS)
      .find((other) => overlap(termsOf(tool), termsOf(other)) >= MIN_OVERLAP);
    if (namesake) return { tool, original: namesake, reason: "a like name and description" };
    byDescription.set(description, tool);
    addToGroup(byName, name, tool);
    return undefined;
  };
}

/** The tools must be in the catalog's order. */
export async function findLookAlikes(tools: readonly Tool[]): Promise<LookAlike[]> {
  const find = lookAlikeFinder();
  const found: LookAlike[] = [];
  await forEachInSlices(tools, (tool) => {
    const alike = find(tool);
    if (alike) found.push(alike);
  });
  return found;
}

/**
 * Returns a function that gives a tool's cluster: the tools that shared names and descriptions link it to, in the
 * catalog's order. A tool is only compared within its cluster, so `findLookAlikes` needs no others.
 */
export async function lookAlikeClusters(tools: readonly Tool[]): Promise<(tool: Tool) => readonly Tool[]> {
  const unclustered = await groupInSlices([...tools.keys()], (position) => clusterKeys(tools[position] as Tool));
  const clusters = new Map<Tool, Tool[]>();
  function gather(first: Tool): Tool[] {
    const positions = new Set<number>();
    const keys = clusterKeys(first);
    for (const key of keys) {
      for (const position of unclustered.get(key) ?? []) {
        if (!positions.has(position)) keys.push(...clusterKeys(tools[position] as Tool));
        positions.add(position);
      }
      unclustered.delete(key);
    }
    const cluster = [...positions].sort((a, b) => a - b).map((position) => tools[position] as Tool);
    for (const tool of cluster) clusters.set(tool, cluster);
    return cluster;
  }
  return (tool) => clusters.get(tool) ?? gather(tool);
}
