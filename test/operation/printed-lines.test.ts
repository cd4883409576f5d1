import fc from "fast-check";
import { expect, test } from "vitest";
import { PrintedLines } from "../../src/features/servers/server-logs.js";

const SECRET = "QQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ1";

test("no part of a secret is kept, wherever a piece, a pause or the clip falls", () => {
  const parts = fc.array(
    fc.oneof(
      fc.constantFrom(SECRET, "\n"),
      fc.nat(2300).map((n) => "x".repeat(n)),
    ),
    { maxLength: 30 },
  );
  const property = fc.property(parts, fc.integer({ min: 7, max: 3000 }), (chosen, size) => {
    const text = `${chosen.join("")}\n`;
    const printed = new PrintedLines([SECRET]);
    const lines = [];
    for (let at = 0; at < text.length; at += size)
      lines.push(...printed.push(text.slice(at, at + size), 99), ...printed.rest());
    expect(lines.join("")).not.toMatch(/Q|1/);
    expect(lines.every((line) => line.length <= 2010)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("each line of a secret that spans lines is hidden, and a last line needs no line end", () => {
  const printed = new PrintedLines(["first-half\nsecond-half"]);
  expect([...printed.push("key: first-half\r\nsecond-half\nbye", 9), ...printed.rest()]).toEqual([
    "key: [redacted]",
    "[redacted]",
    "bye",
  ]);
});
