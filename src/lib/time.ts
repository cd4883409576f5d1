/** Time constants, and times as people write them. */
import { GatewayError } from "./errors.js";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
/** Node fires a timer at once if its delay is longer than this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const UNIT_MS: Record<string, number> = { s: 1_000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** A date, a time, or an age such as `2h`. One that names no zone is in `zone`, or else local. */
export function parseTime(key: string, text: string | undefined, zone = ""): number | undefined {
  if (text === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0);
  const [, day = "", clock = "T00:00", , , ownZone] = ISO_TIME.exec(text) ?? [];
  const time = Date.parse(day + clock.replace(" ", "T") + (ownZone ? "" : zone));
  // Date takes February 30 for a day in March.
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new GatewayError("request_invalid", `"${key}" is not a time: ${JSON.stringify(text.slice(0, 40))}.`, {
    hint: "Give a date (2026-01-31), a time (2026-01-31T14:05:00Z) or an age (30m, 2h, 7d).",
  });
}
