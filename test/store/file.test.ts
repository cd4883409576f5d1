import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test } from "vitest";
import { backUp, restore } from "../../src/store/copy/backup.js";
import { connect } from "../../src/store/sqlite/connect.js";
import { openStore } from "../../src/store/store.js";
import { run, runJson } from "../support/commands.js";
import { callOn, ON_POSTGRES, owner, sandbox, tool } from "../support/sandbox.js";

const PAGE = 4096;

async function rig() {
  const box = sandbox();
  const gateway = await box.open({ mcpServers: { up: box.fixture("up", { tools: [tool("get_note")] }).entry } });
  await gateway.catalog.waitForListings();
  await gateway.identity.create(owner, { name: "first" });
  return { box, gateway, store: join(box.dataDir, "toolcaddy.db"), backup: join(box.home, "backup.db") };
}

async function tokensIn(box, dataDir = box.dataDir) {
  const gateway = await box.open(undefined, { dataDir, oneShot: true });
  return gateway.identity
    .list(owner)
    .then((tokens) => tokens.map(({ name }) => name))
    .finally(() => gateway.close());
}

describe.skipIf(ON_POSTGRES)("the SQLite file", () => {
  test("holds everything after a close, also while another gateway has it open", async () => {
    const { box, gateway, store } = await rig();
    const other = await box.open(undefined, { oneShot: true });
    await gateway.close();
    copyFileSync(store, join(box.files, "toolcaddy.db"));
    expect(await tokensIn(box, box.files)).toEqual(["first"]);
    await other.close();
    expect(readdirSync(box.dataDir).filter((name) => name.startsWith("toolcaddy.db"))).toEqual(["toolcaddy.db"]);
  });

  test.skipIf(process.platform !== "linux")("has no descriptor left open", async () => {
    const { box, gateway } = await rig();
    const open = () =>
      readdirSync("/proc/self/fd")
        .map((fd) => `/proc/self/fd/${fd}`)
        .filter((link) => existsSync(link) && readlinkSync(link).startsWith(box.dataDir));
    expect(open()).not.toEqual([]);
    await gateway.close();
    for (let round = 0; round < 5; round++) await tokensIn(box);
    expect(open()).toEqual([]);
  });

  test("is backed up while a gateway runs, and restored once none does, whatever log is left", async () => {
    const { box, gateway, store, backup } = await rig();
    expect((await runJson(box, ["store", "backup", backup])).json).toMatchObject({ store, backup });
    if (process.platform !== "win32") expect(statSync(backup).mode & 0o777).toBe(0o600);
    await expect(backUp(store, backup)).rejects.toMatchObject({ code: "conflict" });
    await gateway.identity.create(owner, { name: "second" });
    expect((await runJson(box, ["store", "restore", backup])).json).toMatchObject({ error: { code: "conflict" } });
    const log = readFileSync(`${store}-wal`);
    await gateway.close();
    writeFileSync(`${store}-wal`, log);

    const { json } = await runJson(box, ["store", "restore", backup]);
    expect(await tokensIn(box)).toEqual(["first"]);
    await restore(store, json.replaced);
    expect(await tokensIn(box)).toEqual(["first", "second"]);
  });

  test("is not replaced by a file that is damaged, empty, foreign or newer", async () => {
    const { box, gateway, store, backup } = await rig();
    await gateway.close();
    await backUp(store, backup);
    const [whole, before] = [readFileSync(backup), readFileSync(store)];
    const db = connect(backup);
    await sql`insert into migrations values (999, 0)`.execute(db);
    await db.destroy();
    await expect(restore(store, backup)).rejects.toMatchObject({ code: "store_too_new" });
    for (const bytes of [
      whole.subarray(0, 5 * PAGE),
      Buffer.from(whole).fill(7, 6 * PAGE, 9 * PAGE),
      "",
      "notes ".repeat(99),
    ]) {
      writeFileSync(backup, bytes);
      await expect(restore(store, backup)).rejects.toMatchObject({ code: "request_invalid" });
    }
    await expect(restore(store, join(box.home, "none"))).rejects.toMatchObject({ code: "not_found" });
    expect(readFileSync(store).equals(before)).toBe(true);
  });

  test("names itself and the next step whichever page is damaged, and can be restored", async () => {
    const { box, gateway, store, backup } = await rig();
    await gateway.close();
    await backUp(store, backup);
    const whole = readFileSync(store);
    const messages = [];
    for (let start = 0; start < whole.length; start += PAGE) {
      const dataDir = join(box.home, `page-${start}`);
      mkdirSync(dataDir);
      writeFileSync(join(dataDir, "toolcaddy.db"), Buffer.from(whole).fill(7, start, start + PAGE));
      const outcome = await tokensIn(box, dataDir).catch((error) => error);
      if (Array.isArray(outcome)) expect(outcome).toEqual(["first"]);
      else
        messages.push(
          `${outcome.code} ${outcome.message.includes(dataDir)} ${outcome.hint?.includes("store restore")}`,
        );
    }
    expect(new Set(messages)).toEqual(new Set(["store_unavailable true true"]));
    writeFileSync(store, Buffer.from(whole).fill(7, 0, PAGE));
    await restore(store, backup);
    expect(await tokensIn(box)).toEqual(["first"]);
  });

  test("is waited for only once when its write lock is never let go", async () => {
    const { box, gateway, store } = await rig();
    await gateway.close();
    const holder = connect(store);
    onTestFinished(() => holder.destroy());
    await sql`begin immediate`.execute(holder);
    const blocked = await box.open();
    expect((await callOn(blocked, "up__get_note")).isError).toBeFalsy();
    await expect(blocked.identity.create(owner, { name: "second" })).rejects.toMatchObject({
      code: "store_unavailable",
    });
    await blocked.close();

    // With a wait for each, these would outlast the test.
    const other = await openStore(box.dataDir, "other");
    const writes = await Promise.allSettled(Array.from({ length: 100 }, () => other.instances.requestRestart("up")));
    expect(new Set(writes.map(({ reason }) => reason?.code))).toEqual(new Set(["store_unavailable"]));
    expect((await other.tokenCounts.get(["text"])).size).toBe(0);
    await sql`insert into token_counts values ('text', 1)`.execute(holder);
    await sql`commit`.execute(holder);
    expect((await other.tokenCounts.get(["text"])).size).toBe(1);
    await other.instances.requestRestart("up");
    await other.close();
  });
});

test("backup and restore point to PostgreSQL's own tools", async () => {
  const box = sandbox();
  box.writeConfig({ database_url: "postgres://user@127.0.0.1/never-opened" });
  const { status, stderr } = await run(box, ["store", "backup", join(box.home, "backup.db")]);
  expect([status === 0, stderr]).toEqual([false, expect.stringContaining("pg_dump")]);
});
