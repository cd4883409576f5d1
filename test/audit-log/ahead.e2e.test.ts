import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { ownerCaller } from "../../src/domain/caller.js";
import { createRecorder } from "../../src/store/recorder.js";
import { failureOf, SOON } from "../supervision/rig.js";
import { connectClient } from "../support/clients.js";
import { run } from "../support/commands.js";
import { newDatabase, SHARED_POSTGRES } from "../support/postgres.js";
import { CLI, ON_POSTGRES, owner, sandbox, tool } from "../support/sandbox.js";
import { proxyTo } from "../support/tcp-proxy.js";

const TOOLS = ["get_note", "create_note", "delete_note"].map((name) => tool(name));
const entriesOf = async (gateway, kind = "call") =>
  (await gateway.auditLog.list(owner, { kind: [kind], limit: 1000 })).events;
const totalsOf = async (gateway) => {
  const { totals, outcomes } = await gateway.analytics.usage(owner);
  return { calls: totals.calls, errors: totals.errors, outcomes: outcomes.calls };
};

/** A file lock that is never released stands for a suspended process. */
function lockStore(box) {
  const db = new Libsql(join(box.dataDir, "toolcaddy.db"));
  onTestFinished(() => void db.close());
  db.exec("pragma busy_timeout = 5000; begin immediate");
  return () => db.exec("rollback");
}

const STORES = [
  { name: "SQLite", missing: ON_POSTGRES, create: async (box) => ({ config: {}, cut: () => lockStore(box) }) },
  {
    name: "PostgreSQL",
    missing: !SHARED_POSTGRES,
    async create() {
      const proxy = await proxyTo(await newDatabase());
      const cut = () => {
        proxy.refuse();
        return proxy.restore;
      };
      return { config: { database_url: proxy.url, workspace: "team" }, cut };
    },
  },
];

describe.each(STORES)("on $name", ({ missing, create }) => {
  const it = test.skipIf(missing);

  async function rig(rest = {}) {
    const box = sandbox();
    const { config, cut } = await create(box);
    const up = box.fixture("up", { tools: TOOLS });
    const gateway = await box.open({
      mcpServers: { up: up.entry },
      policy: { destructive: "confirm" },
      ...config,
      ...rest,
    });
    await gateway.sync();
    const sent = (count) => expect.poll(() => up.received("tools/call").length, SOON).toBe(count);
    return { box, up, gateway, cut, sent };
  }

  async function kill({ transport, client }, up) {
    const closed = new Promise((resolve) => (client.onclose = resolve));
    process.kill(transport.pid, "SIGKILL");
    await closed;
    return up.received("tools/call").length;
  }

  it("a gateway that is killed has logged every write that its server received", async () => {
    const { box, up, gateway } = await rig();
    const window = await connectClient(box, { command: { args: [CLI, "serve", "--no-daemon"] } });
    const write = (args) => window.call("call_tool", { name: "up__create_note", arguments: args });
    let answered = 0;
    void write({ sleepMs: 60_000 }).catch(() => {});
    const writers = Array.from({ length: 4 }, async () => {
      while (answered < 200 && !(await write({})).isError) answered++;
    });
    await Promise.race(writers);
    const settled = Promise.allSettled(writers);
    const received = await kill(window, up);
    await settled;

    const entries = await entriesOf(gateway);
    const unfinished = entries.filter(({ outcome }) => outcome === "unfinished");
    expect(received).toBeGreaterThan(200);
    expect(entries.length).toBeGreaterThanOrEqual(received);
    expect(entries.length).toBeLessThanOrEqual(answered + 5);
    expect(entries.at(-1)).toMatchObject({
      outcome: "unfinished",
      tool_id: "up__create_note",
      surface: "stdio",
      duration_ms: null,
    });
    expect(await totalsOf(gateway)).toMatchObject({
      calls: entries.length,
      errors: 0,
      outcomes: { unfinished: unfinished.length },
    });
    expect((await run(box, ["activity", unfinished[0].id])).stdout).toContain("It may have run");
    expect((await run(box, ["stats"])).stdout).toMatch(new RegExp(`Unfinished +${unfinished.length}:`));
  });

  it("each call of a list is one entry, unfinished only while it runs, and is counted once", async () => {
    const { box, gateway, sent } = await rig();
    const other = await box.open();
    const metrics = await gateway.health.startMetrics();
    const stop = new AbortController();
    const calls = [{}, { sleepMs: 60_000 }, {}].map((args) => ({ name: "up__create_note", arguments: args }));
    const list = gateway.calls.callInOrder(owner, calls, { signal: stop.signal });
    await sent(2);
    const [running] = await entriesOf(other);
    expect(running.outcome).toBe("unfinished");
    await expect.poll(() => totalsOf(other)).toEqual({ calls: 2, errors: 0, outcomes: { ok: 1, unfinished: 1 } });

    stop.abort();
    expect((await list)[1].callId).toBe(running.id);
    expect(await entriesOf(gateway)).toMatchObject([
      { id: running.id, at: running.at, outcome: "cancelled" },
      { outcome: "ok" },
    ]);
    expect(await totalsOf(other)).toEqual({ calls: 2, errors: 0, outcomes: { ok: 1, cancelled: 1 } });
    expect((await metrics.read(owner)).match(/^toolcaddy_calls_total.*/gm)).toEqual(
      ["ok", "cancelled"].map(
        (outcome) => `toolcaddy_calls_total{server="up",tool="up__create_note",outcome="${outcome}"} 1`,
      ),
    );
  });

  it("a call that needed approval keeps its redacted arguments from the start, and another write keeps none", async () => {
    const { box, gateway, sent } = await rig();
    const remote = ownerCaller("http");
    const request = { name: "up__delete_note", arguments: { note: "Lisbon", password: "hunter2", sleepMs: 60_000 } };
    const kept = { ...request.arguments, password: "[redacted]" };
    expect((await failureOf(gateway.call(remote, request))).code).toBe("approval_required");
    expect(await entriesOf(gateway, "refusal")).toMatchObject([{ detail: { arguments: kept } }]);

    const stop = new AbortController();
    const slow = failureOf(gateway.call(owner, { ...request, ask: async () => "once", signal: stop.signal }));
    await sent(1);
    expect(await entriesOf(await box.open())).toMatchObject([{ outcome: "unfinished", detail: { arguments: kept } }]);
    stop.abort();
    await slow;

    await gateway.call(owner, { ...request, arguments: { note: "Oporto" }, ask: async () => "once" });
    await gateway.call(owner, { name: "up__create_note", arguments: { note: "Faro" } });
    const [created, deleted] = await entriesOf(gateway);
    expect([created.detail.arguments, deleted.detail.arguments]).toEqual([undefined, { note: "Oporto" }]);
  });

  it("while the store can't be written calls go on, and they and their gap are recorded afterwards", async () => {
    const { gateway, cut } = await rig();
    const write = () => gateway.call(owner, { name: "up__create_note", arguments: {} });
    await write();
    await entriesOf(gateway);
    const restore = cut();
    for (const _ of [1, 2, 3]) await write();
    restore();
    await expect
      .poll(() => entriesOf(gateway, "gap").catch(() => []), SOON)
      .toMatchObject([{ outcome: "late", detail: { count: 3 } }]);
    expect((await entriesOf(gateway)).map(({ outcome }) => outcome)).toEqual(["ok", "ok", "ok", "ok"]);
    expect(await totalsOf(gateway)).toEqual({ calls: 4, errors: 0, outcomes: { ok: 4 } });
  });

  it("a gateway that ends or is killed before the store is back leaves its writes for the next one", async () => {
    const { box, up, gateway, cut, sent } = await rig();
    const window = await connectClient(box, { command: { args: [CLI, "serve", "--no-daemon"] } });
    const request = { name: "up__create_note", arguments: {} };
    await window.call("call_read_tool", { name: "up__get_note", arguments: {} });
    await gateway.call(owner, request);
    await expect.poll(async () => (await entriesOf(gateway)).length, SOON).toBe(2);
    const restore = cut();
    await gateway.call({ ...owner, token: "a-callers-credential" }, request);
    await window.call("call_tool", request);
    void window.call("call_tool", { ...request, arguments: { sleepMs: 60_000 } }).catch(() => {});
    await sent(5);
    await kill(window, up);
    await gateway.close();
    const folder = join(box.dataDir, "unwritten");
    for (const name of readdirSync(folder))
      expect(readFileSync(join(folder, name), "utf8")).not.toContain("credential");
    restore();

    const next = await box.open();
    expect((await entriesOf(next)).map(({ outcome }) => outcome)).toEqual(["unfinished", "ok", "ok", "ok", "ok"]);
    expect(await entriesOf(next, "gap")).toMatchObject([{ outcome: "late", detail: { count: 1 } }]);
    expect(await totalsOf(next)).toEqual({ calls: 5, errors: 0, outcomes: { ok: 4, unfinished: 1 } });
    expect(readdirSync(folder)).toEqual([]);
  });
});

test("calls that start together share one transaction", async () => {
  const batches = [];
  const recorder = createRecorder({ append: async (events) => void batches.push(events.length) }, () => {});
  await Promise.all(Array.from({ length: 50 }, (_, at) => recorder.recordAhead({ id: `e${at}`, at })));
  expect(batches).toEqual([50]);
});
