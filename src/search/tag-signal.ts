import { isUnder } from "../domain/tags.js";
import type { Tool } from "../domain/tool.js";
import type { Criteria } from "./criteria.js";
import type { Signal } from "./signal.js";

/** In the unit of `Signal`: enough to choose among tools that fit, and too little to lift one that doesn't. */
const GAINS = { first: 1, further: 0.25, most: 1.5 };

const countIn = ({ tags }: Tool, wanted: readonly string[]) =>
  wanted.filter((parent) => tags.some((tag) => isUnder(tag, parent))).length;

/** Favours a tool that has a preferred tag, and one that has more of the filter's tags than the one that it needs. */
export function tagSignals({ tags = [], preferTags = [] }: Criteria): Signal[] {
  if (preferTags.length === 0 && tags.length < 2) return [];
  function forTool(tool: Tool): number {
    const preferred = countIn(tool, preferTags);
    const further = Math.max(0, preferred - 1) + Math.max(0, countIn(tool, tags) - 1);
    return Math.min(GAINS.most, (preferred > 0 ? GAINS.first : 0) + GAINS.further * further);
  }
  return [{ name: "tags", forTool }];
}
