import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "../../src/features/registry/changes/changes.js";
import { parseJson } from "../../src/lib/json/exact.js";

const state = (definition = {}, metadata = {}) => ({
  definition: { name: "get_lead", inputSchema: { type: "object" }, ...definition },
  metadata,
});
const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const changes = (key, before, after) => changesBetween(state({ [key]: before }), state({ [key]: after }), true);
const breaksAs = (before, after) =>
  [
    changes("inputSchema", before, after).some(({ breaking }) => breaking) && "input",
    changes("outputSchema", before, after).some(({ breaking }) => breaking) && "output",
  ].filter(Boolean);

const text = { type: "string" };
test.each([
  ["a narrower type", { type: "number" }, { type: "integer" }],
  ["fewer types", { type: ["string", "null"] }, text],
  ["no longer nullable", { ...text, nullable: true }, text],
  ["a lost branch", { anyOf: [text, { type: "null" }] }, text],
  ["a narrower branch", { oneOf: [text, { type: "null" }] }, { oneOf: [{ type: "null" }, { ...text, minLength: 1 }] }],
  ["fewer values", { enum: ["a", "b"] }, { const: "a" }],
  ["a list of values", text, { ...text, enum: ["a"] }],
  ["an exclusive bound", { minimum: 0 }, { exclusiveMinimum: 0 }],
  ["a lower maximum", { maximum: 10 }, { maximum: 9 }],
  ["a length", text, { ...text, maxLength: 5 }],
  ["a pattern", text, { ...text, pattern: "^a" }],
  ["narrower items", { type: "array" }, { type: "array", items: text }],
  ["a required key", object({ a: text }), object({ a: text }, { required: ["a"] })],
  ["a closed object", object({ a: text }), object({ a: text }, { additionalProperties: false })],
])("%s breaks an input, and its reverse an output", (_, wide, narrow) => {
  expect(breaksAs(object({ x: wide }), object({ x: narrow }))).toEqual(["input"]);
  expect(breaksAs(object({ x: narrow }), object({ x: wide }))).toEqual(["output"]);
});

test.each([
  ["a new optional key", object({}), object({ a: text }), []],
  ["a new required key", object({}), object({ a: text }, { required: ["a"] }), ["input"]],
  ["a removed key", object({ a: text }), object({}), ["input", "output"]],
  ["another pattern", object({ a: { pattern: "a" } }), object({ a: { pattern: "b" } }), ["input", "output"]],
  ["a schema moved to $defs", object({ a: text }), object({ a: { $ref: "#/$defs/A" } }, { $defs: { A: text } }), []],
  ["an object split by allOf", object({ a: text, b: text }), { allOf: [object({ a: text }), object({ b: text })] }, []],
  ["types as branches", { type: ["string", "null"] }, { anyOf: [text, { type: "null" }] }, []],
  ["bounds that round alike", parseJson('{"maximum":9007199254740993}'), { maximum: 2 ** 53 }, ["input", "output"]],
])("%s", (_, before, after, broken) => expect(breaksAs(before, after)).toEqual(broken));

test("a change in a schema that holds itself is told once, by its path", () => {
  const tree = (label) =>
    object(
      { roots: { type: "array", items: { $ref: "#/$defs/Node" } } },
      { $defs: { Node: object({ label, parent: { $ref: "#/$defs/Node" } }) } },
    );
  expect(changes("inputSchema", tree(text), tree({ type: "integer" }))).toEqual([
    { path: "input.roots[].label", message: "type went from string to integer", breaking: true },
  ]);
});

test("references that double at each level are compared without writing them out", () => {
  const ladder = (leaf) => {
    const step = (at) => ({ $ref: `#/$defs/d${at}` });
    const levels = Array.from({ length: 40 }, (_, at) => [`d${at}`, object({ a: step(at + 1), b: step(at + 1) })]);
    return { ...step(0), $defs: { ...Object.fromEntries(levels), d40: leaf } };
  };
  expect(breaksAs(ladder(text), ladder({ ...text, minLength: 1 }))).toEqual(["input"]);
});

test("a value that an input no longer admits is never passed as harmless", () => {
  const { schema } = fc.letrec((tie) => ({
    plain: fc.record(
      {
        type: fc.constantFrom("string", "number", "integer", "array", "object", ["string", "null"]),
        minimum: fc.constantFrom(0, 1),
        exclusiveMaximum: fc.constantFrom(1, 2),
        minLength: fc.constantFrom(0, 1),
        enum: fc.subarray([0, 1, 1.5, "", "a", null], { minLength: 1 }),
      },
      { requiredKeys: [] },
    ),
    schema: fc.oneof(
      { maxDepth: 2 },
      tie("plain"),
      fc.record({ anyOf: fc.tuple(tie("schema"), tie("schema")) }),
      fc.record({ allOf: fc.tuple(tie("schema"), tie("schema")) }),
      fc.record({ items: tie("schema") }),
      fc.record({ properties: fc.record({ a: tie("schema") }), required: fc.subarray(["a"]) }),
    ),
  }));
  const scalars = [-1, 0, 1, 1.5, 2, "", "a", null, true];
  const values = [...scalars, ...scalars.map((value) => [value]), {}];
  const ajv = new Ajv2020({ strict: false, validateSchema: false, meta: false });
  fc.assert(
    fc.property(schema, schema, (before, after) => {
      if (changes("inputSchema", before, after).some(({ breaking }) => breaking)) return;
      const [old, next] = [ajv.compile(before), ajv.compile(after)];
      expect(values.filter((value) => old(value) && !next(value))).toEqual([]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test.each([
  ["safety", {}, { safety: "destructive" }],
  ["scopes", { scopes: ["a"] }, { scopes: ["a", "b"] }],
  ["active", {}, { active: false }],
  ["sunset_on", { sunset_on: "2031-01-01" }, { sunset_on: "2030-01-01" }],
  ["compatible_clients", { compatible_clients: ["a", "b"] }, { compatible_clients: ["a"] }],
  ["endpoint", { endpoint: "https://crm.example/leads" }, {}],
  ["rate_limit", { rate_limit: { calls: 9, per_seconds: 1 } }, { rate_limit: { calls: 9, per_seconds: 60 } }],
  ["quota", {}, { quota: { calls: 9, per: "day" } }],
])("a stricter %s breaks, and its reverse does not", (path, loose, strict) => {
  expect(changesBetween(state({}, loose), state({}, strict), true)).toMatchObject([{ path, breaking: true }]);
  expect(changesBetween(state({}, strict), state({}, loose), true)).toMatchObject([{ path, breaking: false }]);
});

test("an annotation that raises the class breaks, as does a lost output schema; wording does not", () => {
  const before = state({ description: "Old", outputSchema: object({}), inputSchema: object({ a: text }) });
  const inputSchema = object({ a: { ...text, description: "A" } });
  const after = state({ description: "New", annotations: { destructiveHint: true }, inputSchema });
  expect(changesBetween(before, after, true).map(({ path, breaking }) => [path, breaking])).toEqual([
    ["output", true],
    ["safety", true],
    ["input", false],
    ["description", false],
    ["annotations", false],
  ]);
});
