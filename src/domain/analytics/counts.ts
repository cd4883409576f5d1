/** What events add up to. All are whole numbers, so sums are exact in any order, and periods can be subtracted. */

import { UNFINISHED, type UsageEvent } from "../event.js";
import { bucketOf } from "./histogram.js";

export const SORT_KEYS = ["calls", "errors", "refusals", "slo_breaches", "time"] as const;
export type SortKey = (typeof SORT_KEYS)[number];

/** A name is a family, such as `call`, then a colon and a member, such as `ok`. They are stored, so never rename one. */
export type Counts = Map<string, number>;

export function add(counts: Counts, name: string, amount = 1): void {
  const sum = (counts.get(name) ?? 0) + amount;
  if (sum === 0) counts.delete(name);
  else counts.set(name, sum);
}

export function addAll(counts: Counts, more: Iterable<[string, number]>, sign = 1): Counts {
  for (const [name, amount] of more) add(counts, name, sign * amount);
  return counts;
}

export function membersOf(counts: Counts, family: string): [member: string, count: number][] {
  const prefix = `${family}:`;
  const members: [string, number][] = [];
  for (const [name, count] of counts) if (name.startsWith(prefix)) members.push([name.slice(prefix.length), count]);
  return members;
}

export const sumOf = (counts: Counts, ...names: string[]) =>
  names.reduce((sum, name) => sum + (counts.get(name) ?? 0), 0);

/** The calls that are known to have succeeded or failed. */
export const settledCalls = (counts: Counts) =>
  sumOf(counts, "calls") - sumOf(counts, "call:cancelled", `call:${UNFINISHED}`);

export const sortKeysOf = (counts: Counts): Record<SortKey, number> => ({
  calls: sumOf(counts, "calls"),
  errors: settledCalls(counts) - sumOf(counts, "call:ok"),
  refusals: sumOf(counts, "refusals"),
  slo_breaches: sumOf(counts, "slo:breaches"),
  time: sumOf(counts, "micros:c"),
});

/** `c` for a call, and `s` for a search. */
function addTime(counts: Counts, family: "c" | "s", ms: number): void {
  add(counts, `${family}:${bucketOf(ms)}`);
  add(counts, `micros:${family}`, Math.round(ms * 1000));
}

function countCall(counts: Counts, { outcome, durationMs = 0, measures }: UsageEvent): void {
  add(counts, "calls");
  if (outcome === "cancelled" || outcome === UNFINISHED) return;
  const ms = measures?.latencyMs ?? durationMs;
  addTime(counts, "c", ms);
  if (measures?.sloMs === undefined) return;
  add(counts, "slo:calls");
  if (ms > measures.sloMs) add(counts, "slo:breaches");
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
  add(counts, "events");
  add(counts, `${kind}:${outcome}`);
  if (kind === "call") countCall(counts, event);
  if (kind === "refusal") add(counts, "refusals");
  if (kind === "find") addTime(counts, "s", durationMs);
  for (const family of ["exposure", "tokens"] as const) {
    const amounts = measures?.[family];
    if (amounts) for (const [member, amount] of Object.entries(amounts)) add(counts, `${family}:${member}`, amount);
  }
}
