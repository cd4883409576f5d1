import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FILE_FORMATS } from "../../src/features/registry/formats/file-format.js";
import { readToolFile, readValues, writeTools } from "../../src/features/registry/formats/tool-file.js";
import { parseJson, stringifyJson } from "../../src/lib/json/exact.js";

const read = async (text, format = undefined) =>
  (await readValues(Buffer.from(text), format)).values.map(({ value }) => value);

async function written(tools, format) {
  let text = "";
  for await (const piece of writeTools(tools, format)) text += piece;
  return text;
}

test.each([
  ["a list", (rows) => `{"server": "a", "tools": [${rows.join(",\n")}], "total": 1}`],
  ["JSON Lines", (rows) => rows.join("\n")],
])("%s that is read in several slices gives every tool, and the line of each and of a fault", async (_, wrap) => {
  const tools = Array.from({ length: 700 }, (_, at) => ({
    name: `t${at}`,
    inputSchema: { anyOf: [{ title: "x".repeat(at) }, [{ enum: [[at]] }]], title: "[{".repeat(300) },
  }));
  const rows = tools.map((tool) => JSON.stringify(tool));
  const file = await readToolFile(Buffer.from(wrap(rows)));
  expect(file.rows.map(({ value, line }) => [value, line])).toEqual(tools.map((tool, at) => [tool, at + 1]));
  await expect(read(wrap(rows.with(650, '{"name" 1}')))).rejects.toMatchObject({ details: { line: 651 } });
});

describe.each(FILE_FORMATS)("%s", (format) => {
  async function roundTrip(tools) {
    const values = await read(await written(tools, format), format);
    expect(stringifyJson(format === "jsonl" ? values : values[0].tools)).toBe(stringifyJson(tools));
  }

  test("long numbers keep their digits", async () => {
    const text = '[{"a":9007199254740993,"b":[1e400,0.10000000000000000001,-123456789012345678901234567890]}]';
    expect(await written(parseJson(text), format)).toMatch(/[ :]9007199254740993\b/);
    await roundTrip(parseJson(text));
  });

  test("any value comes back as it was", async () => {
    const words = ["no", "null", "1.10", "007", "~", "<<", "type", "string", "boolean", "2030-01-01", "1_000", ".inf"];
    const pieces = ["\n", "\r", " ", "\t", "#", ": ", "- ", "...", "---", "a", "\u0085", "\u2028", "\ufeff", "\ud800"];
    const text = fc.oneof(fc.constantFrom(...words), fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 }));
    const key = fc.oneof(text, fc.constantFrom("type", "default", "enum", "$ref", "__proto__", "active", "maximum"));
    const { object } = fc.letrec((tie) => ({
      object: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(text, fc.constantFrom(null, true, 5, 1e21, 1e-7, -1.5)),
        fc.array(tie("value"), { maxLength: 3 }),
        tie("object"),
      ),
    }));
    const examples = [[[{ a: { type: "string", enum: [1, true, null], default: 5 }, b: { type: [null, "null"] } }]]];
    await fc.assert(fc.asyncProperty(fc.array(object, { maxLength: 3 }), roundTrip), {
      seed: 7,
      numRuns: 200,
      examples,
    });
  });
});

test.each([
  ["a BOM, CRLF, comments and a trailing comma", '\ufeff// tools\r\n{"a": 1, /* b */}\r\n{"a": 2}\r\n'],
  ["blank lines and CR", '\r{"a": 1}\r\r{"a": 2}'],
  ["values as jq prints them", '{\n  "a": 1\n}\n{\n  "a": 2\n}\n'],
  ["an event stream", 'event: message\nid: 1\ndata: {"a": 1}\n\n: ping\n\nevent: message\ndata: {"a": 2}\n\n'],
  ["YAML documents", "\ufeff# tools\r\n---\r\na: 1\r\n---\r\na: 2\r\n---\r\n"],
])("%s", async (_, text) => expect(await read(text)).toEqual([{ a: 1 }, { a: 2 }]));

test("unquoted YAML means what its author meant", async () => {
  const [{ tools }] = await read(`
base: &base { owner: nobody, domain: no }
tools:
  - <<: *base
    owner: sales
    tags: [2024, no]
    version: 1.10
    active: no
    sunset_on: 2030-01-01
    timeout_ms: 30_000
    examples: [{ description: One, arguments: { version: 2 } }]
    inputSchema:
      additionalProperties: off
      properties:
        country: { enum: [no, se, on] }
        api: { enum: [1.0, 1.10, true], default: null, type: string }
        zip: { default: 01234 }
        404: { type: [integer, null], maximum: 0xFF, minimum: .5 }
`);
  expect(tools[0]).toMatchObject({
    owner: "sales",
    domain: "no",
    version: "1.10",
    active: false,
    sunset_on: "2030-01-01",
    timeout_ms: 30000,
    examples: [{ arguments: { version: 2 } }],
  });
  expect(tools[0].tags).toEqual(["2024", "no"]);
  expect(tools[0].inputSchema).toEqual({
    additionalProperties: false,
    properties: {
      country: { enum: ["no", "se", "on"] },
      api: { enum: ["1.0", "1.10", "true"], default: null, type: "string" },
      zip: { default: "01234" },
      404: { type: ["integer", "null"], maximum: 255, minimum: 0.5 },
    },
  });
});

const doubling = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join("\n");

test.each([
  ['{"a": 1}\n{"a": 2\n{"a": 3}\n', /^Line 3: .*starts on line 2/],
  ['{"a": 1}\n{"a": [2\n', /^Line 2: the text ends/],
  ['{"a": 1}\n]\n{"a": 2}', /^Line 2: .*closes nothing/],
  ["{\n'a': None}", /^Line 2: .*double quotes/],
  ['{"a": 1,\n"a": 2}', /^Line 2: the key "a" is given twice/],
  ["[".repeat(100_000), /nested deeper/],
  ["a: 1\nb: 2\na: 3", /^Line 3: the key "a" is given twice/],
  ["a:\n\tb: 1", /^Line 2: this is not valid YAML/],
  ["a: 1\nb: Find: a lead", /^Line 2: this is not valid YAML/],
  ["a: 1\n$ref: #/$defs/A", /^Line 2: \$ref is empty/],
  ["a: 1\nmaximum: .inf", /^Line 2: JSON has no number/],
  ["a: 1\nb: !include b.yaml", /^Line 2: the tag !include/],
  ["a: &a\n  b: *a", /^Line 2: no finished value/],
  [`a0: &a0 text\n${doubling}`, /aliases written out/],
  [Buffer.from("\ufeffa: 1", "utf16le"), /not UTF-8/],
])("bad text %# is refused with its cause", (text, cause) => expect(read(text)).rejects.toThrow(cause));

test("an OpenAPI description is not taken for a tool, and the refusal says where it goes", async () => {
  await expect(readToolFile(Buffer.from("openapi: 3.0.3\npaths: {}\n"))).rejects.toMatchObject({
    message: expect.stringContaining("OpenAPI description"),
    hint: expect.stringContaining('"spec"'),
  });
});
