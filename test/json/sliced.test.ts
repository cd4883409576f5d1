import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { survivesAsDouble } from "../../src/lib/json/decimals.js";
import { exactNumber, parseJson, protectNumbers, stringifyJson, tryParseJson } from "../../src/lib/json/exact.js";
import { isSameInSlices, needsSlices } from "../../src/lib/json/sliced.js";
import { parseInSlices } from "../../src/lib/json/sliced-parse.js";
import { stringifyInSlices } from "../../src/lib/json/sliced-write.js";
import { redactExact, redactResult } from "../../src/lib/redact.js";
import { LineTransport } from "../../src/lib/transport/line-transport.js";

const RUNS = { seed: 20, numRuns: 400 };
const key = fc.constantFrom('"a"', '"b"', '"7"', '"__proto__"', '""', String.raw`"\\"`, String.raw`"x\",[\\\"{"`);
const number = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }).map(String), fc.bigInt().map(String));
const unit = fc.constantFrom("a", "u", "é", "😀", ",", "]", ":", "\\\\", '\\"', "\\n", "\\u00e9", "\\ud83d\\ude00");
const long = fc.array(unit, { maxLength: 60, size: "max" }).map((units) => `"${units.join("")}"`);
const leaf = fc.oneof(key, long, number, fc.constantFrom("null", "true", "1e400", "-0.10000000000000000001", "1.50"));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    leaf,
    fc.array(tie("json"), { maxLength: 4 }).map((items) => `[${items.join(", ")}]`),
    fc
      .array(fc.tuple(fc.oneof(key, key, long), tie("json")), { maxLength: 4 })
      .map((all) => `{${all.map((one) => one.join(":"))} }`),
  ),
}));
/** A long number is left to the caller. */
const parseScalar = (text, parse = parseJson) =>
  /^\s*[[{"]/.test(text) || tryParseJson(text) === undefined ? undefined : parse(text);
const least = fc.integer({ min: 0, max: 60 });

test("a text parsed in slices is what it is parsed whole, with repeated keys and long numbers", () =>
  fc.assert(
    fc.asyncProperty(json, least, async (text, size) => {
      expect(stringifyJson((await parseInSlices([text], parseJson, size))?.value ?? parseScalar(text))).toBe(
        stringifyJson(parseJson(text)),
      );
    }),
    RUNS,
  ));

test("slices hide no syntax error", () =>
  fc.assert(
    fc.asyncProperty(json, least, fc.nat(), fc.constantFrom(...',[]{}":\\', ""), async (whole, size, place, put) => {
      const at = place % whole.length;
      const text = whole.slice(0, at) + put + whole.slice(put ? at : at + 1);
      const plain = await (async () => JSON.parse(text))().catch(() => undefined);
      expect(
        JSON.stringify((await parseInSlices([text], JSON.parse, size))?.value ?? parseScalar(text, JSON.parse)),
      ).toBe(JSON.stringify(plain));
    }),
    { ...RUNS, numRuns: 3000 },
  ));

test("valid text is never parsed whole, and other work gets turns meanwhile", async () => {
  const text = JSON.stringify({
    a: { rows: Array.from({ length: 50_000 }, (_, id) => ({ id, tags: [id] })) },
    b: '"\\'.repeat(1e5),
  });
  const lengths = [];
  let turned = false;
  setImmediate(() => {
    turned = true;
  });
  await parseInSlices([text], (slice) => lengths.push(slice.length) && JSON.parse(slice));
  expect(Math.max(...lengths)).toBeLessThan(90_000);
  expect(turned).toBe(true);
});

test("a long text is too deep exactly when a short one is", async () => {
  const nested = (levels, padding) => `${"[".repeat(levels)}"${"x".repeat(padding)}"${"]".repeat(levels)}`;
  for (const padding of [0, 200_000]) {
    expect((await parseInSlices([nested(512, padding)])).isTooDeep).toBe(false);
    expect((await parseInSlices([nested(513, padding)])).isTooDeep).toBe(true);
  }
});

test("a text that is far too deep is not cut within its strings, which would cost the square of its depth each time", async () => {
  const text = `${"[".repeat(3000)}"${"x".repeat(300_000)}"${"]".repeat(3000)}`;
  let slices = 0;
  expect((await parseInSlices([text], (slice) => ++slices && JSON.parse(slice))).isTooDeep).toBe(true);
  expect(slices).toBe(1);
});

test("a value of any depth can be sized", () => {
  expect(needsSlices(JSON.parse(`${"[".repeat(100_000)}${"]".repeat(100_000)}`), 1e7)).toBe(false);
});

test("a decimal passes unparsed only if its double is written with the same digits, and most such do", () => {
  const double = fc.tuple(fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 1 })), fc.integer({ min: -4, max: 6 }));
  const passed = fc.sample(double, { seed: 20, numRuns: 5000 }).filter(([digits, power]) => {
    const value =
      digits % 50 === 0 ? 2 ** power * (1 + ((digits % 7) - 3) * 2 ** -52) : (digits / 2147483647) * 10 ** power;
    const written = String(value);
    const others = [..."0123456789"].flatMap((last) => [written + last, written.slice(0, -1) + last]);
    const accepted = [...others, value.toPrecision(17)].filter((text) => survivesAsDouble(text, 0, text.length));
    expect(
      accepted.filter(
        (text) =>
          Number(text)
            .toExponential()
            .replace(/\.|e.*/g, "") !== text.replace(/^[0.]+|\./g, ""),
      ),
    ).toEqual([]);
    return accepted.includes(written);
  });
  expect(passed.length).toBeGreaterThan(4500);
});

test("large values are the same whatever the order of their keys, and differ by any one member", async () => {
  const rows = () => Array.from({ length: 5000 }, (_, id) => ({ id }));
  const value = { rows: rows(), next: null };
  expect(await isSameInSlices(value, { next: null, rows: rows() })).toBe(true);
  const others = [rows().slice(1), [...rows(), 0], [...rows().slice(0, -1), { id: 0 }], { ...rows() }];
  for (const other of others) expect(await isSameInSlices(value, { rows: other, next: null })).toBe(false);
  expect(await isSameInSlices(value, { rows: rows(), last: null })).toBe(false);
});

test("a large result is redacted as it is whole, wherever a secret lies against the slices", async () => {
  const secrets = ["sk/é-12345678", "hunter"];
  const rows = Array.from({ length: 3000 }, (_, id) => ({ id, note: id === 2900 ? "a hunter" : "hunters" }));
  const clean = { rows: rows.slice(0, 2900), text: "x".repeat(200_000) };
  expect(await redactResult(clean, secrets)).toBe(clean);
  for (const before of [0, 49_145, 65_530, 65_536, 131_000]) {
    const text = `${" ".repeat(before)}${secrets[0]}${" ".repeat(70_000)}`;
    const blob = Buffer.from(text).toString("base64");
    const files = [blob, `${blob.slice(0, 101)}\n${blob.slice(101)}`].map((one) => ({ uri: "file:a", blob: one }));
    const result = { [secrets[0]]: rows, text, files };
    expect(await redactResult(result, secrets)).toEqual(redactExact(result, secrets));
  }
});

test("a value written in slices is what it is written whole", () =>
  fc.assert(
    fc.asyncProperty(json, least, async (text, size) => {
      const value = { none: undefined, at: new Date(0), all: [undefined, parseJson(text)] };
      expect(await stringifyInSlices(value, size + 12)).toBe(stringifyJson(value));
    }),
    RUNS,
  ));

test("every number outside a string is judged, and none within one", () =>
  fc.assert(
    fc.property(json, (text) => {
      const plain = text.replace(/"(?:[^"\\]|\\.)*"|-?\d[-+.\de]*/g, (token) =>
        token[0] !== '"' && typeof exactNumber(token) === "string" ? `"${exactNumber(token)}"` : token,
      );
      expect(protectNumbers(text)).toBe(plain);
    }),
    RUNS,
  ));

test("a long message keeps its place among short ones, both ways, though the input ends behind it", async () => {
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id }));
  const messages = [
    { id: 1, result: { rows } },
    { id: 2, result: {} },
  ];
  const pipe = new PassThrough();
  const received = [];
  class Reader extends LineTransport {
    receive = (message) => received.push(message);
  }
  const reader = new Reader(pipe, new PassThrough(), 1e7);
  const closed = new Promise((resolve) => Object.assign(reader, { onclose: resolve }));
  await reader.start();
  const writer = new Reader(new PassThrough(), pipe, 1e7);
  await Promise.all(messages.map((message) => writer.send(message)));
  pipe.end();
  await closed;
  expect(JSON.stringify(received)).toBe(JSON.stringify(messages));
});
