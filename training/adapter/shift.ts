import { DIMENSION, linearModel, type Row } from "../../src/search/vector/adapter.js";
import { addScaled, descend, dot } from "./algebra.js";
import type { Pair } from "./pairs.js";

/** Multiplies cosines before the softmax. */
const SHARPNESS = 14;
/** The softmax's mean is estimated from this many draws, in place of a sum over every search. */
const DRAWS = 64;
/** Starting from no shift and stopping early is the only regularisation. */
const EPOCHS = 3;
const RATE = 0.1;

/** The mean of the searches, each weighted by the softmax of its cosine. */
function expectedSearch(cosines: Float32Array, pairs: readonly Pair[]): Float32Array {
  const odds = cosines.map((cosine) => Math.exp(SHARPNESS * cosine));
  const interval = odds.reduce((total, odd) => total + odd) / DRAWS;
  const mean = new Float32Array(DIMENSION);
  let reach = interval / 2;
  pairs.forEach(({ search }, at) => {
    for (reach += odds[at] as number; reach >= interval; reach -= interval) addScaled(mean, 1 / DRAWS, search);
  });
  return mean;
}

/** Fits a linear shift by a contrastive loss: a shifted request should pick its own search out of them all. */
export function fitShift(pairs: readonly Pair[]): Row[] {
  const rows = Array.from({ length: DIMENSION }, () => ({ weights: new Float32Array(DIMENSION), bias: 0 }));
  const cosinesOf = linearModel(pairs.map(({ search }) => ({ weights: search, bias: 0 })));
  descend(pairs, EPOCHS, ({ request, search }, left) => {
    const shifted = request.map((value, at) => value + dot((rows[at] as Row).weights, request));
    const length = Math.sqrt(dot(shifted, shifted));
    const direction = shifted.map((value) => value / length);
    const gradient = expectedSearch(cosinesOf(direction), pairs);
    addScaled(gradient, -1, search);
    // Only a change of direction counts.
    addScaled(gradient, -dot(gradient, direction), direction);
    const rate = (RATE * left) / length;
    for (const [at, { weights }] of rows.entries()) addScaled(weights, -rate * (gradient[at] as number), request);
  });
  return rows;
}
