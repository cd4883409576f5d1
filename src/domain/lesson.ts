/** What search learns from the calls that follow it. */
export const DAY_MS = 86_400_000;

/** A wording that has led to a tool. */
export interface Lesson {
  toolId: string;
  /** The fingerprint of the wording. */
  fingerprint: string;
  wording: string;
  /** The weight at time `at`, before decay. Below zero, the wording counts against the tool. */
  weight: number;
  at: number;
}

/** How a tool's calls have ended, as the counts stood at `at`. */
export interface OutcomeCounts {
  toolId: string;
  successes: number;
  failures: number;
  at: number;
}

/** What one call adds to a lesson's weight. `reworded` is for a search that missed, just before the one that hit. */
export const CREDIT_WEIGHTS = { failure: -0.5, reworded: 0.5, success: 1 } as const;

export interface Credit {
  queryId: string;
  wording: string;
  kind: keyof typeof CREDIT_WEIGHTS;
}

/** A call that reached its tool and was answered, with the finds that led to it. */
export interface ToolUse {
  tenant: string;
  toolId: string;
  succeeded: boolean;
  credits: Credit[];
}

/** The share that is left now of a weight that was learned at time `at`. */
export function decayFactor(at: number, halfLifeDays: number, now = Date.now()): number {
  return 2 ** (Math.min(0, at - now) / (halfLifeDays * DAY_MS));
}
