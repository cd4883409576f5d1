import { expect, test } from "vitest";
import { buildTool } from "../../src/catalog/build-tool.js";
import { priorSignals } from "../../src/search/ranking/priors.js";
import { callOn, owner, sandbox, tool } from "../support/sandbox.js";
import { FAILS, skip } from "./rig.js";

const REPORT = tool("sales_report", { description: "The sales report of a month." });
const hitsOf = async (gateway, query = "monthly sales") => (await gateway.find(owner, { query, limit: 5 })).hits;
const serversOf = async (gateway, query = undefined) => (await hitsOf(gateway, query)).map(({ tool }) => tool.server);

/** Two servers with the same tool, so that `east` wins by its name unless a prior says otherwise. */
async function twins(east = {}, west = {}) {
  const box = sandbox();
  const fixture = box.fixture("east", { tools: [{ ...REPORT, ...east }] });
  const mcpServers = { east: fixture.entry, west: box.fixture("west", { tools: [{ ...REPORT, ...west }] }).entry };
  const gateway = await box.open({ mcpServers }, { oneShot: true });
  await gateway.catalog.waitForListings();
  return { gateway, fixture };
}

test("between equals the safer tool wins, unless the query asks to delete", async () => {
  const { gateway } = await twins(
    { annotations: { readOnlyHint: false, destructiveHint: true } },
    { annotations: { readOnlyHint: true } },
  );
  expect(await serversOf(gateway)).toEqual(["west", "east"]);
  expect(await serversOf(gateway, "delete monthly sales")).toEqual(["east", "west"]);
});

test("a tool whose server is down comes lower, and is still given", async () => {
  const { gateway, fixture } = await twins();
  expect(await serversOf(gateway)).toEqual(["east", "west"]);
  fixture.rewrite({ exitWith: 1 });
  await callOn(gateway, "east__sales_report", { exitWith: 1 }).catch(() => {});
  await gateway.sync();
  expect(await serversOf(gateway)).toEqual(["west", "east"]);
  expect((await hitsOf(gateway))[1].signals.health).toBeLessThan(0);
});

test("a listing that is long stale gives way to a fresh one", async () => {
  const { gateway } = await twins();
  skip({ days: 40 });
  await callOn(gateway, "west__sales_report");
  const [fresh, stale] = await hitsOf(gateway);
  expect([fresh.tool.server, fresh.signals.freshness ?? 0]).toEqual(["west", 0]);
  expect(stale.signals.freshness).toBeLessThan(0);
});

test("a tool that keeps failing gives way", async () => {
  const { gateway } = await twins();
  await callOn(gateway, "east__sales_report", FAILS);
  await gateway.learning.list(owner);
  expect(await serversOf(gateway)).toEqual(["west", "east"]);
});

test("the filesystem server's deprecated read_file comes after its successor", async () => {
  const box = sandbox();
  const gateway = await box.open({ mcpServers: { files: box.referenceServers().files } });
  await gateway.catalog.waitForListings();
  const { hits } = await gateway.find(owner, { query: "read the complete contents of a file", limit: 20 });
  const ids = hits.map(({ tool }) => tool.id);
  expect(ids.indexOf("files__read_file")).toBeGreaterThan(ids.indexOf("files__read_text_file"));
  expect(hits.filter(({ signals }) => signals?.deprecation).map(({ tool }) => tool.id)).toEqual(["files__read_file"]);
});

function lossOf(description, metadata = {}) {
  const built = buildTool({ name: "s" }, { definition: tool("t", { description }), fingerprint: "f" });
  const priors = priorSignals({ query: "", server: () => undefined, tally: () => undefined });
  return Math.abs(priors.find(({ name }) => name === "deprecation").forTool({ ...built, metadata }));
}

test.each([
  ["Read a file. DEPRECATED: Use read_text_file instead.", true],
  ["[Deprecated] Lists users.", true],
  ["⚠️ **Deprecated** use v2", true],
  ["Lists users. This tool is deprecated.", true],
  ["Deprecated in favour of search.", true],
  ["Lists deprecated APIs.", false],
  ["Deprecated packages in a project are listed.", false],
  ["Lists users. The page argument is deprecated.", false],
  ["Lists users.\nArgs:\n  page: The page. Deprecated: use cursor.", false],
])("%j declares itself deprecated: %s", (description, declares) => {
  expect(lossOf(description) > 0).toBe(declares);
});

test("the loss grows from announced to deprecated", () => {
  const announced = lossOf("", { deprecated_on: "2999-01-01", successor: "s__u" });
  const deprecated = lossOf("", { deprecated_on: "2020-01-01" });
  expect(announced).toBeGreaterThan(0);
  expect(deprecated).toBeGreaterThan(announced);
  expect(lossOf("", { successor: "s__u" })).toBe(deprecated);
  expect(lossOf("", { sunset_on: "2999-01-01" })).toBe(announced);
});
