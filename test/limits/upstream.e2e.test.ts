import { expect, test } from "vitest";
import { toListing } from "../../src/domain/listing.js";
import { callOn, idsOn, sandbox, tool } from "../support/sandbox.js";
import { nested, rawServer } from "./rig.js";

test.each(["stdio", "json", "sse"])("over %s, an answer that can't be taken fails its own call", async (form) => {
  const gateway = await sandbox().open({ mcpServers: { s: await rawServer(form) } });
  const get = (args) => callOn(gateway, "s__get", args);
  await expect(get({ raw: '{"content":[],"structuredContent":{"id":7,"mean":NaN}}' })).rejects.toThrow(
    /not valid JSON.*NaN/,
  );
  await expect(get({ levels: 20_000 })).rejects.toThrow("nested deeper than the limit of 512 levels");
  await expect(get({ megabytes: 129 })).rejects.toThrow("over the limit of 128 MB");

  expect((await get({ megabytes: 20 })).content[0].text).toHaveLength(20 * 1024 * 1024);
  expect(JSON.stringify((await get({ levels: 500 })).structuredContent)).toBe(nested(500));
  await expect(callOn(gateway, "s__deep")).rejects.toThrow("nested deeper than the limit of 128 levels");
  expect(gateway.servers.list()).toMatchObject([{ state: "ready" }]);
});

test("a definition past a limit is withheld alone, with the reason, after a restart too", async () => {
  const box = sandbox();
  const tools = [
    tool("wordy", { description: "a ".repeat(50_001) }),
    tool("heavy", { inputSchema: { type: "object", default: "x".repeat(4 * 1024 * 1024) } }),
    tool("long", { description: "a ".repeat(50_000) }),
  ];
  const first = await box.open({ mcpServers: { s: box.fixture("s", { tools }).entry } });
  await first.catalog.waitForListings();
  for (const gateway of [first, await box.open()]) {
    await gateway.catalog.waitForListings();
    expect(idsOn(gateway)).toEqual(["s__long"]);
    expect(gateway.catalog.inventory().filter(({ status }) => status === "invalid")).toMatchObject([
      { name: "wordy", statusReason: "Its description is over the limit of 100000 characters." },
      { name: "heavy", statusReason: "Its definition is over the limit of 4 MB." },
    ]);
  }
});

test("tools past a server's limit are left out, with a warning", () => {
  const tools = Array.from({ length: 50_001 }, (_, at) => ({ name: `t${at}` }));
  const listing = toListing({ tools, warnings: [] });
  expect(listing.tools).toHaveLength(50_000);
  expect(listing.warnings).toEqual(["It lists 50001 tools; those past the limit of 50000 are left out."]);
});

test("arguments from a program are held to the nesting limit too", async () => {
  const gateway = await sandbox().open({ mcpServers: { s: await rawServer() } });
  await expect(callOn(gateway, "s__get", JSON.parse(nested(20_000)))).rejects.toMatchObject({
    code: "arguments_invalid",
    message: expect.stringContaining("512 levels"),
  });
});
