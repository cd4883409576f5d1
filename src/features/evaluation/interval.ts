import { randomGamma, randomLcg } from "d3-random";
import { sum } from "./metrics.js";

/** A mean, with its 95% confidence interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

const DRAWS = 4000;
const TAIL = 0.025;
const SEED = 0.5;

/**
 * A Bayesian bootstrap in which each end of the interval allows for one more value, at that end of the range. The plain
 * bootstrap would call ten hits in ten a certainty. For values of 0 and 1, this is the Clopper-Pearson interval.
 */
export function estimate(values: readonly number[], [least, most]: readonly [number, number] = [0, 1]): Estimate {
  const counts = new Map<number, number>();
  for (const value of values.toSorted((a, b) => a - b)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const gamma = randomGamma.source(randomLcg(SEED));
  // Equal values share one weight, so the time hardly grows with their number.
  const groups = [...counts].map(([value, count]) => ({ value, drawWeight: gamma(count) }));
  const drawExtra = gamma(1);

  const lows = new Float64Array(DRAWS);
  const highs = new Float64Array(DRAWS);
  for (let draw = 0; draw < DRAWS; draw++) {
    const extra = drawExtra();
    let weights = extra;
    let total = 0;
    for (const { value, drawWeight } of groups) {
      const weight = drawWeight();
      weights += weight;
      total += weight * value;
    }
    lows[draw] = (total + extra * least) / weights;
    highs[draw] = (total + extra * most) / weights;
  }
  const cut = DRAWS * TAIL;
  return {
    value: sum(values) / values.length,
    low: lows.sort()[cut] ?? least,
    high: highs.sort()[DRAWS - 1 - cut] ?? most,
  };
}
