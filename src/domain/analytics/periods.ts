/** The hours, days, weeks and months that events are rolled up by, in UTC. */
import { DAY_MS, HOUR_MS } from "../../lib/time.js";

export const INTERVALS = ["hour", "day", "month"] as const;
export type Interval = (typeof INTERVALS)[number];

/**
 * No report is by week. Weeks are stored so that a long range can be added up from fewer periods.
 * They start on a month's 1st, 8th, 15th, 22nd and 29th, and end with it.
 */
export const SPANS = [...INTERVALS, "week"] as const;
type Span = (typeof SPANS)[number];
export const DAYS_KEPT_BY_HOUR = 14;
const LONGEST_MS = { hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS, month: 31 * DAY_MS };
const ISO_LENGTH = { hour: 13, day: 10, week: 10, month: 7 };
const FINER = { month: "week", week: "day", day: "hour", hour: undefined } as const;

export function periodStart(span: Span, at: number): number {
  if (span === "hour" || span === "day") return at - (at % LONGEST_MS[span]);
  const date = new Date(at);
  const month = Date.UTC(date.getUTCFullYear(), date.getUTCMonth());
  return span === "month" ? month : at - ((at - month) % LONGEST_MS.week);
}

export function periodEnd(span: Span, at: number): number {
  return periodStart(span, periodStart(span, at) + LONGEST_MS[span]);
}

/** A period's stored key, such as `d2026-01-31`. The keys of one span sort by time. */
export const periodKey = (span: Span, at: number) =>
  span.charAt(0) + new Date(periodStart(span, at)).toISOString().slice(0, ISO_LENGTH[span]);

export const firstHourKept = () => periodStart("day", Date.now() - DAYS_KEPT_BY_HOUR * DAY_MS);

export function startsWithin(span: Span, from: number, to: number): number[] {
  const starts: number[] = [];
  for (let at = periodStart(span, from); from < to && at < to; at = periodEnd(span, at)) starts.push(at);
  return starts;
}

export interface Term {
  period: string;
  sign: number;
}

/** The fewest periods that add up to a range. Most of a month is that month, less the rest. */
export function coveringPeriods(from: number, to: number, now: number, span: Span = "month"): Term[] {
  const finer = FINER[span];
  return startsWithin(span, from, Math.min(to, now + 1)).flatMap((start) => {
    const whole = { period: periodKey(span, start), sign: 1 };
    const end = periodEnd(span, start);
    if (!finer || (from <= start && end <= to)) return [whole];
    const inside = coveringPeriods(Math.max(from, start), Math.min(to, end), now, finer);
    const outside = [...coveringPeriods(start, from, now, finer), ...coveringPeriods(to, end, now, finer)];
    if (inside.length <= outside.length) return inside;
    return [whole, ...outside.map(({ period, sign }) => ({ period, sign: -sign }))];
  });
}
