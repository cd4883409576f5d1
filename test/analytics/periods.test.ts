import { expect, test } from "vitest";
import { coveringPeriods } from "../../src/domain/analytics/periods.js";
import { DAY_MS, HOUR_MS } from "../../src/lib/time.js";

const FIRST = Date.UTC(2027, 11, 20);

/** Worked out from the name alone. */
function rangeOf(period) {
  const [year, month, day = 1, hour = 0] = period.slice(1).split(/[-T]/).map(Number);
  const start = Date.UTC(year, month - 1, day, hour);
  const length = { h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS, m: Number.POSITIVE_INFINITY }[period[0]];
  return [start, Math.min(start + length, Date.UTC(year, month))];
}

function expectExact(from, to) {
  const terms = coveringPeriods(from, to, to + 90 * DAY_MS);
  const steps = new Map();
  const step = (at, by) => steps.set(at, (steps.get(at) ?? 0) + by);
  for (const { period, sign } of terms) {
    const [start, end] = rangeOf(period);
    step(start, sign);
    step(end, -sign);
  }
  const left = Object.fromEntries([...steps].filter(([, by]) => by !== 0));
  expect(left).toEqual({ [from]: 1, [to]: -1 });
  // The reader takes each period once.
  expect(new Set(terms.map(({ period }) => period)).size).toBe(terms.length);
  return terms.length;
}

test("any run of days, across a new year and a leap day, is exactly a few periods", () => {
  for (let first = 0; first < 80; first++) {
    for (let days = 1; days <= 62; days += 1 + Math.floor(days / 10)) {
      expect(expectExact(FIRST + first * DAY_MS, FIRST + (first + days) * DAY_MS)).toBeLessThanOrEqual(13);
    }
  }
});

test("so is any run of hours", () => {
  for (let first = 0; first < 45 * 24; first += 29) {
    for (let hours = 1; hours <= 15 * 24; hours += 17) {
      expectExact(FIRST + first * HOUR_MS, FIRST + (first + hours) * HOUR_MS);
    }
  }
});
