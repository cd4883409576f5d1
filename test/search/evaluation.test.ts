import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readQueries, readTools } from "../../src/features/evaluation/data-set.js";
import { foundAt } from "../../src/features/evaluation/metrics.js";
import { tempFolder } from "./rig.js";

const ids = new Set(["s/a", "s/b"]);

async function fileOf(text) {
  const file = join(await tempFolder(), "set.jsonl");
  await writeFile(file, text);
  return file;
}

test("a query's needs come from `needs`, or else from its kind", async () => {
  const queries = [
    { kind: "any-of", relevant: ["s/a", "s/b"] },
    { kind: "multi", relevant: ["s/a", "s/b"] },
    { kind: "multi", relevant: ["s/a", "s/b"], needs: [["s/b"]] },
    { kind: "none", relevant: [] },
  ];
  const file = await fileOf(queries.map((query) => JSON.stringify({ query: "q", ...query })).join("\n"));
  expect((await readQueries(file, ids)).map(({ needs }) => needs)).toEqual([
    [["s/a", "s/b"]],
    [["s/a"], ["s/b"]],
    [["s/b"]],
    [],
  ]);
});

test("a byte order mark, CRLF and blank lines change nothing", async () => {
  const file = await fileOf('\uFEFF{"server":"s","name":"a"}\r\n\r\n{"server":"s","name":"b"}\r\n');
  expect((await readTools(file)).map(({ id }) => id)).toEqual([...ids]);
});

test.each([
  ["{oops", "not JSON"],
  ['{"relevant":[]}', "query"],
  ['{"query":"q","relevant":["s/c"]}', 'there is no tool "s/c"'],
])("the line %s is refused with its place and cause", async (line, cause) => {
  const file = await fileOf(`{"query":"q","relevant":[]}\n\n${line}`);
  await expect(readQueries(file, ids)).rejects.toThrow(`${file}, line 3: ${cause}`);
});

test("a tool that is listed twice is refused", async () => {
  const file = await fileOf('{"server":"s","name":"a"}\n'.repeat(2));
  await expect(readTools(file)).rejects.toThrow('line 2: "s/a" is also on line 1');
});

test("found@k averages the share of needs met over the queries that have one", () => {
  const outcomes = [
    { needs: [["a", "b"], ["c"]], ranked: ["b", "x", "c"] },
    { needs: [["a"]], ranked: ["a"] },
    { needs: [], ranked: ["a"] },
  ];
  expect([foundAt(2, outcomes), foundAt(3, outcomes), foundAt(3, [])]).toEqual([0.75, 1, undefined]);
});
