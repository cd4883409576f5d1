import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { buildTool } from "../../src/catalog/build-tool.js";
import { parseJson } from "../../src/lib/json/exact.js";
import { firstSentence, shorten } from "../../src/lib/text.js";
import { compactSchema } from "../../src/search/reply/compact-schema.js";
import { definitionText, entryPieces } from "../../src/search/reply/entries.js";
import { toSignature } from "../../src/search/reply/signature.js";

const string = { type: "string" };

describe("a signature", () => {
  test.each([
    ["no arguments", {}, "()"],
    [
      "required first",
      { properties: { a: string, b: { type: "integer" } }, required: ["b"] },
      "(b: integer, a?: string)",
    ],
    ["a short enum", { properties: { s: { enum: ["open", "it's", 3] } } }, `(s?: 'open'|"it's"|3)`],
    ["a list of choices", { properties: { s: { items: { enum: ["a", "b"] } } } }, "(s?: ('a'|'b')[])"],
    ["an optional null", { properties: { a: { anyOf: [string, { type: "null" }] } } }, "(a?: string)"],
    ["a required null", { properties: { a: { type: ["string", "null"] } }, required: ["a"] }, "(a: string|null)"],
    ["a format", { properties: { on: { ...string, format: "date" } } }, "(on?: date string)"],
    ["an odd name", { properties: { "a\nb": true } }, '("a\\nb"?: any)'],
    ["malformed keywords", { properties: [1], required: true }, "()"],
    ["alternatives at the root", { oneOf: [{ required: ["a"] }, { required: ["b"] }] }, "(…)"],
    ["a long integer", parseJson('{"properties":{"id":{"const":9007199254740993}}}'), "(id?: 9007199254740993)"],
    [
      "a reference",
      {
        properties: { to: { type: "array", items: { $ref: "#/$defs/P" } } },
        $defs: { P: { properties: { n: string } } },
      },
      "(to?: {n?: string}[])",
    ],
  ])("with %s", (_name, schema, expected) => expect(toSignature(schema, 160)).toBe(expected));

  test("marks what it leaves out, and keeps every required argument", () => {
    const colours = Array.from({ length: 30 }, (_, index) => `colour${index}`);
    const schema = { properties: { extra: string, c: { enum: colours } }, required: ["c"] };
    expect(toSignature(schema, 0)).toBe("(c: 'colour0'|'colour1'|'colour2'|…, …)");
  });

  test("of a schema that refers to itself many times over is short", () => {
    const properties = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`p${index}`, { $ref: "#" }]));
    expect(toSignature({ type: "object", properties }, 30)).toBe("(p0?: object, p1?: object, …)");
  });
});

describe("a compact schema", () => {
  const $schema = "http://json-schema.org/draft-07/schema#";

  test("loses what says nothing, but no argument or data of the same name", () => {
    const data = { default: { title: "", $schema: "x" } };
    const properties = { user_id: { title: "User Id", description: "" }, title: { title: "Heading" }, $schema: data };
    expect(compactSchema({ $schema, properties, required: [], additionalProperties: false })).toEqual({
      properties: { user_id: {}, title: { title: "Heading" }, $schema: data },
      additionalProperties: false,
    });
  });

  test("keeps its draft when a keyword depends on it", () => {
    const schema = { $schema, properties: { pair: { items: [string, string] } } };
    expect(compactSchema(schema)).toEqual(schema);
  });

  test("keeps just the definitions that are reached, and its references resolve", () => {
    const $defs = { A: { type: "array", items: { $ref: "#/$defs/B" } }, B: string, Unused: { $ref: "#/$defs/A" } };
    const compact = compactSchema({ type: "object", properties: { a: { $ref: "#/$defs/A" } }, $defs });
    expect(Object.keys(compact.$defs)).toEqual(["A", "B"]);
    const accepts = new Ajv2020().compile(compact);
    expect([accepts({ a: ["x"] }), accepts({ a: [1] })]).toEqual([true, false]);
  });

  test.each(["#anchor", "#/$defs/a~1b", "#/$defs/a%20b"])("keeps all definitions beside %s", ($ref) => {
    const schema = { properties: { a: { $ref } }, $defs: { "a/b": { $anchor: "anchor" }, "a b": string } };
    expect(compactSchema(schema)).toEqual(schema);
  });
});

test.each([
  ["Lists the files in a folder. Then more.", "Lists the files in a folder."],
  ["Takes a unit of length, e.g. metres. More.", "Takes a unit of length, e.g. metres."],
  ["\n  Fetches a page by\n  its address\n\n  Args: url", "Fetches a page by its address"],
  ["Beta. Sends a message to a channel. More.", "Beta. Sends a message to a channel."],
  ["one two three four five six seven eight nine ten", "one two three four five six seven eight…"],
])("the first sentence of %j", (text, expected) => expect(firstSentence(text, 40)).toBe(expected));

test("shortening never splits a character", () => expect(shorten("🙂".repeat(9), 6)).toBe("🙂🙂…"));

test("entries and definitions keep every digit of a schema's numbers", () => {
  const definition = parseJson('{"name":"get","inputSchema":{"properties":{"id":{"maximum":9007199254740993}}}}');
  const tool = buildTool({ name: "db" }, { definition, fingerprint: "1" });
  for (const text of [entryPieces(tool, "whole").join(""), definitionText(tool)])
    expect(text).toContain(":9007199254740993}");
});
