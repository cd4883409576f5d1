import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { copyStore } from "../../src/features/workspace/copy-store.js";
import { COPY_MODES } from "../../src/store/copy/snapshot.js";
import { openSqlite } from "../../src/store/sqlite/connect.js";
import { member } from "../approvals/rig.js";
import { ask, logIn, withIssuer } from "../credentials/rig.js";
import { LOOPBACK, service } from "../registration/rig.js";
import { unsealedEntry } from "../store/contract-rig.js";
import { run, runJson } from "../support/commands.js";
import { newDatabase, queryAt, SHARED_POSTGRES } from "../support/postgres.js";
import { callOn, idsOn, owner, sandbox, tool } from "../support/sandbox.js";

const lead = (server) => ({ server, name: "find_lead", description: `Find a lead in ${server}`, inputSchema: {} });

async function sqliteIn({ dataDir }) {
  const db = await openSqlite(join(dataDir, "toolcaddy.db"));
  onTestFinished(() => db.destroy());
  return db;
}

test("every table is either copied or left on purpose", async () => {
  const { rows } = await sql`select name from store.sqlite_master where type = 'table'`.execute(
    await sqliteIn(sandbox()),
  );
  expect(rows.map(({ name }) => name).sort()).toEqual(Object.keys(COPY_MODES).sort());
});

describe.skipIf(!SHARED_POSTGRES)("store copy", () => {
  test("a node with a new data folder and a new key carries on where SQLite left off", async () => {
    const { box, config: withCrm } = await withIssuer();
    const up = box.fixture("up", { tools: ["get_note", "delete_note", "get_mail"].map((name) => tool(name)) });
    const config = { ...LOOPBACK, embeddings: {}, mcpServers: { ...withCrm.mcpServers, up: up.entry } };
    const old = await box.open(config);
    await logIn(old, "ada");
    await old.sync();
    await old.registry.create(owner, [lead("sales")]);
    await old.registry.update(owner, "sales__find_lead", { description: "Look up a prospect" });
    await old.registration.put(owner, "keyed", { url: (await service()).url, headers: { "x-key": "hunter2" } });
    await old.identity.create(owner, { name: "ci" });
    await old.quarantine.hold(owner, "up__get_mail");
    await old.search.warm();
    await old.find(owner, { query: "read my note", limit: 5 });
    await callOn(old, "up__get_note");
    await old.call(member, { name: "up__delete_note", arguments: {} }).catch(() => {});
    const stateOf = async (gateway) => ({
      ids: idsOn(gateway).sort(),
      history: await gateway.registry.versions(owner, "sales__find_lead"),
      tokens: await gateway.identity.list(owner),
      approvals: (await gateway.approvals.pending(owner)).approvals,
      held: await gateway.quarantine.list(owner),
      lessons: (await gateway.learning.list(owner)).flatMap(({ lessons }) => lessons.map(({ wording }) => wording)),
      events: (await gateway.auditLog.list(owner)).events,
      keyed: await unsealedEntry(gateway.config, box.dataDir, "keyed"),
    });
    const before = await stateOf(old);
    expect(before).toMatchObject({ history: [{}, {}], tokens: [{}], approvals: [{}], lessons: ["read my note"] });
    expect(JSON.stringify(before.held)).toContain("up__get_mail");
    await old.close();

    const moved = { ...config, database_url: await newDatabase() };
    box.writeConfig(moved);
    const key = "a key that was made for all of the nodes";
    const env = { TOOLCADDY_ENCRYPTION_KEY: key, TMPDIR: box.files };
    const bytes = () => readFileSync(join(box.dataDir, "toolcaddy.db"));
    const source = bytes();
    const { json } = await runJson(box, ["store", "copy"], { env });
    expect(json).toMatchObject({
      from: { workspace: box.configFile },
      to: { workspace: "default" },
      tables: { tools: old.catalog.inventory().length, logins: 1, api_tokens: 1, holds: 1 },
      key_source: "TOOLCADDY_ENCRYPTION_KEY",
    });
    expect([bytes().equals(source), readdirSync(box.files)]).toEqual([true, []]);

    const warnings = [];
    const options = { oneShot: true, log: { info() {}, warn: (line) => warnings.push(line) } };
    const stranger = await sandbox().open(moved, options);
    expect(warnings).toEqual([expect.stringMatching(/"crm", "keyed".*TOOLCADDY_ENCRYPTION_KEY/)]);
    expect((await stranger.health.status()).warnings).toContain(warnings.pop());

    vi.stubEnv("TOOLCADDY_ENCRYPTION_KEY", key);
    const node = await sandbox().open(moved, options);
    expect(await stateOf(node)).toEqual(before);
    expect((await node.health.status()).search).toMatchObject({
      embedded: before.ids.length,
      total: before.ids.length,
    });
    expect([await ask(node, "crm__get_user"), warnings]).toEqual(["ada", []]);

    const again = await run(box, ["store", "copy"], { env });
    expect(again).toMatchObject({ status: 1, stderr: expect.stringContaining("is in use") });
  });

  async function planned(box, url) {
    box.writeConfig({ database_url: url });
    const config = await loadConfig(box.configFile);
    return (from = undefined) => copyStore(config, box.dataDir, from);
  }

  test("only the chosen workspace is copied, from a running gateway's store, however many its rows", async () => {
    const box = sandbox();
    const url = await newDatabase();
    await expect((await planned(box, url))()).rejects.toMatchObject({ code: "not_found" });
    const many = Array.from({ length: 300 }, (_, n) => ({ ...lead("work"), name: `find_${n}` }));
    await (await box.open({ workspace: "work" })).registry.create(owner, many);
    await (await box.open({ workspace: "home" })).registry.create(owner, [lead("home")]);
    await sql`insert into server_logs values ('work', 'work', 1, 1, 'a' || char(0) || 'b')`.execute(
      await sqliteIn(box),
    );

    const copy = await planned(box, url);
    await expect(copy()).rejects.toMatchObject({ code: "request_invalid", details: { workspaces: ["home", "work"] } });
    expect(await copy("work")).toMatchObject({
      tables: { tools: 300, definitions: 300, sources: 1 },
      otherWorkspaces: ["home"],
    });
    expect(await queryAt(url, "select line from toolcaddy.server_logs")).toEqual([{ line: "a\uFFFDb" }]);
    expect(idsOn(await box.open())).toHaveLength(300);
  });

  test("a login that can't be decrypted stops the copy, and leaves no part of it", async () => {
    const { box } = await withIssuer();
    const gateway = await box.open();
    await gateway.registry.create(owner, [lead("sales")]);
    await logIn(gateway, "ada");
    await gateway.close();
    rmSync(join(box.dataDir, "encryption-key"));
    const url = await newDatabase();
    await expect((await planned(box, url))()).rejects.toThrow(/"crm" can't be decrypted/);
    expect(await queryAt(url, "select from toolcaddy.tools union all select from toolcaddy.definitions")).toEqual([]);
  });
});
