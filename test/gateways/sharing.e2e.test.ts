import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { cacheDir, defaultConfigFile, resolveDataDir } from "../../src/config/location.js";
import { sharedGateways } from "../../src/gateway.js";
import { silentLog } from "../../src/lib/log.js";
import { FIXTURE_SERVER } from "../support/in-process.js";
import { callOn, idsOn, owner, sandbox, tool } from "../support/sandbox.js";

/** Opens gateways as the shared process does, each with its own folder and variables. */
function windowsOn(box, config) {
  const open = sharedGateways();
  box.writeConfig(config);
  return async (name, variables = {}) => {
    const host = { env: { ...box.env, ...variables }, cwd: join(box.home, name) };
    mkdirSync(host.cwd, { recursive: true });
    const loaded = await loadConfig(box.configFile, host);
    const gateway = await open({ config: loaded, dataDir: box.dataDir, log: silentLog, host });
    onTestFinished(() => gateway.close());
    return gateway;
  };
}

/** Gives the processes that have been launched since, of the script named. */
function watchHelpers() {
  const children = [];
  const record = (event) => children.push(event.process);
  subscribe("child_process", record);
  onTestFinished(() => void unsubscribe("child_process", record));
  return (script) => children.filter(({ spawnargs }) => spawnargs.some((word) => word.endsWith(script)));
}

const shop = [tool("refund_charge", { description: "Refund a charge" }), tool("plan_route")];
const modeOf = async (gateway, query) => (await gateway.find(owner, { query })).mode;

test("windows share one model, which is loaded again after it has ended, and ends with the last of them", async () => {
  const box = sandbox();
  const launched = watchHelpers();
  const open = windowsOn(box, { embeddings: {}, mcpServers: { shop: box.fixture("shop", { tools: shop }).entry } });
  const first = await open("a");
  await first.sync();
  await first.search.warm();
  const second = await open("b");
  expect(await modeOf(second, "give money back")).toBe("hybrid");
  await first.close();
  expect(await modeOf(second, "return a payment")).toBe("hybrid");
  expect(launched("model-main.js")).toHaveLength(1);

  const [model] = launched("model-main.js");
  model.kill();
  await once(model, "exit");
  const searching = modeOf(second, "find the way");
  // On a busy machine, loading takes longer than the second that a loaded model gets.
  await expect.poll(() => launched("model-main.js"), { interval: 5 }).toHaveLength(2);
  const [, reloaded] = launched("model-main.js");
  if (process.platform !== "win32") {
    reloaded.kill("SIGSTOP");
    setTimeout(() => reloaded.kill("SIGCONT"), 1_200);
  }
  expect(await searching).toBe("hybrid");

  await second.close();
  expect(reloaded.signalCode).toBe("SIGKILL");
});

test("windows share one tokenizer, which outlives the window that launched it", async () => {
  const launched = watchHelpers();
  const open = windowsOn(sandbox(), { mcpServers: {} });
  const [first, second] = [await open("a"), await open("b")];
  const counting = Promise.all([first.search.tokens.count(["one"]), second.search.tokens.count(["one two"])]);
  expect(await counting).toEqual([[1], [2]]);
  await first.close();
  expect(await second.search.tokens.count(["one two three"])).toEqual([3]);
  expect(launched("tokenizer-main.js")).toHaveLength(1);
});

test("a window's cache folder and download settings are its own", async () => {
  const box = sandbox();
  const open = windowsOn(box, { embeddings: {}, mcpServers: { shop: box.fixture("shop", { tools: shop }).entry } });
  const usual = await open("a");
  await usual.sync();
  await usual.search.warm();
  const offline = await open("b", { TOOLCADDY_CACHE_DIR: "cache", HF_HUB_OFFLINE: "1" });
  await expect(offline.search.warm()).rejects.toMatchObject({
    code: "model_unavailable",
    message: expect.stringContaining("HF_HUB_OFFLINE"),
  });
  expect(await modeOf(usual, "give money back")).toBe("hybrid");
});

test("windows in different folders keep their own listings and health", async () => {
  const box = sandbox();
  const scripts = { a: { tools: [tool("in_a")] }, b: { tools: [tool("in_b")] }, c: { exitWith: 1 } };
  for (const [name, script] of Object.entries(scripts)) {
    mkdirSync(join(box.home, name));
    writeFileSync(join(box.home, name, "script.json"), JSON.stringify(script));
  }
  const open = windowsOn(box, {
    mcpServers: { up: { command: process.execPath, args: [FIXTURE_SERVER, "script.json"] } },
  });
  for (const name of Object.keys(scripts)) await (await open(name)).sync();

  const later = [await open("a"), await open("b"), await open("c")];
  expect(later.map(idsOn)).toEqual([["up__in_a"], ["up__in_b"], []]);
  expect(later.map((gateway) => gateway.servers.list()[0].state)).toEqual(["ready", "ready", "down"]);
});

test("windows hold one copy of the definitions, and a later one gets what has changed", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: shop, quiet: true });
  const open = windowsOn(box, { mcpServers: { up: up.entry } });
  const firstDefinition = (gateway) => gateway.catalog.view(owner).tools[0].definition;
  await (await open("a")).sync();
  const [second, third] = [await open("b"), await open("c")];
  expect(firstDefinition(second)).toBe(firstDefinition(third));

  const edited = tool("refund_charge", { description: "Refund a card charge" });
  up.rewrite({ tools: [edited, shop[1]], quiet: true });
  await second.sync();
  expect((await open("d")).catalog.view(owner).tools.map(({ definition }) => definition)).toContainEqual(edited);
});

test("a window's servers get its own variables and secrets", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("work")] });
  const open = windowsOn(box, {
    secrets: { key: { command: [process.execPath, "-p", "'key-of-' + process.env.WHO"] } },
    mcpServers: { up: { ...up.entry, env: { KEY: "${secret:key}" } } },
  });
  for (const name of ["ann", "bob"]) await callOn(await open(name, { WHO: name, LOGNAME: name }), "up__work");
  expect(up.launches().map(({ env }) => [env.KEY, env.LOGNAME])).toEqual([
    ["key-of-ann", "ann"],
    ["key-of-bob", "bob"],
  ]);
});

test.runIf(process.platform === "linux")("a window's variables place its default folders", () => {
  const host = { env: { HOME: "/home/ann", XDG_DATA_HOME: "/data" }, cwd: "/project" };
  expect([defaultConfigFile(host.env), resolveDataDir(undefined, host), cacheDir(host)]).toEqual([
    "/home/ann/.config/toolcaddy/config.json",
    "/data/toolcaddy",
    "/home/ann/.cache/toolcaddy",
  ]);
});
