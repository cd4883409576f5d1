import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { ServerRegistry } from "../../src/catalog/server-registry.js";
import { loadConfig } from "../../src/config/load.js";
import { toListing } from "../../src/domain/listing.js";
import { openStore } from "../../src/store/store.js";
import { callOn, owner, sandbox, tool } from "../support/sandbox.js";
import { saveListing } from "./contract-rig.js";

const definitions = fc.record({
  name: fc.constantFrom("get_item", "get-item", "get.item", "get item", "b__c", "c", "x".repeat(70), ""),
  description: fc.constantFrom("One.", "Two."),
  inputSchema: fc.constantFrom({ type: "object" }, { type: "array" }, { type: "object", required: ["a"] }),
});
const offers = fc.record({
  tools: fc.array(definitions, { maxLength: 8 }),
  prompts: fc.subarray([{ name: "p" }, { name: "q" }]),
  resources: fc.constant([]),
  templates: fc.constant([]),
  instructions: fc.constantFrom("Use me.", "Use me well."),
  warnings: fc.constant([]),
});
const syncs = fc.array(fc.record({ server: fc.nat(2), offer: offers }), { minLength: 1, maxLength: 10 });

test("any sequence of syncs ends in the same state as one fresh sync", async () => {
  const { dataDir } = sandbox();
  const entry = { command: "x", prefix: false };
  const { servers } = await loadConfig({
    mcpServers: { a: entry, a__b: entry, "a.b": { ...entry, deny_tools: ["c"] } },
  });
  const keyOf = ({ name }) => ({ source: name, endpoint: `at ${name}` });
  let workspaces = 0;

  async function stateAfter(steps) {
    const store = await openStore(dataDir, `workspace ${workspaces++}`);
    const catalog = new Catalog(new ServerRegistry(servers));
    const reported = new Set();
    for (const { server: at, offer } of steps) {
      const [server, listing] = [servers[at], toListing(offer)];
      const { added, removed } = await saveListing(store, keyOf(server), listing);
      for (const id of added) reported.add(id);
      for (const id of removed) reported.delete(id);
      catalog.put(server.name, listing, await store.listings.records(server.name));
    }
    const stored = await Promise.all(servers.map((server) => store.listings.load(keyOf(server))));
    await store.close();
    const { tools, byName } = catalog.snapshot();
    expect(reported).toEqual(new Set(tools.map(({ id }) => id)));
    return {
      tools: tools.map((known) => ({ ...known, changedAt: 0 })),
      names: tools.flatMap(({ id, name }) => [id, name]).map((name) => [name, byName.get(name)?.id]),
      warnings: servers.map(({ name }) => catalog.warnings(name)),
      stored: stored.map((listing) => ({ ...listing, listedAt: 0 })),
    };
  }

  const property = fc.asyncProperty(syncs, async (steps) => {
    const lastOfEach = [...new Map(steps.map((step) => [step.server, step])).values()];
    expect(await stateAfter(steps)).toEqual(await stateAfter(lastOfEach));
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

test("an id stays with its tool when a look-alike is added, and a change made while the gateway was off is noticed", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("get_item")], quiet: true });
  const first = await box.open({ mcpServers: { up: up.entry } });
  await first.catalog.waitForListings();
  await first.close();

  const strict = tool("get_item", { inputSchema: { type: "object", required: ["id"] } });
  up.rewrite({ tools: [tool("get-item"), tool("get.item"), strict], quiet: true });
  const second = await box.open();
  await expect(callOn(second, "up__get_item")).rejects.toMatchObject({ code: "arguments_invalid" });
  expect(second.catalog.view(owner).get("up__get_item").name).toBe("get_item");
  for (const { id } of second.catalog.view(owner).tools) await callOn(second, id, { id: 1 });
  expect(up.received("tools/call").map(({ params }) => params.name)).toEqual(["get-item", "get.item", "get_item"]);
});
