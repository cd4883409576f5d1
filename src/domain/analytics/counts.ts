/** What events add up to. All are whole numbers, so sums are exact in any order, and periods can be subtracted. */

import { UNFINISHED, type UsageEvent } from "../event.js";

/**
 * Each bucket ends 10% above the one before, so one value stands for all in it to within 5%. Bucket numbers are stored,
 * so never change these.
 */
const GROWTH = 1.1;
const LEAST_MS = 0.01;

const latencyBucket = (ms: number) => Math.ceil(Math.log(Math.max(ms, LEAST_MS) / LEAST_MS) / Math.log(GROWTH));

const middleOf = (bucket: number) => (2 * LEAST_MS * GROWTH ** bucket) / (GROWTH + 1);

/** By nearest rank: the least time that this percentage of the times don't exceed. Buckets are in rising order. */
export function latencyPercentile(buckets: readonly (readonly [number, number])[], total: number, percent: number) {
  let left = Math.ceil((total * percent) / 100);
  for (const [bucket, count] of buckets) {
    left -= count;
    if (left <= 0) return Number(middleOf(bucket).toPrecision(4));
  }
  return null;
}

export const SORT_KEYS = ["calls", "errors", "refusals", "slo_breaches", "time"] as const;
export type SortKey = (typeof SORT_KEYS)[number];

/**
 * A name is a family, such as `call`, then a colon and a member, such as `ok`. They are stored, so never rename one.
 */
export type Counts = Map<string, number>;

export function addCount(counts: Counts, name: string, amount = 1): void {
  const sum = (counts.get(name) ?? 0) + amount;
  if (sum === 0) counts.delete(name);
  else counts.set(name, sum);
}

export function addCounts(counts: Counts, more: Iterable<[string, number]>, sign = 1): Counts {
  for (const [name, amount] of more) addCount(counts, name, sign * amount);
  return counts;
}

export function familyCounts(counts: Counts, family: string): [member: string, count: number][] {
  const prefix = `${family}:`;
  const members: [string, number][] = [];
  for (const [name, count] of counts) if (name.startsWith(prefix)) members.push([name.slice(prefix.length), count]);
  return members;
}

export const sumCounts = (counts: Counts, ...names: string[]) =>
  names.reduce((sum, name) => sum + (counts.get(name) ?? 0), 0);

/** The calls that are known to have succeeded or failed. */
export const settledCalls = (counts: Counts) =>
  sumCounts(counts, "calls") - sumCounts(counts, "call:cancelled", `call:${UNFINISHED}`);

export const sortKeyCounts = (counts: Counts): Record<SortKey, number> => ({
  calls: sumCounts(counts, "calls"),
  errors: settledCalls(counts) - sumCounts(counts, "call:ok"),
  refusals: sumCounts(counts, "refusals"),
  slo_breaches: sumCounts(counts, "slo:breaches"),
  time: sumCounts(counts, "micros:c"),
});

/** `c` for a call, and `s` for a search. */
function addTime(counts: Counts, family: "c" | "s", ms: number): void {
  addCount(counts, `${family}:${latencyBucket(ms)}`);
  addCount(counts, `micros:${family}`, Math.round(ms * 1000));
}

function countCall(counts: Counts, { outcome, durationMs = 0, measures }: UsageEvent): void {
  addCount(counts, "calls");
  if (outcome === "cancelled" || outcome === UNFINISHED) return;
  const ms = measures?.latencyMs ?? durationMs;
  addTime(counts, "c", ms);
  if (measures?.sloMs === undefined) return;
  addCount(counts, "slo:calls");
  if (ms > measures.sloMs) addCount(counts, "slo:breaches");
}

export const COUNTED_KINDS: ReadonlySet<string> = new Set<UsageEvent["kind"]>([
  "call",
  "refusal",
  "approval",
  "find",
  "context",
  "feedback",
]);

export function countEvent(counts: Counts, event: UsageEvent): void {
  const { kind, outcome, durationMs = 0, measures } = event;
  addCount(counts, "events");
  addCount(counts, `${kind}:${outcome}`);
  if (kind === "call") countCall(counts, event);
  if (kind === "refusal") addCount(counts, "refusals");
  if (kind === "find") addTime(counts, "s", durationMs);
  for (const family of ["exposure", "tokens"] as const) {
    const amounts = measures?.[family];
    if (amounts)
      for (const [member, amount] of Object.entries(amounts)) addCount(counts, `${family}:${member}`, amount);
  }
}
