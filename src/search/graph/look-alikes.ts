import type { Tool } from "../../domain/tool.js";
import { PREPOSITIONS } from "../../policy/classify-words.js";
import { termsOf } from "../text/terms.js";
import { asWords, runsOf } from "../text/words.js";
import { addTo } from "./tool-set.js";

const MAX_DESCRIPTION_LENGTH = 600;
/** Shorter descriptions, such as "Get data", are the same by chance. */
const MIN_TERMS = 3;
const MIN_OVERLAP = 0.6;
/** Each tool is compared with this many of its namesakes at most, which keeps the work linear. */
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
  const words = runsOf(asWords(name));
  return (words.some((word) => PREPOSITIONS.has(word)) ? words : words.sort()).join(" ");
}

/** Given each tool in turn, it finds those that a model could not tell from an earlier one. */
export function lookAlikeFinder(): (tool: Tool) => LookAlike | undefined {
  const byDescription = new Map<string, Tool>();
  const byName = new Map<string, { tool: Tool; terms: Set<string> }[]>();
  return (tool) => {
    const terms = new Set(termsOf(tool.description.slice(0, MAX_DESCRIPTION_LENGTH)));
    const description = tool.description.trim().toLowerCase();
    const name = nameKey(tool);
    const twin = terms.size >= MIN_TERMS ? byDescription.get(description) : undefined;
    const namesake = byName
      .get(name)
      ?.slice(0, MAX_COMPARISONS)
      .find((other) => overlap(terms, other.terms) >= MIN_OVERLAP)?.tool;
    if (twin) return { tool, original: twin, reason: "the same description" };
    if (namesake) return { tool, original: namesake, reason: "a like name and description" };
    byDescription.set(description, tool);
    addTo(byName, name, { tool, terms });
    return undefined;
  };
}
