import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { failureOf, SOON } from "../supervision/rig.js";
import { fromRoot, owner, sandbox, tool } from "../support/sandbox.js";
import { instance, spread, who } from "./rig.js";

async function launch(options) {
  const child = spawn(process.execPath, [fromRoot("test/instances/instance-server.mjs"), JSON.stringify(options)]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const port = Number(String((await once(child.stdout, "data"))[0]));
  return { port, entry: { id: options.name, url: `http://127.0.0.1:${port}/mcp` }, kill: () => child.kill("SIGKILL") };
}

test("killing one of three instances under load fails no read, and a write that is cut off is not replayed", async () => {
  const box = sandbox();
  const log = join(box.home, "writes.log");
  writeFileSync(log, "");
  const [a, b, c] = await Promise.all(["a", "b", "c"].map((name) => launch({ name, log })));
  const gateway = await box.open({ mcpServers: { shop: { retries: 0, instances: [a.entry, b.entry, c.entry] } } });
  await gateway.catalog.waitForListings();
  const states = async () => (await gateway.servers.instances("shop")).map(({ state }) => state);
  await expect.poll(states, SOON).toEqual(["up", "up", "up"]);

  const answers = [];
  const worker = async () => {
    while (answers.length < 240) if (answers.push(await who(gateway)) === 80) b.kill();
  };
  await Promise.all(Array.from({ length: 12 }, worker));
  expect(new Set(answers.slice(0, 80))).toEqual(new Set(["a", "b", "c"]));
  expect(new Set(answers.slice(-80))).toEqual(new Set(["a", "c"]));
  expect(await states()).toEqual(["up", "down", "up"]);
  const calls = await gateway.auditLog.recentCalls(owner, { limit: 300 });
  expect(calls.some(({ outcome, failedInstances }) => outcome === "ok" && failedInstances?.includes("b"))).toBe(true);

  const write = failureOf(who(gateway, { name: "shop__create_order" }));
  await expect.poll(() => readFileSync(log, "utf8"), SOON).not.toBe("");
  const taker = readFileSync(log, "utf8").trim();
  ({ a, c })[taker].kill();
  expect((await write).details).toMatchObject({ may_have_run: true, instance: taker });
  expect(readFileSync(log, "utf8")).toBe(`${taker}\n`);

  await launch({ name: "b", log, port: b.port });
  await expect.poll(async () => (await states())[1], { timeout: 20_000 }).toBe("up");
  expect(await spread(gateway, 4)).toHaveProperty("b");
}, 180_000);

test("a write goes to another instance when it is known not to have left", async () => {
  const [a, b] = await Promise.all(["a", "b"].map((name) => instance(name, [tool("create_order")])));
  const box = sandbox();
  await (await box.open({ mcpServers: { shop: { instances: [a.entry(), b.entry()] } } }, { oneShot: true })).sync();
  a.stop();
  const gateway = await box.open();
  expect(await spread(gateway, 4, { name: "shop__create_order" })).toEqual({ b: 4 });

  b.stop();
  await expect
    .poll(async () => (await failureOf(who(gateway, { name: "shop__create_order" }))).details.may_have_run)
    .toBe(false);
  expect(gateway.servers.list()[0]).toMatchObject({ state: "down", toolCount: 1 });
});

test("a read that times out at a hung instance is answered by another", async () => {
  const [a, b] = await Promise.all([instance("a"), instance("b")]);
  a.gate = new Promise(() => {});
  const instances = [a.entry({ region: "near" }), b.entry()];
  const gateway = await sandbox().open({ region: "near", mcpServers: { shop: { call_timeout_ms: 600, instances } } });
  await gateway.catalog.waitForListings();
  expect(await who(gateway)).toBe("b");
  expect(a.calls).toBe(1);
});

test("a failing health check takes an instance out until it passes, and another process sees why", async () => {
  const [a, b] = await Promise.all([instance("a"), instance("b")]);
  a.health = 503;
  const box = sandbox();
  const health_check = { url: "/health", interval_seconds: 1 };
  const gateway = await box.open({ mcpServers: { shop: { health_check, instances: [a.entry(), b.entry()] } } });
  await gateway.catalog.waitForListings();
  const other = await box.open(undefined, { oneShot: true });
  await expect
    .poll(async () => (await other.health.status()).servers[0].instances, SOON)
    .toMatchObject([{ state: "down", reason: expect.stringContaining("HTTP 503") }, { state: "up" }]);
  expect(await spread(gateway, 4)).toEqual({ b: 4 });

  b.health = 500;
  await expect.poll(() => gateway.servers.list()[0].state, SOON).toBe("down");
  expect(await failureOf(who(gateway))).toMatchObject({
    code: "upstream_unavailable",
    details: { constraint: "health" },
  });
  a.health = 204;
  await expect.poll(() => who(gateway).catch(() => {}), SOON).toBe("a");
});

test("a server and a tool have checks of their own, which a one-shot command never makes", async () => {
  const [a, b] = await Promise.all([instance("a"), instance("b", [tool("get_order"), tool("get_stock")])]);
  a.health = b.health = 500;
  const box = sandbox();
  const mcpServers = {
    shop: { url: a.entry().url, health_check: { url: "/health" } },
    depot: { url: b.entry().url, tool_overrides: { get_stock: { health_check: { url: `${b.origin}/health` } } } },
  };
  expect(await who(await box.open({ mcpServers }, { oneShot: true }))).toBe("a");
  expect(a.checks + b.checks).toBe(0);

  const gateway = await box.open();
  await expect
    .poll(async () => (await gateway.health.status()).servers, SOON)
    .toMatchObject([{ state: "down" }, { state: "ready", warnings: [expect.stringContaining("depot__get_stock")] }]);
  expect((await failureOf(who(gateway))).details.constraint).toBe("health");
  expect((await failureOf(who(gateway, { name: "depot__get_stock" }))).details.constraint).toBe("health");
  expect(await who(gateway, { name: "depot__get_order" })).toBe("b");
});
