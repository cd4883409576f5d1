import { expect, onTestFinished, test, vi } from "vitest";
import { createRecorder } from "../../src/store/recorder.js";
import { openStore } from "../../src/store/store.js";
import { run, runJson } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { callOn, ON_POSTGRES, owner, sandbox, tool } from "../support/sandbox.js";

const DAY = 86_400_000;
const NOW = Date.now();
const ada = { principal: "ada", tenant: "acme", surface: "http", admin: false, profile: "support" };
const event = (id, rest = {}) => ({ id, at: NOW - 1000, kind: "call", outcome: "ok", caller: ada, ...rest });
const idsOf = ({ events }) => events.map(({ id }) => id);

async function seed(box, events, workspace = "w") {
  const store = await openStore(box.dataDir, workspace, 30);
  await store.events.append(events);
  await store.close();
}

test.skipIf(ON_POSTGRES)(
  "each filter narrows the log, which holds no find and no other workspace, and is for admins",
  async () => {
    const box = sandbox();
    await seed(box, [event("theirs")], "other");
    await seed(box, [
      event("a", { at: NOW - 3 * DAY, source: "crm", toolId: "crm__get" }),
      event("b", { kind: "refusal", outcome: "tool_denied", caller: owner }),
      event("c", { kind: "access", caller: undefined, outcome: "unauthenticated" }),
      event("d", { kind: "find" }),
    ]);
    const { gateway, url } = await serve(box, { workspace: "w" });
    const get = (query) => send(`${url}/api/v1/audit?${query}`);
    const expected = {
      "": "c b a",
      "since=1d": "c b",
      [`until=${new Date(NOW - 1000).toISOString()}`]: "a",
      "kind=call&kind=access": "c a",
      "principal=local": "b",
      "tenant=acme": "a",
      "server=crm&tool=crm__get": "a",
      "outcome=tool_denied": "b",
      "tenant=acme&outcome=tool_denied": "",
    };
    for (const [query, ids] of Object.entries(expected)) expect(idsOf((await get(query)).json).join(" ")).toBe(ids);
    expect((await get("tenant=acme")).json).toMatchObject({ events: [{ profile: "support" }], next_cursor: null });
    for (const query of ["since=yesterday", "since=2026-02-30", "cursor=x", "kind=find", "limit=0", "user=ada"]) {
      expect((await get(query)).json.code, query).toBe("request_invalid");
    }
    const download = await send(`${url}/api/v1/audit/export?format=csv&tenant=acme`);
    expect(download.headers["content-type"]).toContain("text/csv");
    expect(download.raw).toMatch(/^id,at,kind.*\r\na,.*crm__get.*\r\n$/);
    expect((await send(`${url}/api/v1/audit/export?format=csv&tenant=nobody`)).raw).toMatch(/^id,.*detail\r\n$/);
    expect((await send(`${url}/api/v1/audit/export?since=then`)).status).toBe(400);
    await expect(gateway.auditLog.list(ada)).rejects.toMatchObject({ code: "forbidden" });
    expect(() => gateway.auditLog.export(ada, {}, "csv")).toThrow("Only an admin");
  },
);

test.skipIf(ON_POSTGRES)("pages and exports skip and repeat nothing, with equal times and new arrivals", async () => {
  const box = sandbox();
  const ids = Array.from({ length: 2_100 }, (_, at) => `e${String(at).padStart(4, "0")}`);
  await seed(
    box,
    ids.map((id, at) => event(id, { at: NOW - 9000 + Math.floor(at / 300) })),
  );
  const gateway = await box.open({ workspace: "w" });
  const pieces = [];
  for await (const piece of gateway.auditLog.export(owner, {}, "jsonl")) pieces.push(piece);
  expect(pieces).toHaveLength(3);
  const lines = pieces.join("").trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).id)).toEqual(ids);

  const seen = [];
  let cursor;
  do {
    const page = await gateway.auditLog.list(owner, { limit: 700, cursor });
    seen.push(...idsOf(page));
    cursor = page.nextCursor;
    await expect(callOn(gateway, "no__tool")).rejects.toThrow();
  } while (cursor);
  expect(seen).toEqual(ids.toReversed());
});

test.skipIf(ON_POSTGRES)("the command lists, and exports cells that no spreadsheet or terminal will obey", async () => {
  const box = sandbox();
  const caller = { ...ada, principal: "=1+1", tenant: "a;=2\u001b[2J" };
  await seed(box, [event("a", { caller, detail: { message: 'one\n"two"' } }), event("b")]);
  box.writeConfig({ workspace: "w" });
  const [csv, page, table] = await Promise.all([
    run(box, ["log", "--export", "csv", "--principal", "=1+1"]),
    runJson(box, ["log", "--limit", "1", "--kind", "call,refusal"]),
    run(box, ["log", "--since", "1h"]),
  ]);
  expect(csv.stdout.split("\r\n").slice(1)).toEqual([
    `a,${new Date(NOW - 1000).toISOString()},call,ok,'=1+1,"a;=2\\u001b[2J",support,http,,,,,"{""message"":""one\\n\\""two\\""""}"`,
    "",
  ]);
  expect(page.json).toMatchObject({ events: [{ id: "b" }], next_cursor: expect.any(String) });
  expect(table.stdout).toMatch(/call +ada \(acme\) +ok/);
  expect(table.stdout).not.toContain("\u001b");
});

test.skipIf(ON_POSTGRES)(
  "retention prunes its own workspace's events, and leaves tools at their versions",
  async () => {
    const box = sandbox();
    const fixture = box.fixture("up", { tools: [tool("get")] });
    const config = { workspace: "w", mcpServers: { up: fixture.entry }, audit: { retention_days: 7 } };
    const first = await box.open(config, { oneShot: true });
    await first.sync();
    fixture.rewrite({ tools: [tool("get", { description: "Gets a thing." })] });
    await first.sync();
    const [{ fingerprint }] = first.catalog.inventory();
    expect((await first.auditLog.list(owner)).events.map(({ outcome }) => outcome)).toContain("changed");
    await seed(box, [event("recent", { at: NOW + 5 * DAY })]);
    await seed(box, [event("theirs", { at: NOW - 200 * DAY })], "other");
    vi.useFakeTimers({ toFake: ["Date"], now: NOW + 8 * DAY });
    onTestFinished(() => vi.useRealTimers());
    await first.close();

    const second = await box.open(config, { oneShot: true });
    expect(idsOf(await second.auditLog.list(owner))).toEqual(["recent"]);
    expect(second.catalog.inventory()).toMatchObject([{ fingerprint, status: "active" }]);
    fixture.rewrite({ tools: [tool("get", { description: "Gets one thing." })] });
    await second.sync();
    expect((await second.auditLog.list(owner, { kind: ["change"] })).events).toMatchObject([
      { detail: { version: 3 } },
    ]);
    const other = await box.open({ workspace: "other", audit: { retention_days: 365 } });
    await other.close();
    expect(idsOf(await (await box.open()).auditLog.list(owner))).toEqual(["theirs"]);
  },
);

test("events that are dropped while the store refuses writes are counted in a gap", async () => {
  let written;
  let refusing = true;
  const append = async (events) => {
    if (refusing) throw new Error("The disk is full.");
    written = events;
  };
  const recorder = createRecorder({ append }, () => {});
  for (let at = 0; at < 50_000; at++) {
    recorder.record(event(`e${at}`, { at }));
    if (at % 12_000 === 0) await recorder.flush();
  }
  refusing = false;
  await recorder.flush();
  const [gap, ...kept] = written;
  expect(kept.length).toBeLessThanOrEqual(20_000);
  const count = 50_000 - kept.length;
  expect(gap).toMatchObject({ kind: "gap", detail: { count, to: new Date(count - 1).toISOString() } });
  expect(kept[0].id).toBe(`e${count}`);
});
