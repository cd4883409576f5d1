import { remaining } from "../../domain/lesson.js";
import type { Learned } from "../../store/learning/learning-store.js";

/** The counts and weights have faded with age, so they are seldom whole. */
export interface LearnedTool {
  toolId: string;
  successes: number;
  failures: number;
  /** Strongest first. A weight below zero counts against the tool. */
  lessons: { wording: string; weight: number; taughtAt: number }[];
}

/** What was learned, as it stands now: the most used tool first, and its strongest lesson first. */
export function summarise({ lessons, tallies }: Learned, halfLifeDays: number): LearnedTool[] {
  const tools = new Map<string, LearnedTool>();
  for (const { toolId, successes, failures, at } of tallies) {
    const kept = remaining(at, halfLifeDays);
    tools.set(toolId, { toolId, successes: kept * successes, failures: kept * failures, lessons: [] });
  }
  for (const { toolId, wording, weight, at } of lessons) {
    const tool = tools.get(toolId) ?? { toolId, successes: 0, failures: 0, lessons: [] };
    tool.lessons.push({ wording, weight: weight * remaining(at, halfLifeDays), taughtAt: at });
    tools.set(toolId, tool);
  }
  for (const tool of tools.values()) tool.lessons.sort((a, b) => b.weight - a.weight);
  return [...tools.values()].sort((a, b) => b.successes + b.failures - (a.successes + a.failures));
}
