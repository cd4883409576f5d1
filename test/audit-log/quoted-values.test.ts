import { expect, test } from "vitest";
import { quotedValues } from "../../src/calls/quoted-values.js";

test.each([
  ["as it is", (text) => text],
  ["in JSON", JSON.stringify],
  ["in JSON twice", (text) => JSON.stringify(JSON.stringify(text))],
  ["in Python's JSON", (text) => JSON.stringify(text).replace("é", "\\u00e9")],
  ["in a URL", encodeURI],
  ["in a form", (text) => String(new URLSearchParams({ text }))],
])("a value is found when an error quotes it %s", (_, spell) => {
  const value = 'é "a+b"\n😀 and more';
  expect(quotedValues(`100% refused: ${spell(value)}`, [{ list: [value, "another"] }])).toEqual([value]);
});

test("only the values that are quoted are found, among many that start alike", () => {
  const rows = Array.from({ length: 20_000 }, (_, id) => ({ id, name: `user ${id}`, price: -id - 0.5 }));
  const args = { rows, text: `Unknown: ${"x".repeat(1e6)}` };
  expect(quotedValues("Unknown: user 12 at -1234.5, in row 777.", [args, args]).sort()).toEqual([
    "-1234.5",
    "1234",
    "777",
    "user 1",
    "user 12",
  ]);
});

test("a value is found behind a long one, whose removal brings it into view", () => {
  const args = { note: "n".repeat(5000), password: "open sesame" };
  expect(quotedValues(`Refused: ${JSON.stringify(args)}`, [args])).toEqual(Object.values(args));
});

test("an error that quotes too much to redact is given up on", () => {
  const args = { note: "n".repeat(20_000), password: "open sesame" };
  expect(quotedValues(`Refused: ${JSON.stringify(args)}`, [args])).toBeUndefined();
});
