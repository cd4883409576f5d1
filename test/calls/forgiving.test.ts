import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { errorCodeOf, textOf } from "../support/clients.js";
import { tool } from "../support/sandbox.js";
import { gatewayWith } from "./rig.js";

const inputSchema = {
  type: "object",
  properties: {
    id: { type: "integer" },
    dryRun: { type: "boolean" },
    title: { type: "string" },
    state: { enum: ["open", "closed"] },
    labels: { type: "array", items: { type: "string" } },
    either: { type: ["string", "integer"] },
    tree: { anyOf: [{ $ref: "#/$defs/Node" }, { type: "null" }] },
  },
  $defs: { Node: { type: "object", properties: { size: { type: "number" }, child: { $ref: "#/$defs/Node" } } } },
};
const TOOLS = [
  tool("get_loose", { inputSchema }),
  tool("get_strict", { inputSchema: { ...inputSchema, required: ["id"], additionalProperties: false } }),
];
const [loose, strict] = ["up__get_loose", "up__get_strict"];

test("what has one meaning is mended", async () => {
  const { call, sent } = await gatewayWith(TOOLS);
  const cases = [
    [{ arguments: '{"id": 1}' }, { id: 1 }],
    [{ arguments: JSON.stringify('{"id": 1}') }, { id: 1 }],
    [
      { arguments: { id: "1", dryRun: "True", title: "2", either: "3" } },
      { id: 1, dryRun: true, title: "2", either: "3" },
    ],
    [
      { arguments: { id: 1, labels: '["a"]', tree: '{"child": {"size": "1.5"}}' } },
      { id: 1, labels: ["a"], tree: { child: { size: 1.5 } } },
    ],
    [
      { arguments: { id: 1, labels: "bug", state: "Open", dry_run: true } },
      { id: 1, labels: ["bug"], state: "open", dryRun: true },
    ],
    [{ arguments: { id: 1, title: null, tree: null } }, { id: 1, tree: null }],
    [{ id: "1" }, { id: 1 }],
    [
      { id: 1, arguments: { title: "t" } },
      { id: 1, title: "t" },
    ],
    [{ parameters: { id: 1 } }, { id: 1 }],
    [{ arguments: { name: strict, arguments: { id: 1 } } }, { id: 1 }],
  ];
  for (const [given, expected] of cases) {
    const result = await call("call_tool", { name: strict, ...given });
    expect(result.isError, textOf(result)).toBeUndefined();
    expect(result.content).toHaveLength(1);
    expect(sent().at(-1)).toEqual(expected);
  }
});

test("what is ambiguous is refused, and no call goes with emptied arguments", async () => {
  const { call, sent } = await gatewayWith(TOOLS);
  const unclear = [
    { id: "1.5" },
    { id: "007" },
    { id: "" },
    { dryRun: "yes" },
    { labels: "a, b" },
    { title: 2 },
    { title: null },
  ];
  for (const given of [
    ...unclear.map((args) => ({ arguments: args })),
    { arguments: { id: 1 }, title: "beside" },
    { arguments: { id: "1" }, id: 2 },
  ]) {
    expect(errorCodeOf(await call("call_tool", { name: loose, ...given })), JSON.stringify(given)).toBe(
      "arguments_invalid",
    );
  }
  for (const args of ['{"id": 1', "id=1", [1], 5]) {
    expect(errorCodeOf(await call("call_tool", { name: loose, arguments: args }))).toBe("request_invalid");
  }
  expect(errorCodeOf(await call(loose, { id: "1" }))).toBe("arguments_invalid");
  expect(sent()).toEqual([]);
  await call("call_tool", { name: loose, arguments: {}, title: "kept" });
  expect(sent()).toEqual([{ title: "kept" }]);
});

test("arguments that pass are sent as they are, and unknown keys get a block of their own", async () => {
  const { call, sent } = await gatewayWith(TOOLS);
  const args = { title: '{"a": 1}', either: "1", urgent: "true" };
  const { content } = await call("call_tool", { name: loose, arguments: args, reason: "why not" });
  expect(sent()).toEqual([args]);
  expect(content).toHaveLength(2);
  expect(content[1].text).toMatch(/lacks these keys.*"urgent", "reason"/);
  expect((await call(loose, args)).content).toHaveLength(1);
});

test("a long integer sent as text keeps its digits", async () => {
  const { call, box } = await gatewayWith(TOOLS);
  await call("call_tool", { name: strict, arguments: { id: "9007199254740993" } });
  await call("call_tool", { name: strict, arguments: '{"id": 9007199254740995}' });
  expect(readFileSync(join(box.home, "up.script.json.log"), "utf8")).toMatch(
    /"id":9007199254740993}.*"id":9007199254740995}/s,
  );
});
