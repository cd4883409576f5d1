import { expect, onTestFinished, test, vi } from "vitest";
import { connectClient, textOf } from "../support/clients.js";
import { callOn, idsOn, isAlive, owner, sandbox } from "../support/sandbox.js";
import { failureOf, SOON, TOOLS, unruly, withFixture, withUnruly } from "./rig.js";

const BROKEN = { stderr: "no database", exitWith: 1 };
const stateOf = (gateway) => gateway.servers.list()[0].state;

test("a healthy server answers beside one that exits and one that is mute, and both are shown with their stderr", async () => {
  const box = sandbox();
  const gateway = await box.open({
    mcpServers: {
      mute: { ...box.fixture("mute", { silent: true, stderr: "still loading" }).entry, startup_timeout_ms: 2500 },
      dead: box.fixture("dead", BROKEN).entry,
      well: box.fixture("well", { tools: TOOLS }).entry,
    },
  });
  await callOn(gateway, "well__get_item");
  expect(stateOf(gateway)).toBe("pending");
  await expect
    .poll(() => gateway.servers.list(), SOON)
    .toMatchObject([
      { state: "down", reason: expect.stringMatching(/did not answer.*still loading/s) },
      { state: "down", reason: expect.stringMatching(/exited with status 1.*no database/s) },
      { state: "ready" },
    ]);
});

test("an idle server that is killed is restarted, and no process shows it as down", async () => {
  const { box, gateway, up } = await withFixture();
  const warn = vi.fn();
  await gateway.close();
  const running = await box.open(undefined, { log: { warn, info() {} } });
  await callOn(running, "up__get_item");
  process.kill(up.launches()[1].pid, "SIGKILL");
  await expect.poll(() => up.launches(), SOON).toHaveLength(3);
  expect([stateOf(running), stateOf(await box.open())]).toEqual(["ready", "ready"]);
  await callOn(running, "up__add_item");
  expect(warn).not.toHaveBeenCalled();
});

test("a server that fails on every restart is shown as down everywhere, refused quickly, and picked up later", async () => {
  const { box, gateway, up } = await withFixture();
  up.rewrite(BROKEN);
  process.kill(up.launches()[0].pid, "SIGKILL");
  await expect.poll(() => gateway.servers.list()[0].reason, SOON).toContain("no database");
  await expect
    .poll(() => failureOf(callOn(gateway, "up__get_item")), SOON)
    .toMatchObject({
      code: "upstream_unavailable",
      message: expect.stringContaining("no database"),
      hint: expect.stringMatching(/tried again in \d+ s/),
    });
  const { find } = await connectClient(box);
  expect(JSON.stringify(await find({ query: "get item" }))).toContain("no database");
  up.rewrite({ tools: TOOLS });
  await expect.poll(() => stateOf(gateway), { timeout: 20_000 }).toBe("ready");
});

test("a server that comes up late is picked up", async () => {
  const box = sandbox();
  const up = box.fixture("up", BROKEN);
  const gateway = await box.open({ mcpServers: { up: up.entry } });
  await expect.poll(() => stateOf(gateway), SOON).toBe("down");
  up.rewrite({ tools: TOOLS });
  await expect.poll(() => idsOn(gateway), SOON).toEqual(["up__get_item", "up__add_item"]);
  expect(stateOf(gateway)).toBe("ready");
});

test("a server that an earlier run left as down is checked again, though not at the start", async () => {
  const { box, gateway, up } = await withFixture();
  await gateway.close();
  up.rewrite(BROKEN);
  const earlier = await box.open(undefined, { oneShot: true });
  await failureOf(callOn(earlier, "up__get_item"));
  await earlier.close();
  up.rewrite({ tools: TOOLS });
  const later = await box.open();
  expect(stateOf(later)).toBe("down");
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 20_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await expect.poll(() => stateOf(later), SOON).toBe("ready");
});

test("an idle server is stopped, and starts again for the next call", async () => {
  const { gateway, up } = await withUnruly({ idle_timeout_ms: 200 });
  await callOn(gateway, "up__work", { steps: 20 });
  await expect.poll(() => up.pids().filter(isAlive), SOON).toEqual([]);
  expect(stateOf(gateway)).toBe("ready");
  expect(textOf(await callOn(gateway, "up__work"))).toMatch(/^1\n.*state_lost/);
});

test("a server with a subscriber is reconnected, and its updates go on", async () => {
  const box = sandbox();
  const up = unruly(box);
  const gateway = await box.open({ mcpServers: { up: up.entry } }, { oneShot: true });
  await gateway.catalog.waitForListings();
  const updates = [];
  await gateway.promptsAndResources.subscribe(owner, "note://one", (uri) => updates.push(uri));
  await expect.poll(() => updates, SOON).toHaveLength(1);
  process.kill(up.pids()[0], "SIGKILL");
  await expect.poll(() => updates, SOON).toHaveLength(2);
});

test("a listing that times out while the server is busy neither ends the call nor marks the server down", async () => {
  const { gateway, up } = await withUnruly({ startup_timeout_ms: 1500 }, "brief");
  const states = new Set();
  await gateway.catalog.waitForListings();
  const watch = setInterval(() => states.add(stateOf(gateway)), 20);
  expect(textOf(await callOn(gateway, "up__work", { blockMs: 3500 }).finally(() => clearInterval(watch)))).toBe("1");
  await expect.poll(() => up.received("notifications/cancelled"), SOON).not.toEqual([]);
  expect([...states]).toEqual(["ready"]);
  expect(up.pids()).toHaveLength(1);
});

test("a flood on stderr is drained, and only its end is shown", async () => {
  const { gateway } = await withUnruly();
  for (const _ of [1, 2, 3]) await callOn(gateway, "up__work", { stderrBytes: 100_000 });
  const { message } = await failureOf(callOn(gateway, "up__work", { stderrBytes: 100_000, exit: true }));
  expect(message).toMatch(/x\nthe end$/);
  expect(message.length).toBeLessThan(1200);
});

test("a thousand change notices cause a few listings, of that server only", async () => {
  const box = sandbox();
  const [up, other] = [unruly(box), box.fixture("other", { tools: TOOLS })];
  const gateway = await box.open({ mcpServers: { up: up.entry, other: other.entry } });
  await gateway.catalog.waitForListings();
  await callOn(gateway, "up__work", { notices: 1000 });
  await expect.poll(() => up.received("tools/list").length, SOON).toBeGreaterThan(1);
  await callOn(gateway, "up__work", { steps: 20 });
  expect(up.received("tools/list").length).toBeLessThan(6);
  expect(other.received("tools/list")).toHaveLength(1);
});
