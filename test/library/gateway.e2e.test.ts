import { expect, onTestFinished, test } from "vitest";
import * as library from "../../src/index.js";
import { textOf } from "../support/clients.js";
import { isAlive, sandbox, tool } from "../support/sandbox.js";

async function open(box, config) {
  const gateway = await library.createGateway({ config, dataDir: box.dataDir });
  onTestFinished(() => gateway.close());
  return gateway;
}

test("the package exports only what it promises to keep", () => {
  expect(Object.keys(library).sort()).toEqual(["GatewayError", "createGateway", "keepRegistered"]);
});

test("a program finds, provisions and calls real tools with the real model", async () => {
  const box = sandbox();
  const gateway = await open(box, { mcpServers: box.referenceServers() });
  const found = await gateway.find("make a new folder");
  expect(found.mode).toBe("hybrid");
  expect(found.tools[0]).toMatchObject({ id: "files__create_directory", safety: "write" });

  expect(textOf(await gateway.call("everything__get-sum", { a: 2, b: 3 }))).toContain("5");
  expect((await gateway.provision({ maxTools: 1 })).tools.map(({ name }) => name)).toEqual(["everything__get-sum"]);
  await expect(gateway.call("everything__get-sum", { a: 2 })).rejects.toBeInstanceOf(library.GatewayError);
});

test("a bigint goes out as a number, a long number comes back as its digits, and close ends the server", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("work", { inputSchema: { properties: { id: { type: "integer" } } } })] });
  const gateway = await open(box, { mcpServers: { up: up.entry }, embeddings: "none" });
  expect(textOf(await gateway.call("up__work", { id: 9007199254740993n }))).toContain('"id":9007199254740993');
  const result = await gateway.call("up__work", { rawResult: '{"structuredContent":{"id":9007199254740993}}' });
  expect(result.structuredContent).toEqual({ id: "9007199254740993" });
  await gateway.close();
  expect(isAlive(up.launches()[0].pid)).toBe(false);
});
