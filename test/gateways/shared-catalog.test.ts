import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { recentConfigs } from "../../src/config/recent-configs.js";
import { sharedGateways } from "../../src/gateway.js";
import { silentLog } from "../../src/lib/log.js";
import { run } from "../support/commands.js";
import { openTestGateway } from "../support/in-process.js";
import { idsOn, owner, sandbox, tool } from "../support/sandbox.js";

const refund = tool("refund_charge", { description: "Refund a charge" });
const route = tool("plan_route", { description: "Plan a route" });

/** All that a gateway has loaded and indexed, as its callers see it. */
async function stateOf(gateway) {
  await gateway.search.warm();
  const { hits, mode } = await gateway.find(owner, { query: "give back the money for a charge", limit: 10 });
  return {
    status: await gateway.health.status(),
    tools: gateway.catalog.inventory(),
    found: [mode, hits.map((hit) => [hit.tool.id, hit.score])],
  };
}

test("a gateway that opens beside others has what one in its own process has, after each kind of change", async () => {
  const box = sandbox();
  const shop = box.fixture("shop", { tools: [refund, tool("list_charges")] });
  const maps = box.fixture("maps", { tools: [route] });
  const servers = { shop: { ...shop.entry, env: { WHO: "${WHO:-nobody}" } }, maps: maps.entry, twin: maps.entry };
  const configure = (mcpServers, rest) => box.writeConfig({ embeddings: {}, mcpServers, ...rest });
  configure(servers);
  const command = async (...args) => expect(await run(box, args)).toMatchObject({ status: 0 });
  await command("sync");

  const [openShared, loadRecent] = [sharedGateways(), recentConfigs()];
  async function open(variables, opener = openShared, load = loadRecent) {
    const host = { env: { ...box.env, ...variables }, cwd: process.cwd() };
    const options = { config: await load(undefined, host), dataDir: box.dataDir, log: silentLog, host, oneShot: true };
    const gateway = await openTestGateway(options, opener);
    onTestFinished(() => gateway.close());
    return gateway;
  }
  async function expectSame(variables = {}) {
    const [beside, alone] = [await open(variables), await open(variables, sharedGateways(), loadConfig)];
    expect(await stateOf(beside)).toEqual(await stateOf(alone));
    return beside;
  }

  const window = await open({ ONLY_IN_THE_EDITOR: "1" });
  const before = await stateOf(window);
  const second = await expectSame();
  expect(second.catalog.inventory().filter((one, at) => one !== before.tools[at])).toEqual([]);

  await command("quarantine", "hold", "shop__refund_charge");
  expect(idsOn(await expectSame())).not.toContain("shop__refund_charge");
  await command("registry", "update", "shop__list_charges", "--set", "description=Money given back");
  await expectSame();
  // The same tools at a later time, and then others, which only one of the endpoint's two servers lists.
  await command("sync");
  await expectSame();
  maps.rewrite({ tools: [route, tool("refund_toll", { description: "Give back a toll" })] });
  await command("server", "restart", "maps");
  expect(idsOn(await expectSame())).toContain("twin__refund_toll");

  configure({ ...servers, maps: { ...maps.entry, deny_tools: ["plan_route"] } }, { infer_read: false });
  expect(idsOn(await expectSame())).not.toContain("maps__plan_route");
  // With another variable the entry is another server, which was never listed.
  expect(idsOn(await open({ WHO: "terminal" })).filter((id) => id.startsWith("shop"))).toEqual([]);
  expect((await stateOf(window)).tools).toEqual(before.tools);
});

test("a config is loaded again if anything that it was made from differs, and otherwise not", async () => {
  const box = sandbox();
  const load = recentConfigs();
  const [envFile, vault, elsewhere] = [".env", "vault", "elsewhere"].map((name) => join(box.home, name));
  mkdirSync(elsewhere);
  const entry = { command: "run", args: ["${WHO}", "${cwd}"], envFile };
  box.writeConfig({ mcpServers: { up: entry } });
  const loaded = (env = {}, cwd = box.home) => load(undefined, { env: { ...box.env, WHO: "me", ...env }, cwd });
  const endpoint = async (...place) => (await loaded(...place)).servers[0].endpoint;

  expect(await endpoint()).toMatchObject({ kind: "broken" });
  writeFileSync(envFile, "KEY=1");
  expect(await loaded()).toBe(await loaded({ UNREAD: "1" }));
  expect(await endpoint()).toMatchObject({ args: ["me", box.home], env: { KEY: "1" } });
  expect(await endpoint({ WHO: "you" })).toMatchObject({ args: ["you", box.home] });
  expect(await endpoint({ WHO: undefined })).toMatchObject({ kind: "broken" });
  expect(await endpoint({}, elsewhere)).toMatchObject({ args: ["me", elsewhere] });
  writeFileSync(envFile, "KEY=2");
  expect(await endpoint()).toMatchObject({ env: { KEY: "2" } });

  box.writeConfig({ secrets: { key: { file: vault } }, mcpServers: { up: { ...entry, args: ["${secret:key}"] } } });
  for (const value of ["first", "second"]) {
    writeFileSync(vault, value);
    expect(await endpoint()).toMatchObject({ args: [value] });
  }
});

test("a server that timed out in one gateway is still probed by another that has the same loaded config", async () => {
  const box = sandbox();
  const up = box.fixture("up", { silent: true });
  box.writeConfig({ mcpServers: { up: { ...up.entry, startup_timeout_ms: 100 } } });
  const options = { config: await loadConfig(box.configFile), oneShot: true };
  await (await box.open(undefined, options)).sync();
  expect(up.received("server/discover")).toHaveLength(1);
  await (await box.open(undefined, options)).sync();
  expect(up.received("server/discover")).toHaveLength(2);
});
