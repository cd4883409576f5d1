import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildEvaluationTools, readQueries, readTools } from "../../src/features/evaluation/data-set.js";
import { sandbox } from "../support/sandbox.js";

const ids = new Set(["s/a", "s/b"]);
const queries = [
  { id: "one", query: "first", context: "before", relevant: ["s/a"] },
  { id: "two", query: "second", relevant: [] },
];

function fileOf(content) {
  const file = join(sandbox().files, "set.json");
  writeFileSync(file, content);
  return file;
}

test.each([
  ["JSON Lines", queries.map((query) => JSON.stringify(query)).join("\n")],
  ["a list", JSON.stringify(queries)],
  ["a list saved on Windows", `\uFEFF${JSON.stringify(queries, null, 2).replaceAll("\n", "\r\n")}`],
  [
    "an export with nulls",
    JSON.stringify(queries.map((query) => ({ kind: null, needs: null, context: null, ...query }))),
  ],
])("%s gives the same queries", async (_, content) => {
  expect(await readQueries(fileOf(content), ids)).toEqual([
    { id: "one", query: "first", context: "before", kind: "single", needs: [["s/a"]] },
    { id: "two", query: "second", kind: "none", needs: [] },
  ]);
});

test.each([
  ['[\r\n{"query":"q","relevant":[]},\r\n\r\n{"query":"q"}]', ", line 4: relevant: expected a list of tools"],
  ['[\n{"query":"q","relevant":[]}\n{"query":"q"}]', ", line 3: not JSON"],
  ['{"query":" ","relevant":[]}', ", line 1: query"],
  ["[]", ": it is empty"],
  [Buffer.from('\uFEFF{"query":"q"}', "utf16le"), ": the file is not UTF-8"],
])("a bad file is refused with its place and cause: %#", async (content, message) => {
  const file = fileOf(content);
  await expect(readQueries(file, ids)).rejects.toThrow(file + message);
});

test("a tool that two files list is refused, even under another id", async () => {
  const [first, second] = [fileOf('{"server":"s","name":"a"}'), fileOf('\n{"id":"x","server":"s","name":"a"}')];
  await expect(readTools(first, second)).rejects.toThrow(`${second}, line 2: "s/a" is also on line 1 of ${first}`);
});

test("a tool has what its server would give it: a description and annotations, but no category", () => {
  const tools = buildEvaluationTools([
    { id: "s/a", server: "s", name: "a", serverDescription: "About", category: "Leak" },
    { id: "s/b", server: "s", name: "b", annotations: { readOnlyHint: true } },
  ]);
  expect(JSON.stringify(tools.get("s/a"))).not.toContain("Leak");
  expect(tools.get("s/b")).toMatchObject({ serverDescription: "About", safety: "read" });
});
