import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { silentLog } from "../../src/lib/log.js";
import { createFollowers } from "../../src/store/followers.js";
import { openStore } from "../../src/store/store.js";
import { newDatabase, queryAt, SHARED_POSTGRES } from "../support/postgres.js";
import { idsOn, owner, sandbox } from "../support/sandbox.js";

async function open(place, workspace = "default") {
  const store = await openStore(place, workspace);
  onTestFinished(() => store.close());
  return store;
}

test("a handler that fails is tried again, and one that is slow delays no other", async () => {
  const { dataDir } = sandbox();
  const [writer, reader] = [await open(dataDir), await open(dataDir)];
  const warn = vi.fn();
  const { follow, start } = createFollowers(reader, { ...silentLog, warn });
  let finish;
  const slow = new Promise((resolve) => {
    finish = resolve;
  });
  const flaky = vi.fn().mockRejectedValueOnce(new Error("The disk hiccuped"));
  follow("restart", () => slow);
  follow("learning", flaky);
  onTestFinished(start());
  onTestFinished(() => finish());

  await writer.instances.requestRestart("big");
  await writer.learning.forget("default", "up__work");
  await expect.poll(() => flaky.mock.calls).toEqual([["up__work"], ["up__work"]]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("The disk hiccuped")]]);
});

describe.skipIf(!SHARED_POSTGRES)("on PostgreSQL", () => {
  const tool = (server) => ({ server, name: "work", description: "Do the work", inputSchema: { type: "object" } });

  test.each([
    ["is pruned past a node", "update toolcaddy.workspaces set revision = revision + 2"],
    ["goes back, as after a restore", "delete from toolcaddy.revisions; update toolcaddy.workspaces set revision = 0"],
    ["has been written again since a restore", "update toolcaddy.revisions set origin = 'another'"],
  ])("when the log %s, the node reloads everything", async (_, damage) => {
    const config = { database_url: await newDatabase() };
    const writer = await sandbox().open(config, { oneShot: true });
    await writer.registry.create(owner, [tool("kept"), tool("lost")]);
    const { secret } = await writer.identity.create(owner, { name: "lost" });
    const node = await sandbox().open(config);
    await node.identity.authenticate(secret);
    expect(idsOn(node)).toEqual(["kept__work", "lost__work"]);

    const losses = "delete from toolcaddy.api_tokens; delete from toolcaddy.sources where name = 'lost'";
    await queryAt(config.database_url, `${losses}; ${damage}; notify toolcaddy, 'default'`);
    await expect.poll(() => idsOn(node)).toEqual(["kept__work"]);
    await expect(node.identity.authenticate(secret)).rejects.toThrow("unknown, or was revoked");
  });

  test("a notice wakes a node, also after its connection was dropped without a word", async () => {
    const url = await newDatabase();
    const target = new URL(url);
    const listeners = [];
    const relay = createServer((near) => {
      const far = connect(Number(target.port || 5432), target.hostname);
      for (const socket of [near, far]) socket.on("error", () => {});
      near.on("close", () => far.destroy()).pipe(far);
      far.pipe(near);
      near.on("data", (data) => data.includes("listen toolcaddy") && listeners.push(() => far.unpipe(near)));
    }).listen(0, "127.0.0.1");
    await once(relay, "listening");
    onTestFinished(() => void relay.close());
    const relayed = Object.assign(new URL(url), { host: `127.0.0.1:${relay.address().port}` }).href;
    const [writer, reader] = [await open({ url }), await open({ url: relayed })];
    // With the polling stopped, only a notice can bring news.
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const heard = [];
    onTestFinished(reader.watch(async () => void heard.push(...(await reader.newRevisions()))));
    const until = (condition) =>
      new Promise((resolve) => {
        const check = () => (condition() ? resolve() : setTimeout(check, 20));
        check();
      });
    async function hears(subject) {
      await writer.learning.forget("default", subject);
      await until(() => heard.at(-1)?.subject === subject);
    }

    await hears("first");
    await hears("by notice");
    listeners[0]();
    await hears("while deaf");
    await hears("by notice again");
    expect(heard).toHaveLength(4);
    expect(listeners).toHaveLength(2);
  });

  test("a claim holds against a node whose clock is ahead, and only within its workspace", async () => {
    const place = { url: await newDatabase() };
    const [first, second, elsewhere] = [await open(place), await open(place), await open(place, "other")];
    const runs = (store) => store.claims.runExclusively("job", async () => {});
    let during;
    await first.claims.runExclusively("job", async () => {
      vi.setSystemTime(Date.now() + 3_600_000);
      during = [await runs(second), await runs(elsewhere)];
    });
    expect(during).toEqual([false, true]);
  });

  test("what is left for other nodes is bounded in number, size and time", async () => {
    const store = await open({ url: await newDatabase() });
    const terms = { kind: "result", lifeMs: 60_000, maxCount: 2, maxBytes: 1_000 };
    const left = store.handovers(terms);
    const all = () => Promise.all(["a", "b", "c", "d"].map(async (secret) => (await left.get(secret))?.length));
    await left.put("a", "x".repeat(600));
    await left.put("b", "x".repeat(600));
    expect(await all()).toEqual([undefined, 600, undefined, undefined]);
    for (const secret of ["c", "d"]) await left.put(secret, "x");
    expect(await all()).toEqual([undefined, undefined, 1, 1]);
    await store.handovers({ ...terms, lifeMs: 0 }).renew("c");
    expect(await all()).toEqual([undefined, undefined, undefined, 1]);
  });
});
