import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../src/lib/json/exact.js";
import { lazyParser } from "../../src/lib/json/lazy.js";

const parse = lazyParser(["input", "output"]);

test("an object reads as it would if parsed at once, in the same order", () => {
  const key = fc.constantFrom("input", "output", "name", 'x,"input', "__proto__", "{", "}", "\\");
  const { members } = fc.letrec((tie) => ({
    members: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
    value: fc.oneof({ maxDepth: 3 }, key, fc.constant(',"input":{'), tie("members"), fc.array(tie("value"))),
  }));
  fc.assert(
    fc.property(members, (object) => {
      const text = JSON.stringify(object);
      expect(JSON.stringify(parse(text))).toBe(text);
      expect(parse(text)).toStrictEqual(JSON.parse(text));
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("a member is parsed only when it is read, once, and with every digit", () => {
  const object = parse('{"name":"a","input":{"maximum":9007199254740993},"output":{oops}}');
  expect(object.input).toBe(object.input);
  expect(stringifyJson(object.input)).toBe('{"maximum":9007199254740993}');
  expect(() => object.output).toThrow(SyntaxError);
});
