import { expect, test } from "vitest";
import { newDatabase, SHARED_POSTGRES } from "../support/postgres.js";
import { callOn, idsOn, sandbox, tool } from "../support/sandbox.js";

test.skipIf(!SHARED_POSTGRES)("a second node starts from what the first has listed", async () => {
  const [first, second] = [sandbox(), sandbox()];
  const up = first.fixture("up", { tools: [tool("get_note")] });
  const config = { database_url: await newDatabase(), mcpServers: { up: up.entry } };
  const gateway = await first.open(config);
  await gateway.sync();
  expect((await callOn(gateway, "up__get_note")).isError).toBeFalsy();
  expect(idsOn(await second.open(config, { oneShot: true }))).toEqual(["up__get_note"]);
});
