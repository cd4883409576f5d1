/** What goes into a ranking and what comes out. */
import type { Admits, Tool } from "../../domain/tool.js";

/** The parts of search that an evaluation can turn off, one at a time, to show what each is worth. */
export const FEATURES = {
  keyword: "Keyword matching",
  meaning: "Embeddings",
  synonyms: "Synonyms and abbreviations",
  spelling: "Typos, and words run together",
  name: "How much of a tool's name the query says",
  steps: "Splitting a query into steps",
  graph: "Routing through servers and agents, and prerequisites",
  priors: "Safety class, freshness, deprecation, health and past success",
  learning: "Wording learned from use",
} as const;

export type Feature = keyof typeof FEATURES;

/** One text that a search scores: the whole query, or one of its steps. */
export interface QueryText {
  text: string;
  /** Its unit-length embedding, as the model gave it. Absent when ranking by keyword. */
  vector: Float32Array | undefined;
}

/**
 * Evidence from outside a tool's own text. It is added to the fused score, whose unit is one standard deviation of the
 * cosine: 0.1 breaks a near tie, and 2 is worth a perfect keyword match.
 */
export interface Signal {
  /** Its label in an explanation. */
  name: string;
  /** What this text adds to a few tools, by id. A tool that gains is a match even if nothing else found it. */
  forText?(text: QueryText): ReadonlyMap<string, number>;
  /** What a tool gains or loses whatever the query. Asked only of the best few dozen candidates. */
  forTool?(tool: Tool): number;
}

export interface SearchRequest {
  query: string;

  /** The number of hits wanted. Each step's best hit is among them, if there is room. */
  limit: number;
  /**
   * Whether policy and the filters allow a tool. One that is refused leaves no trace in the answer. The index caches by
   * this function's identity, so its answers must never change.
   */
  admits: Admits | ((tool: Tool) => boolean);
  signals?: readonly Signal[];
  /** Parts of search to leave out, for an ablation. */
  without?: ReadonlySet<Feature>;
  signal?: AbortSignal;
}

export interface Hit {
  tool: Tool;
  /** From 0 to 1. */
  score: number;
  /** True for the best hit of a step, and for a tool that the query names. The other hits are runners-up. */
  leads: boolean;
  /** What each signal added to it, by name. After the cut, their totals fall down the list. */
  signals?: Record<string, number>;
  /** The rule that may have put it ahead of hits whose signals add up to more. */
  placedBy?: "named" | "best_of_step" | "agent" | "prerequisite" | "successor";
  /** The text that it answers best: one step, or the whole query. */
  step?: string;
  /** Set on a tool that is offered for the sake of another hit, whose id is `of`. */
  offeredAs?: { role: "prerequisite" | "agent"; of: string; reason: string };
}

export interface Ranking {
  /** Best first. */
  hits: Hit[];
  /** The ids of all the tools that the query names, whether or not they are among the hits. */
  named?: string[];
  /** False when probably nothing fits. */
  confident: boolean;
  /** The marked steps that probably nothing fits. */
  unmet?: string[];
  mode: "hybrid" | "keyword";
  /** Why a configured model took no part, as a sentence. */
  degraded?: string;
}

/** A tool to give for the sake of a hit: its prerequisite, or the agent that owns it. */
export interface RelatedTool {
  tool: Tool;
  as: NonNullable<Hit["offeredAs"]>;
  /** True if the config or a description states the relation, and false if it was inferred. */
  firm: boolean;
}

/** What the tool graph has to add to one search's hits. */
export interface Related {
  /** The entry tools of the agents that surely fit the query, each with its fit from 0 to 1. */
  agents: ReadonlyMap<Tool, number>;
  toolsFor(tool: Tool, hits: readonly Hit[]): RelatedTool[];
}

export interface UncutRanking extends Ranking {
  related?: Related | undefined;
}
