import { join } from "node:path";
import { readTools } from "../src/features/evaluation/data-set.js";
import { isJsonObject } from "../src/lib/json/values.js";
import { classify } from "../src/policy/classify/classify.js";
import { printTable } from "./support/report.js";
import { DATA } from "./support/sets.js";

/** How tools are classed with their annotations hidden, against what their authors declared. */
export async function safety(): Promise<void> {
  const outcomes = (await readTools(join(DATA, "mcp-pool", "tools.jsonl"))).flatMap(({ annotations, ...tool }) =>
    isJsonObject(annotations) && typeof annotations.readOnlyHint === "boolean"
      ? { id: tool.id, declared: annotations.readOnlyHint, read: classify(tool) === "read" }
      : [],
  );
  const row = (label: string, declared: boolean) => {
    const group = outcomes.filter((outcome) => outcome.declared === declared);
    return { Declared: label, Tools: group.length, "Classed read": group.filter(({ read }) => read).length };
  };
  printTable("Safety classes without annotations", [row("Read-only", true), row("Not read-only", false)]);
  const disputed = outcomes.filter(({ declared, read }) => read && !declared).map(({ id }) => id);
  console.log(`\nClassed read against their annotation: ${disputed.join(", ")}`);
}
