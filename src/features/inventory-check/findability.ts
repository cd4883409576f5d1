import { setImmediate } from "node:timers/promises";
import type { Caller } from "../../domain/caller.js";
import type { Tool } from "../../domain/tool.js";
import type { ProgressListener } from "../../lib/log.js";
import type { Ranking } from "../../search/ranking.js";
import { firstSentence } from "../../search/reply/shorten.js";
import type { Workbench } from "../evaluation/workbench.js";
import type { Finding } from "./finding.js";

const TOP = 5;
const QUERY_LENGTH = 200;
const RIVALS_NAMED = 2;

export interface Findability {
  findings: Finding[];
  /** `keyword` if any of the searches went without the model. */
  mode: Ranking["mode"];
}

interface Trial {
  workbench: Pick<Workbench, "search">;
  caller: Caller;
  signal?: AbortSignal | undefined;
  onProgress?: ProgressListener;
}

/** Searches for each tool by its description's first sentence, which is about as much as a query says. */
export async function findability(
  tools: readonly Tool[],
  { workbench, caller, signal, onProgress }: Trial,
): Promise<Findability> {
  const outcome: Findability = { findings: [], mode: "hybrid" };
  const described = tools.filter((tool) => tool.description.trim());
  for (const [at, tool] of described.entries()) {
    // A semicolon would split the sentence into steps.
    const query = firstSentence(tool.description.trim(), QUERY_LENGTH).replaceAll(";", ",");
    const { hits, mode } = await workbench.search(caller, { query, limit: TOP, admits: () => true, signal });
    if (mode === "keyword") outcome.mode = mode;
    onProgress?.({ task: "evaluate", label: "descriptions", done: at + 1, total: described.length });
    // A search by keyword never yields, and a signal to stop must get through.
    await setImmediate();
    if (hits.some((hit) => hit.tool.id === tool.id)) continue;
    const related = hits.map((hit) => hit.tool.id);
    outcome.findings.push({
      kind: "not_findable",
      subject: tool.id,
      problem: related[0] ? `It finds ${related.slice(0, RIVALS_NAMED).join(", ")} instead.` : "It finds nothing.",
      advice: 'Open the description with what only this tool does, or add "questions" in tool_overrides.',
      related,
    });
  }
  return outcome;
}
