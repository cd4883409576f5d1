import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/lib/json/exact.js";
import { DRAFT_07, draft2020, name, problemsOf, schemasOf, value } from "./rig.js";

const around = (x, rest = {}) => ({ type: "object", properties: { x, n: { type: "integer" } }, ...rest });

test("on well-formed schemas, the verdict is Ajv's", async () => {
  const small = fc.nat(2);
  const schemas = schemasOf((schema) => ({
    type: fc.constantFrom("string", "integer", "number", "array", "object", "boolean", ["null", "string"]),
    enum: fc.tuple(value),
    const: value,
    pattern: fc.constantFrom("^a", "b$"),
    multipleOf: fc.constantFrom(2, 0.5),
    uniqueItems: fc.boolean(),
    required: fc.uniqueArray(name),
    dependentRequired: fc.dictionary(name, fc.uniqueArray(name)),
    patternProperties: fc.record({ "^[ab]": schema }),
    ...Object.fromEntries([
      ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((key) => [key, small]),
      ...["Length", "Items", "Properties"].flatMap((unit) => ["min", "max"].map((end) => [end + unit, small])),
      ...["properties", "dependentSchemas"].map((key) => [key, fc.dictionary(name, schema, { maxKeys: 2 })]),
      ...["allOf", "anyOf", "oneOf", "prefixItems"].map((key) => [key, fc.tuple(schema, schema)]),
      ...["items", "not", "if", "then", "else", "additionalProperties", "propertyNames"].map((key) => [
        key,
        fc.oneof(schema, fc.boolean()),
      ]),
    ]),
  }));
  await fc.assert(
    fc.asyncProperty(schemas, fc.array(value, { minLength: 10, maxLength: 10 }), async (x, values) => {
      const fits = draft2020.compile(around(x));
      for (const one of values) expect((await problemsOf(around(x), { x: one })).length === 0).toBe(fits({ x: one }));
    }),
    { seed: 5, numRuns: 400 },
  );
});

test.each([
  ["a needless escape", { pattern: "^[a-z\\_\\-]+$" }, "a_b-c"],
  ["a Python pattern", { pattern: "(?i)\\A(?P<w>a{,3})\\Z" }, "AA"],
  ["a lookahead", { pattern: "^(?!x)" }, "a"],
  ["a word in another script", { pattern: "^\\w+$" }, "été"],
  ["a draft-04 bound", { minimum: 0, exclusiveMinimum: true }, 1],
  ["nullable with no type", { nullable: true, enum: ["a"] }, null],
  ["a tuple with no draft", { items: [{ type: "string" }] }, ["a", 1]],
  ["a remote reference", { $ref: "https://schemas.invalid/x.json" }, 1],
  ["a dangling reference", { $ref: "#/definitions/Gone" }, 1],
  ["a circle of references", { $ref: "#/properties/x" }, 1],
  ["an unknown type", { type: "int", required: true }, "7"],
  ["a skipped keyword under not", { not: { type: "thing" } }, 1],
  ["skipped keywords under oneOf", { oneOf: [{ format: "date" }, { pattern: "(?=a)" }] }, "a"],
  ["a decimal step", { multipleOf: 0.01 }, 19.99],
  ["an unreadable name pattern", { patternProperties: { "(?=a)": {} }, additionalProperties: false }, { a: 1 }],
])("%s refuses nothing, and the rest is still checked", async (_, x, good) => {
  expect(await problemsOf(around(x), { x: good, n: "1" })).toEqual(["n must be integer"]);
});

test.each([
  [around({ pattern: "^[a-z\\_\\-]+$" }), "A", "x must match the pattern ^[a-z\\_\\-]+$"],
  [around({ minimum: 0, exclusiveMinimum: true }, { $schema: DRAFT_07.replace("7", "4") }), 0, "x must be > 0"],
  [around({ items: [{ type: "string" }] }, { $schema: DRAFT_07 }), [1], "x[0] must be string"],
  [around({ $ref: "#it" }, { definitions: { a: { $id: "#it", type: "null" } } }), 1, "x must be null"],
  [around({ anyOf: [{ type: "string" }, { type: "null" }] }), 1, "x must be string, or must be null"],
  [around({ anyOf: [{ required: ["id"] }, { type: "null" }] }), {}, "x.id is required"],
  [around({ contains: { const: 1 } }), [2], 'x must have at least 1 items that fit "contains"'],
  [around({ allOf: [{ properties: { a: {} } }], unevaluatedProperties: false }), { a: 1, b: 1 }, "x.b is not allowed"],
])("a refusal names the field and the rule (%#)", async (schema, x, problem) => {
  expect(await problemsOf(schema, { x })).toEqual([problem]);
});

test("numbers beyond a double are numbers, and are refused only when surely wrong", async () => {
  const verdict = (x, given) => problemsOf(around(parseJson(x)), parseJson(`{"x":${given}}`));
  expect(await verdict('{"type":"integer","exclusiveMinimum":9007199254740992}', "9007199254740993")).toEqual([]);
  expect(await verdict('{"multipleOf":3,"not":{"const":9007199254740992}}', "9007199254740993")).toEqual([]);
  expect(await verdict('{"uniqueItems":true}', "[9007199254740993,9007199254740992]")).toEqual([]);
  expect(await verdict('{"type":"number","maxLength":1}', "1e400")).toEqual([]);
  expect(await verdict('{"type":"string"}', "9007199254740993")).toEqual(["x must be string"]);
  expect(await verdict('{"maximum":9223372036854775807}', "1e30")).toEqual(["x must be <= 9223372036854775807"]);
});

// Unbounded, each of these would outlast the test by far.
test("patterns that backtrack, references that double and long unique lists all end", async () => {
  const text = `${"a".repeat(200)}!`;
  expect(await problemsOf(around({ pattern: "^(a+)+$" }), { x: text })).toHaveLength(1);
  const names = { patternProperties: { "^(a+)+$": {} }, additionalProperties: false };
  expect(await problemsOf(around(names), { x: { [text]: 1 } })).toHaveLength(1);

  const next = (at) => ({ $ref: `#/$defs/${at + 1}` });
  const $defs = { ...Array.from({ length: 60 }, (_, at) => ({ anyOf: [next(at), next(at)] })), 60: { type: "null" } };
  expect(await problemsOf(around(next(-1), { $defs, required: ["n"] }), { x: 1 })).toEqual(["n is required"]);

  const list = Array.from({ length: 200_000 }, (_, id) => ({ id }));
  expect(await problemsOf(around({ uniqueItems: true }), { x: list })).toEqual([]);
  expect(await problemsOf(around({ uniqueItems: true }), { x: [{ id: 20_000 }, ...list] })).toHaveLength(1);
});

test("a schema of 50,000 properties is still checked", async () => {
  const properties = Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`p${at}`, { type: "string" }]));
  expect(await problemsOf({ properties }, { p49999: 1 })).toEqual(["p49999 must be string"]);
});
