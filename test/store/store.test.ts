import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import Libsql from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/store/store.js";
import { callOn, fromRoot, owner, sandbox, tool } from "../support/sandbox.js";

async function open(dataDir) {
  const store = await openStore(dataDir, "default");
  onTestFinished(() => store.close());
  return store;
}

function query(dataDir, text) {
  const db = new Libsql(join(dataDir, "toolcaddy.db"));
  onTestFinished(() => void db.close());
  return db.prepare(text).all();
}

test("a store from a later release is refused, untouched", async () => {
  const { dataDir } = sandbox();
  mkdirSync(dataDir);
  const file = join(dataDir, "toolcaddy.db");
  const later = new Libsql(file);
  later.exec(
    "create table migrations (version integer primary key, applied_at bigint); insert into migrations values (999, 0)",
  );
  later.close();
  const before = readFileSync(file);
  await expect(openStore(dataDir, "default")).rejects.toMatchObject({ code: "store_too_new" });
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a file that is not a store is named, and left as it was", async () => {
  const { dataDir } = sandbox();
  mkdirSync(dataDir);
  const file = join(dataDir, "toolcaddy.db");
  writeFileSync(file, "my notes ".repeat(100));
  await expect(openStore(dataDir, "default")).rejects.toMatchObject({
    code: "store_unavailable",
    message: expect.stringContaining(file),
  });
  expect(readFileSync(file, "utf8")).toBe("my notes ".repeat(100));
});

test("processes that create one store together, and write to it, lose nothing", async () => {
  const { dataDir } = sandbox();
  const program = `
    import { openStore } from ${JSON.stringify(pathToFileURL(fromRoot("dist/store/store.js")).href)};
    const store = await openStore(process.argv[1], "default");
    for (let n = 0; n < 100; n++) await store.tokenCounts.put(new Map([[process.pid + ":" + n, n]]));`;
  const run = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", program, dataDir]);
  await Promise.all([run(), run(), run(), run()]);
  expect(query(dataDir, "select count(*) as n from token_counts")).toEqual([{ n: 400 }]);
});

test("vectors come back exactly, under their own model only", async () => {
  const { vectors } = await open(sandbox().dataDir);
  const vector = Float32Array.of(9, 0.1, -2.5, 9).subarray(1, 3);
  await vectors.put("one", new Map([["text", vector]]));
  expect(await vectors.get("one", ["text", "other"])).toEqual(new Map([["text", Float32Array.of(0.1, -2.5)]]));
  expect((await vectors.get("two", ["text"])).size).toBe(0);
});

test("a claim keeps others out until its work ends", async () => {
  const { dataDir } = sandbox();
  const [first, second] = [await open(dataDir), await open(dataDir)];
  const secondRuns = () => second.claims.runExclusively("job", async () => {});
  const during = [];
  await first.claims.runExclusively("job", async () => void during.push(await secondRuns()));
  expect([...during, await secondRuns()]).toEqual([false, true]);
});

test("changes, finds, calls and refusals are recorded, and each definition is kept as a version", async () => {
  const box = sandbox();
  const up = box.fixture("up", { tools: [tool("work")], quiet: true });
  const gateway = await box.open({ mcpServers: { up: up.entry } });
  await gateway.catalog.waitForListings();
  await gateway.find(owner, { query: "work", limit: 1 });
  await callOn(gateway, "up__work", { password: "hunter2" });
  await callOn(gateway, "nothing").catch(() => {});
  up.rewrite({ tools: [tool("work", { description: "Now described." })] });
  await gateway.sync();
  await gateway.close();

  const events = query(box.dataDir, "select * from events order by id");
  expect(events.map(({ kind, outcome, principal }) => [kind, outcome, principal])).toEqual([
    ["change", "added", null],
    ["find", "ok", "local"],
    ["call", "ok", "local"],
    ["refusal", "tool_unknown", "local"],
    ["change", "changed", null],
  ]);
  expect(JSON.stringify(events)).not.toContain("hunter2");
  expect(query(box.dataDir, "select version from tool_versions order by version")).toEqual([
    { version: 1 },
    { version: 2 },
  ]);
});

test("calls go on while another process holds the write lock, and their events are written afterwards", async () => {
  const box = sandbox();
  const gateway = await box.open({ mcpServers: { up: box.fixture("up", { tools: [tool("work")] }).entry } });
  await callOn(gateway, "up__work");
  const other = new Libsql(join(box.dataDir, "toolcaddy.db"));
  other.exec("pragma busy_timeout = 5000; begin immediate");
  // Were the event's write to block, this call could not end, as the lock is held until it does.
  await callOn(gateway, "up__work", { sleepMs: 600 });
  expect((await gateway.health.status()).storeProblem).toBeUndefined();
  other.exec("commit");
  other.close();
  await gateway.close();
  expect(query(box.dataDir, "select count(*) as n from events where kind = 'call'")).toEqual([{ n: 2 }]);
});
