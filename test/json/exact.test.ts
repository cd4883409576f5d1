import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/lib/json/exact.js";
import { fingerprintJson } from "../../src/lib/json/fingerprint.js";

test("ordinary JSON parses as it always does", () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: "binary" }), (text) => {
      expect(parseJson(text)).toEqual(JSON.parse(text));
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("an integer of any length keeps its digits, among strings that look like numbers", () => {
  fc.assert(
    fc.property(
      fc.bigInt(),
      fc.string({ unit: fc.constantFrom("\\", '"', "9007199254740993", ":") }),
      (number, decoy) => {
        const text = `[${JSON.stringify(decoy)},${number},{"a":${number}}]`;
        expect(stringifyJson(parseJson(text))).toBe(text);
      },
    ),
    { seed: 3, numRuns: 500 },
  );
});

test.each(["0.1234567890123456789012", "1e400", "-1E-400", "1000000000000000000000"])("%s survives", (text) => {
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test.each(["[01234567890123456789]", "[12345678901234567890.]", '"12345678901234567890'])(
  "%s is still not JSON",
  (text) => {
    expect(() => parseJson(text)).toThrow(SyntaxError);
  },
);

test("a fingerprint ignores the order of keys, sees every digit, and never changes between releases", () => {
  const of = (text) => fingerprintJson(parseJson(text));
  expect(of('{"a":1,"b":{"c":2,"d":3}}')).toBe(of('{"b":{"d":3,"c":2},"a":1}'));
  expect(of("[9007199254740993]")).not.toBe(of("[9007199254740992]"));
  expect(of('{"b":9007199254740993,"a":"é"}')).toMatchInlineSnapshot(`"204543bfe525249a8f9a4141289293cf"`);
});
