/** Each bucket ends 10% above the one before, so one value stands for all in it to within 5%. Stored, so fixed. */
const GROWTH = 1.1;
const LEAST_MS = 0.01;

export const bucketOf = (ms: number) => Math.ceil(Math.log(Math.max(ms, LEAST_MS) / LEAST_MS) / Math.log(GROWTH));

const middleOf = (bucket: number) => (2 * LEAST_MS * GROWTH ** bucket) / (GROWTH + 1);

/** By nearest rank: the least time that this percentage of the times don't exceed. Buckets are in rising order. */
export function percentileOf(buckets: readonly (readonly [number, number])[], total: number, percent: number) {
  let left = Math.ceil((total * percent) / 100);
  for (const [bucket, count] of buckets) {
    left -= count;
    if (left <= 0) return Number(middleOf(bucket).toPrecision(4));
  }
  return null;
}
