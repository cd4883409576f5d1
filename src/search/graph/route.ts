/** The walks that one search makes: down from the parents that it matches, then out from its best hits. */

import type { Tool } from "../../domain/tool.js";
import { cutTo, type RelatedTool, withRelatedTools } from "../ranking/cut.js";
import type { Hit, QueryText, Ranking, Signal } from "../ranking/types.js";
import type { Agent, ToolSet } from "./graph.js";
import type { ToolGroup } from "./groups.js";
import type { Alternatives, Prerequisites } from "./prerequisites.js";

/** In the unit of `Signal`, for a perfect fit. An agent's description stands in for its entry tool's own. */
const ENTRY_GAIN = 2.5;
/** For a parent's tools. A server's description is often its maker's sales pitch, so it only breaks near ties. */
const CHILD_GAINS = { agent: 1, domain: 1, server: 0.25 };
const MAX_PARENTS = 3;
/** A parent of more tools than this says too little about any one of them. */
const MAX_CHILDREN = 300;
/** An agent that fits this well is given, whatever else matched. */
const SURE_FIT = 0.55;
/** One that fits this well is the answer where no tool fits. */
const ANSWER_FIT = 0.85;
/** Any other that search passed over comes after this many hits. */
const AGENT_PLACE = 4;
const MAX_DERIVED_PER_HIT = 2;

export interface Route {
  /** Pass it among the search's `signals`. */
  signal: Signal;
  /** Adds prerequisites and agents to that same search's ranking. */
  extend(ranking: Ranking): Ranking;
}

export interface RouteParts {
  set: ToolSet;
  agents: readonly Agent[];
  prerequisites: Prerequisites;
  matchParents(text: QueryText): Map<ToolGroup, number>;
  /** How often the one tool was called, and then the other. */
  timesUsed(first: Tool, second: Tool): number;
  admits(tool: Tool): boolean;
  limit: number;
}

export function createRoute(parts: RouteParts): Route {
  const { set, agents, prerequisites, matchParents, timesUsed, admits, limit } = parts;
  /** The entry tool of the agent that best fits each text, if one surely does. */
  const sureEntries = new Map<Tool, number>();

  function entryOf(agent: Agent): Tool | undefined {
    const entry = set.withId(agent.entryTool);
    return entry && admits(entry) ? entry : undefined;
  }

  function forText(text: QueryText): Map<string, number> {
    const gains = new Map<string, number>();
    const gain = ({ id }: Tool, amount: number) => gains.set(id, Math.max(amount, gains.get(id) ?? 0));
    let walked = 0;
    let hasAgent = false;
    for (const [parent, fit] of [...matchParents(text)].sort((a, b) => b[1] - a[1])) {
      const entry = parent.agent && entryOf(parent.agent);
      if (entry) {
        gain(entry, ENTRY_GAIN * fit);
        if (!hasAgent && fit >= SURE_FIT) sureEntries.set(entry, Math.max(fit, sureEntries.get(entry) ?? 0));
        hasAgent = true;
      }
      if (walked >= MAX_PARENTS || parent.tools().length > MAX_CHILDREN) continue;
      const children = parent.tools().filter(admits);
      for (const tool of children) gain(tool, CHILD_GAINS[parent.kind] * fit);
      if (children.length > 0) walked++;
    }
    return gains;
  }

  function withSureAgents(ranking: Ranking): Ranking {
    let { hits, confident } = ranking;
    for (const [tool, fit] of sureEntries) {
      const found = hits.find((hit) => hit.tool === tool);
      const leads = !confident && fit >= ANSWER_FIT;
      if (found && !leads) continue;
      const others = hits.filter((hit) => hit !== found);
      const at = leads
        ? 0
        : Math.min(others.length, Math.max(AGENT_PLACE, others.findLastIndex((hit) => hit.leads) + 1));
      const score = leads ? Math.max(fit, hits[0]?.score ?? 0) : (others[at - 1]?.score ?? fit);
      const hit = { ...found, tool, score, leads };
      hits = cutTo(limit, others.toSpliced(at, 0, hit), new Set([hit])).slice(0, limit);
      confident ||= leads;
    }
    return { ...ranking, hits, confident };
  }

  /** One that is already given, else the one that callers have used before this tool, else the best. */
  function choose(alternatives: Alternatives, tool: Tool, hits: readonly Hit[]) {
    const open = alternatives.filter((one) => admits(one.tool));
    const given = open.find((one) => hits.some((hit) => hit.tool === one.tool));
    return given ?? open.toSorted((a, b) => timesUsed(b.tool, tool) - timesUsed(a.tool, tool))[0];
  }

  function offersFor({ tool }: Hit, hits: readonly Hit[]): RelatedTool[] {
    const needed = prerequisites
      .of(tool)
      .flatMap((alternatives) => choose(alternatives, tool, hits) ?? [])
      .filter(({ basis }, at) => basis === "declared" || at < MAX_DERIVED_PER_HIT)
      .map(({ tool: first, basis, reason }): RelatedTool => {
        return { tool: first, as: { role: "prerequisite", of: tool.id, reason }, firm: basis !== "inferred" };
      });
    const owners = agents.flatMap((agent): RelatedTool[] => {
      const entry = agent.owns(tool) ? entryOf(agent) : undefined;
      const as = { role: "agent", of: tool.id, reason: `it reaches ${agent.name}, which owns that tool` } as const;
      return entry && entry !== tool ? [{ tool: entry, as, firm: true }] : [];
    });
    return [...needed, ...owners];
  }

  return {
    signal: { name: "graph", forText },
    extend(ranked) {
      const ranking = withSureAgents(ranked);
      const { hits } = ranking;
      const offers = hits.flatMap((hit) => (hit.leads ? offersFor(hit, hits) : []));
      const firmFirst = offers.sort((a, b) => Number(b.firm) - Number(a.firm));
      return offers.length > 0 ? { ...ranking, hits: withRelatedTools(hits, firmFirst, limit) } : ranking;
    },
  };
}
