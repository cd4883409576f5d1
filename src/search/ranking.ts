import type { Tool } from "../domain/tool.js";
import type { Feature } from "./features.js";
import type { Signal } from "./signal.js";

export interface SearchRequest {
  query: string;
  /** The conversation so far, which counts for less than the query. */
  context?: string;
  /** Hits wanted. Each step's best hit is among them, as far as they reach. */
  limit: number;
  /**
   * Policy and filters. Applied before the cut, and a tool that fails it leaves no trace in the answer. Its answers
   * must never change: a search that passes the same function as a recent one doesn't ask it again.
   */
  admits(tool: Tool): boolean;
  signals?: readonly Signal[];
  /** Parts of search to leave out, for an ablation. */
  without?: ReadonlySet<Feature>;
  signal?: AbortSignal;
}

export interface Hit {
  tool: Tool;
  /** From 0 to 1. */
  score: number;
  /** The best hit of a step, or a tool that the query names. The rest are runners-up. */
  leads: boolean;
  /** What each signal added to its fused score, by name. */
  signals?: Record<string, number>;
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
