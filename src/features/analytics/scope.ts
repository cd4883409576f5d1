/** Checks what a report is asked for, against the clock and the caller's rights. */

import { DAYS_KEPT_BY_HOUR, endOf, firstHourKept, type Interval, startOf } from "../../domain/analytics/periods.js";
import { type Caller, requireAdmin } from "../../domain/caller.js";
import { GatewayError } from "../../lib/errors.js";
import { DAY_MS, timeOf } from "../../lib/time.js";
import type { Who } from "../../store/analytics/tables.js";
import type { ReportQuery, Selection } from "./api.js";

const DEFAULT_DAYS = 7;
const MOST_DAYS_BY_HOUR_UNASKED = 2;
const MOST_DAYS_BY_DAY = 400;

export const invalid = (message: string, hint: string) => new GatewayError("request_invalid", message, { hint });

/** Undefined for everyone. */
export function whoIn(asker: Caller, { caller, tenant }: Selection): Who | undefined {
  const who = { principal: caller ?? asker.principal, tenant: tenant ?? asker.tenant };
  if (who.principal !== asker.principal || who.tenant !== asker.tenant) requireAdmin(asker, "see others' activity");
  if (!asker.admin || caller !== undefined) return who;
  if (tenant === undefined) return undefined;
  throw invalid('"tenant" only says whose "caller" is meant.', "Name a caller too, or leave the tenant out.");
}

export function timesIn({ since, until }: Selection, defaultDays = Number.POSITIVE_INFINITY) {
  const soon = Date.now() + 1;
  const to = Math.min(timeOf("until", until, "Z") ?? soon, soon);
  const from = Math.max(0, timeOf("since", since, "Z") ?? to - defaultDays * DAY_MS);
  if (from < to) return { from, to };
  throw invalid('"since" must be before both "until" and now.', "An age counts back from now, so 7d is before 1d.");
}

export function rangeIn(query: ReportQuery): { interval: Interval; from: number; to: number } {
  const { from, to } = timesIn(query, DEFAULT_DAYS);
  const days = Math.round((to - from) / DAY_MS);
  const hoursKept = from >= firstHourKept();
  const coarse = days <= MOST_DAYS_BY_DAY ? "day" : "month";
  const { interval = hoursKept && days <= MOST_DAYS_BY_HOUR_UNASKED ? "hour" : coarse } = query;
  if (interval === "hour" && !hoursKept) {
    throw invalid(`Hours are kept for ${DAYS_KEPT_BY_HOUR} days.`, 'Give a later "since", or the interval "day".');
  }
  if (interval === "day" && coarse === "month") {
    throw invalid(
      `A report by day spans at most ${MOST_DAYS_BY_DAY} days.`,
      'Shorten it, or use the interval "month".',
    );
  }
  return { interval, from: startOf(interval, from), to: endOf(interval, to - 1) };
}
