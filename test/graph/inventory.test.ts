import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readInventory } from "../../src/features/inventory-check/inventory.js";
import { sandbox } from "../support/sandbox.js";
import { ledger as tools } from "./catalog.js";

function read(content, name = "ledger.json") {
  const file = join(sandbox().home, name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
  return readInventory(file);
}
const lines = (values) => values.map((value) => JSON.stringify(value)).join("\r\n");

test.each([
  ["a tools/list result", { tools }],
  ["a JSON-RPC response", { jsonrpc: "2.0", id: 1, result: { tools } }],
  [
    "a transcript of pages",
    lines([
      { jsonrpc: "2.0", id: 0, result: {} },
      ...tools.map((one) => ({ jsonrpc: "2.0", result: { tools: [one] } })),
    ]),
  ],
  ["a bare list", tools],
  ["a list of servers", [{ name: "ledger", tools }], "x.json"],
  ["servers as a list", { servers: [{ name: "ledger", tools }] }, "x.json"],
  ["servers as a map", { mcpServers: { ledger: { tools } } }, "x.json"],
  ["a bare map", { ledger: tools }, "x.json"],
  ["tools as a map", { tools: Object.fromEntries(tools.map(({ name, ...rest }) => [name, rest])) }],
  ["a tool on each line", `\ufeff${lines(tools.map((one) => ({ ...one, server: "ledger" })))}\r\n\r\n`, "x.jsonl"],
  [
    "function definitions",
    tools.map(({ inputSchema, ...rest }) => ({ type: "function", function: { ...rest, parameters: inputSchema } })),
  ],
  [
    "a file with a BOM, CRLF and a comment",
    `\ufeff// saved\r\n${JSON.stringify({ tools }, null, 2).replaceAll("\n", "\r\n")}`,
  ],
])("%s gives the same tools", async (_shape, content, name = undefined) => {
  const inventory = await read(content, name);
  expect(inventory.warnings).toEqual([]);
  expect(inventory.tools).toMatchObject(tools.map((one) => ({ ...one, id: `ledger__${one.name}` })));
});

test.each([
  ["", "the file is empty"],
  ['{\n"tools": [\n{"name" "a"}]}', "line 3: this is not valid JSON"],
  ['{"name":"a"}\n{"name":', "line 2: this is not valid JSON"],
  ["42", "expected an object or a list"],
  [{ tools: [] }, "it holds no tools"],
  [{ tools: [{ description: "x" }] }, 'tools[0]: expected a tool, but it has no "name"'],
  [{ name: "my-package", version: "1.0.0" }, "it holds no tools"],
  [{ mcpServers: { files: { command: "npx" } } }, "a server to launch"],
  [{ mcpServers: { files: { command: "npx", tools: ["*"] } } }, "a server to launch"],
])("%j is refused", async (content, cause) => {
  await expect(read(content)).rejects.toMatchObject({
    code: "request_invalid",
    message: expect.stringContaining(cause),
  });
});

test("a dump that lacks its later pages says so", async () => {
  expect((await read({ tools, nextCursor: "2" })).warnings).toEqual([expect.stringContaining("more tools")]);
});
