/**
 * Signals that don't depend on a query's words: a tool's risk, freshness, deprecation, health, past success and tags.
 */
import type { ServerStatus } from "../../catalog/server-status.js";
import { DAY_MS, type OutcomeCounts } from "../../domain/lesson.js";
import type { SafetyClass } from "../../domain/safety-class.js";
import { isUnder } from "../../domain/tags.js";
import type { Tool } from "../../domain/tool.js";
import { splitName, VERB_CLASS } from "../../policy/classify/words.js";
import { MAX_SCANNED_LENGTH } from "../keyword/names.js";
import type { Signal } from "./types.js";

const RISK: Record<SafetyClass, number> = { read: 0, write: 0.01, privileged: 0.05, destructive: 0.08 };
/** A listing in use is refreshed daily, so an old one may be wrong. The loss grows between these two ages. */
const STALE = { fromDays: 7, fullyDays: 30, loss: 0.3 };
const RETIRING = { announced: 0.3, deprecated: 1.5 };
const DOWN_LOSS = 0.75;
/** The most that past calls can add or take away, and the number of calls that earns half of it. */
const PAST_CALLS = { most: 0.15, calls: 5 };

const DECLARATIONS = [
  /(?:^|[.!]\s|\n)[^\p{L}\p{N}]*(?:(?:note|warning)\W+)?deprecated(?:\W*$|\s*[-–—:.,;!*\])]|\s(?:in favou?r|since|use)\b)/iu,
  /^\S*\s*[[(]deprecated\b|\[deprecated\]/i,
  /\bthis (?:tool|function|method|endpoint|operation|api) (?:is|has been) (?:now )?deprecated\b/i,
];
/** From here on a description speaks of its arguments, one of which may be the deprecated thing. */
const ARGUMENT_LIST = /\b(?:args|arguments|parameters|params):/i;
const MAX_READ = 1_000;

export interface PriorFacts {
  query: string;
  server(name: string): Pick<ServerStatus, "state" | "listedAt"> | undefined;
  tally(toolId: string): Pick<OutcomeCounts, "successes" | "failures"> | undefined;
}

const declared = new WeakMap<Tool, boolean>();

function declaresDeprecation(tool: Tool): boolean {
  let declares = declared.get(tool);
  if (declares === undefined) {
    const [about = ""] = tool.description.slice(0, MAX_READ).split(ARGUMENT_LIST);
    declares = DECLARATIONS.some((form) => form.test(about)) || /[[(]deprecated[\])]/i.test(tool.title ?? "");
    declared.set(tool, declares);
  }
  return declares;
}

function retirementLoss(tool: Tool, now: number): number {
  const { deprecated_on: deprecatedOn, sunset_on: sunsetOn, successor } = tool.metadata;
  if (deprecatedOn) return Date.parse(deprecatedOn) <= now ? RETIRING.deprecated : RETIRING.announced;
  if (successor || declaresDeprecation(tool)) return RETIRING.deprecated;
  return sunsetOn ? RETIRING.announced : 0;
}

function stalenessLoss(ageMs: number): number {
  const share = (ageMs / DAY_MS - STALE.fromDays) / (STALE.fullyDays - STALE.fromDays);
  return STALE.loss * Math.max(0, Math.min(1, share));
}

/** Each prior is a signal of its own, so that an explanation can name it. */
export function priorSignals({ query, server, tally }: PriorFacts): Signal[] {
  const now = Date.now();
  // A query that says "delete" has asked for the risk.
  const askedFor = new Set(splitName(query.slice(0, MAX_SCANNED_LENGTH)).map((word) => VERB_CLASS.get(word)));
  return [
    { name: "safety", forTool: ({ safety }) => (askedFor.has(safety) ? 0 : -RISK[safety]) },
    { name: "freshness", forTool: (tool) => -stalenessLoss(now - (server(tool.server)?.listedAt ?? now)) },
    { name: "deprecation", forTool: (tool) => -retirementLoss(tool, now) },
    { name: "health", forTool: (tool) => (server(tool.server)?.state === "down" ? -DOWN_LOSS : 0) },
    {
      name: "success",
      forTool({ id }) {
        const { successes = 0, failures = 0 } = tally(id) ?? {};
        return (PAST_CALLS.most * (successes - failures)) / (successes + failures + PAST_CALLS.calls);
      },
    },
  ];
}

/** In the unit of `Signal`: enough to choose among tools that fit, and too little to lift one that doesn't. */
const TAG_GAINS = { first: 1, further: 0.25, most: 1.5 };

const countTags = ({ tags }: Tool, wanted: readonly string[]) =>
  wanted.filter((parent) => tags.some((tag) => isUnder(tag, parent))).length;

/** Favours a tool that has a preferred tag, or that has more than one of the filter's tags. */
export function tagSignals({
  tags = [],
  preferTags = [],
}: Partial<Record<"tags" | "preferTags", readonly string[]>>): Signal[] {
  if (preferTags.length === 0 && tags.length < 2) return [];
  function forTool(tool: Tool): number {
    const preferred = countTags(tool, preferTags);
    const further = Math.max(0, preferred - 1) + Math.max(0, countTags(tool, tags) - 1);
    return Math.min(TAG_GAINS.most, (preferred > 0 ? TAG_GAINS.first : 0) + TAG_GAINS.further * further);
  }
  return [{ name: "tags", forTool }];
}
