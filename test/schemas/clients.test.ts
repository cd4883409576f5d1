import { expect, test } from "vitest";
import { connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { serve } from "../support/http.js";
import { sandbox, tool } from "../support/sandbox.js";
import { DRAFT_07, draft2020, passesMetaSchemas } from "./rig.js";

const NODE = { $ref: "#/definitions/Node" };
const TREE = {
  $schema: DRAFT_07,
  type: "object",
  properties: { root: NODE },
  definitions: { Node: { properties: { size: { type: "integer" }, children: { type: "array", items: NODE } } } },
};
const BAD_TREE = { root: { children: [{ children: [{ size: "big" }] }] } };
const MARKUP = "Finds **large** files, in <b>bold</b>, where `size > 10` & <script>x</script>.";
const pair = { type: "array", items: [{ type: "string" }, { type: "number" }], additionalItems: false };

const TOOLS = [
  tool("plant_tree", { inputSchema: TREE }),
  tool("count", { inputSchema: { type: "object", properties: { n: { type: "int" }, any: true } } }),
  tool("flagged", { inputSchema: { type: "object", required: true, properties: { a: { required: true } } } }),
  tool("optional", { inputSchema: { type: ["object", "null"] }, annotations: { readOnlyHint: "true" } }),
  tool("large_files", { description: MARKUP }),
  tool("pair", { outputSchema: { $schema: DRAFT_07, type: "object", properties: { pair }, required: ["pair"] } }),
  tool("odd", { outputSchema: { type: "object", properties: { a: { $ref: "#/gone" }, b: { pattern: "\\_(" } } } }),
  tool("numbers", { outputSchema: { type: "array", items: { type: "number" } } }),
  tool("crooked", { inputSchema: { type: "array" } }),
];

async function connect(sdk, mode) {
  const box = sandbox();
  const http = await serve(box, {
    mcpServers: { s: box.fixture("s", { tools: TOOLS }).entry },
    tool_exposure_mode: mode,
  });
  return { http, ...(await connectClient(box, { sdk, over: "http", url: http.url })) };
}

test.each(["1.x", "2.x legacy", "2.x modern"])("a %s client lists and calls tools with odd schemas", async (sdk) => {
  const { client, call } = await connect(sdk, "direct_flat");
  const listed = Object.fromEntries((await client.listTools()).tools.map((entry) => [entry.name.slice(3), entry]));
  expect(Object.keys(listed)).toEqual(TOOLS.slice(0, -1).map(({ name }) => name));
  for (const { inputSchema, outputSchema = {} } of Object.values(listed)) {
    expect([passesMetaSchemas(inputSchema), passesMetaSchemas(outputSchema)]).toEqual([true, true]);
  }
  expect(listed.plant_tree.inputSchema).toEqual(TREE);
  expect(listed.count.inputSchema.properties.n).toEqual({ type: "integer" });
  expect(listed.large_files.description).toBe(MARKUP);
  for (const name of ["count", "flagged", "optional"]) expect((await call(`s__${name}`)).isError).toBeFalsy();

  const fitsPair = draft2020.compile(listed.pair.outputSchema);
  expect([fitsPair({ pair: ["a", 1] }), fitsPair({ pair: [1, "a"] })]).toEqual([true, false]);
  const result = { content: [], structuredContent: { pair: ["a", 1] } };
  expect(await call("s__pair", { result })).toMatchObject(result);

  const wrapped = sdk !== "2.x modern";
  expect(listed.numbers.outputSchema.type).toBe(wrapped ? "object" : "array");
  const numbers = await call("s__numbers", { result: { content: [], structuredContent: [1, 2] } });
  expect(numbers.structuredContent).toEqual(wrapped ? { result: [1, 2] } : [1, 2]);

  const failure = { content: [{ type: "text", text: "No such pair." }], isError: true };
  const { _meta, ...answer } = await call("s__pair", { result: failure });
  expect(answer).toEqual(failure);
});

test("a recursive definition resolves in a search reply and in validation", async () => {
  const { find, call } = await connect("1.x", "direct_discovery");
  const [{ inputSchema }] = (await find({ query: "plant tree" })).tools;
  expect(draft2020.validate(inputSchema, BAD_TREE)).toBe(false);
  const refusal = await call("call_tool", { name: "s__plant_tree", arguments: BAD_TREE });
  expect(errorCodeOf(refusal)).toBe("arguments_invalid");
  expect(textOf(refusal)).toContain("root.children[0].children[0].size must be integer");
});

test("markup stays text, and a tool that can't be served is withheld with its reason", async () => {
  const { find, http } = await connect("1.x", "direct_discovery");
  expect((await find({ query: "large files" })).tools[0].description).toBe(MARKUP);
  expect((await http.get("registry/s__large_files")).json.description).toBe(MARKUP);
  expect((await http.get("registry?status=invalid")).json.tools).toMatchObject([
    { tool_id: "s__crooked", status_reason: expect.stringContaining("does not describe an object") },
  ]);
});
