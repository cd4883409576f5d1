/** From the most pressing to the least. */
export const FINDING_KINDS = [
  "broken_reference",
  "invalid_tool",
  "safety_mismatch",
  "missing_description",
  "not_findable",
  "duplicate",
  "vague_description",
  "token_hog",
] as const;

export interface Finding {
  kind: (typeof FINDING_KINDS)[number];
  /** A tool's id, or `agent:NAME`. */
  subject: string;
  problem: string;
  /** What to do about it. */
  advice: string;
  /** The other tools that it concerns. */
  related?: string[];
}
