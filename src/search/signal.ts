import type { Tool } from "../domain/tool.js";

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
