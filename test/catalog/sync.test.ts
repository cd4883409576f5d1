import { expect, onTestFinished, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { ServerRegistry } from "../../src/catalog/server-registry.js";
import { syncServer } from "../../src/catalog/sync.js";
import { loadConfig } from "../../src/config/load.js";
import { ONLY_TOOLS } from "../../src/domain/listing.js";
import { openStore } from "../../src/store/store.js";
import { textOf } from "../support/clients.js";
import { callOn, idsOn, owner, sandbox, tool } from "../support/sandbox.js";

const needs = (field) => ({ inputSchema: { type: "object", required: [field] } });

/** A sandbox whose one server, "up", is already in the store. */
async function synced(script) {
  const box = sandbox();
  const up = box.fixture("up", script);
  const first = await box.open({ mcpServers: { up: up.entry } }, { oneShot: true });
  await first.sync();
  await first.close();
  return { box, up };
}

test("tools that come two to a page are all listed", async () => {
  const { box } = await synced({ tools: ["a", "b", "c", "d", "e"].map((name) => tool(name)), pageSize: 2 });
  expect(idsOn(await box.open())).toEqual(["up__a", "up__b", "up__c", "up__d", "up__e"]);
});

test("a cursor that never advances ends the listing, with a warning", async () => {
  const { box } = await synced({ tools: [tool("a"), tool("b")], stuckCursor: true });
  const gateway = await box.open();
  expect(idsOn(gateway)).toEqual(["up__a", "up__b"]);
  expect(gateway.servers.list()[0].warnings).toEqual([expect.stringContaining("cursor never ends")]);
});

test("a warm start finds tools without launching their server", async () => {
  const { box, up } = await synced({ tools: [tool("send_invoice")] });
  const gateway = await box.open();
  expect((await gateway.find(owner, { query: "invoice", limit: 5 })).hits[0].tool.id).toBe("up__send_invoice");
  await gateway.close();
  expect(up.launches()).toHaveLength(1);
});

test("a sync says what was added, changed and removed, and nothing for reordered keys", async () => {
  const { box, up } = await synced({ tools: [tool("same"), tool("edited"), tool("gone")] });
  up.rewrite({ tools: [{ inputSchema: { type: "object" }, name: "same" }, tool("edited", needs("x")), tool("new")] });
  expect(await (await box.open()).sync()).toMatchObject([
    { added: ["up__new"], changed: ["up__edited"], removed: ["up__gone"] },
  ]);
});

test("of two listings that overlap, the one that came last stays, though the first takes longer", async () => {
  const store = await openStore(sandbox().dataDir, "default");
  onTestFinished(() => store.close());
  const [server] = (await loadConfig({ mcpServers: { up: { command: "unused" } } })).servers;
  const catalog = new Catalog(new ServerRegistry([server]));
  const target = { server, key: { source: "up", endpoint: "e" }, pendingListing: store.listings.pending() };
  const sync = (tools) => syncServer({ store, catalog }, target, async () => ({ ...ONLY_TOOLS, tools }));
  await Promise.all([sync(Array.from({ length: 600 }, (_, at) => tool(`old_${at}`))), sync([tool("new")])]);
  expect(catalog.activeTools().map(({ name }) => name)).toEqual(["new"]);
  expect((await store.listings.load(target.key)).tools).toHaveLength(1);
});

test("a change notice updates the catalog", async () => {
  const { box, up } = await synced({ tools: [tool("old")] });
  const gateway = await box.open();
  await callOn(gateway, "up__old");
  up.rewrite({ tools: [tool("new")] });
  await expect.poll(() => idsOn(gateway)).toEqual(["up__new"]);
});

test("a call is checked against the schema that its server has now, not the stored one", async () => {
  const { box, up } = await synced({ tools: [tool("send", needs("to"))] });
  up.rewrite({ tools: [tool("send", needs("recipient"))] });
  await expect(callOn(await box.open(), "up__send", { to: "x" })).rejects.toMatchObject({
    code: "arguments_invalid",
    details: { problems: [{ field: "recipient" }] },
  });
  expect(up.received("tools/call")).toEqual([]);
});

test("a tool that became destructive while the gateway was off is not carried by the read wrapper", async () => {
  const { box, up } = await synced({ tools: [tool("get_item")] });
  up.rewrite({ tools: [tool("get_item", { annotations: { readOnlyHint: false, destructiveHint: true } })] });
  await expect(callOn(await box.open(), "up__get_item", {}, { wrapper: "call_read_tool" })).rejects.toMatchObject({
    code: "wrong_wrapper",
  });
});

test("a listing is read again when its time is up, though no change was announced", async () => {
  const { box, up } = await synced({ tools: [tool("old")], quiet: true, ttlMs: 1000 });
  const gateway = await box.open();
  await callOn(gateway, "up__old");
  up.rewrite({ tools: [tool("new")], quiet: true });
  await expect.poll(() => idsOn(gateway)).toEqual(["up__new"]);
});

test("one gateway follows what another lists, without launching the server", async () => {
  const { box, up } = await synced({ tools: [tool("old")] });
  const [follower, leader] = [await box.open(), await box.open()];
  up.rewrite({ tools: [tool("new")] });
  await leader.sync();
  await expect.poll(() => idsOn(follower)).toEqual(["up__new"]);
  expect(up.launches()).toHaveLength(2);
});

test("of gateways that start cold together, one does the listing", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("a")] });
  box.writeConfig({ mcpServers: { up: up.entry } });
  const gateways = await Promise.all([box.open(), box.open(), box.open()]);
  await Promise.all(gateways.map((gateway) => gateway.catalog.waitForListings()));
  expect(gateways.map(idsOn)).toEqual([["up__a"], ["up__a"], ["up__a"]]);
  expect(up.launches()).toHaveLength(1);
});

test("a changed entry is listed afresh, and another workspace sees nothing of this one", async () => {
  const { box, up } = await synced({ tools: [tool("a")] });
  const open = (config) => box.open(config, { oneShot: true });
  expect(idsOn(await open({ mcpServers: { up: up.entry } }))).toEqual(["up__a"]);
  expect(idsOn(await open({ mcpServers: { up: { ...up.entry, env: { TOKEN: "rotated" } } } }))).toEqual([]);
  expect(idsOn(await open({ workspace: "other", mcpServers: { up: up.entry } }))).toEqual([]);
});

test("on a cold start, domains come from the config and a search names the servers still pending", async () => {
  const box = sandbox();
  const quick = box.fixture("quick", { tools: [tool("send_invoice")] }).entry;
  const gateway = await box.open({ mcpServers: { quick, mute: box.fixture("mute", { silent: true }).entry } });
  expect(gateway.catalog.view(owner).domains.map(({ name }) => name)).toEqual(["quick", "mute"]);
  await callOn(gateway, "quick__send_invoice");
  expect(await gateway.find(owner, { query: "invoice", limit: 5 })).toMatchObject({
    hits: [{ tool: { id: "quick__send_invoice" } }],
    pending: ["mute"],
  });
});

test("tools with clashing, illegal or very long names each reach their own", async () => {
  const box = sandbox();
  const names = ["search", "a.b", "a b", "a:b", `${"x".repeat(80)}1`, `${"x".repeat(80)}2`];
  const [one, two] = ["one", "two"].map((name) => box.fixture(name, { tools: names.map((name) => tool(name)) }));
  const gateway = await box.open({ mcpServers: { one: one.entry, two: two.entry } });
  await gateway.catalog.waitForListings();
  expect(new Set(idsOn(gateway)).size).toBe(12);
  for (const id of idsOn(gateway)) await callOn(gateway, id);
  for (const server of [one, two])
    expect(server.received("tools/call").map(({ params }) => params.name)).toEqual(names);
});

test("without a prefix a tool also answers to its bare name, unless that clashes", async () => {
  const box = sandbox();
  const bare = (name, tools) => ({
    ...box.fixture(name, { tools: tools.map((name) => tool(name)) }).entry,
    prefix: false,
  });
  const gateway = await box.open({
    mcpServers: { one: bare("one", ["mine", "shared", "call_tool"]), two: bare("two", ["shared"]) },
  });
  await gateway.catalog.waitForListings();
  expect(gateway.catalog.view(owner).tools.map(({ id, alias }) => alias ?? id)).toEqual([
    "mine",
    "one__shared",
    "call_tool",
    "two__shared",
  ]);
  expect(textOf(await callOn(gateway, "mine"))).toContain('"name":"mine"');
  expect(textOf(await callOn(gateway, "one__mine"))).toContain('"name":"mine"');
});
