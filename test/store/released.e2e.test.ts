/**
 * The files in released/ were written by the build of commit f425e31, from the config in facts.json, kept at
 * /tmp/toolcaddy-0.1.0/config.json. On each database its gateway logged in to `crm`, synced, registered and edited
 * `sales__find_lead`, registered the server `keyed` with a header, made the token `ci`, held `up__get_mail`, found
 * "read my note", called `up__get_note`, was refused `up__delete_note` for want of approval, and closed. The SQLite
 * files are as it left them, with the data still in the log, and the other is the output of `pg_dump --inserts`.
 */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { Encrypter } from "../../src/access/credentials/encrypter.js";
import { copyIntoMemory } from "../../src/store/sqlite/memory-copy.js";
import { openStore } from "../../src/store/store.js";
import { newDatabase, queryAt, SHARED_POSTGRES } from "../support/postgres.js";
import { callOn, fromRoot, owner, sandbox } from "../support/sandbox.js";
import { unsealedEntry } from "./contract-rig.js";

const released = (name) => readFileSync(fromRoot(`test/store/released/${name}`));
const { config, madeAt, secrets } = JSON.parse(released("facts.json"));

function unpackSqlite({ dataDir }) {
  mkdirSync(dataDir);
  for (const name of ["toolcaddy.db", "toolcaddy.db-wal"])
    writeFileSync(join(dataDir, name), gunzipSync(released(`${name}.gz`)));
}

async function unpackPostgres() {
  const url = await newDatabase();
  await queryAt(url, gunzipSync(released("postgres.sql.gz")).toString());
  return url;
}

test.for(["sqlite", "postgres"])(
  "the first release's %s store opens whole, for a config that has moved",
  async (kind, { skip }) => {
    if (kind === "postgres" && !SHARED_POSTGRES) skip();
    vi.stubEnv("TOOLCADDY_ENCRYPTION_KEY", "the key of the released store's fixture");
    vi.useFakeTimers({ toFake: ["Date"], now: madeAt, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const box = sandbox();
    const url = kind === "postgres" ? await unpackPostgres() : unpackSqlite(box);
    writeFileSync(box.configFile, JSON.stringify({ ...config, database_url: url }));
    const gateway = await box.open(undefined, { oneShot: true });

    expect((await gateway.auditLog.list(owner)).events.map(({ outcome }) => outcome).sort()).toEqual([
      ...Array(8).fill("added"),
      "approval_required",
      "changed",
      "held",
      "login",
      "ok",
      "server_registered",
      "token_created",
    ]);
    expect(JSON.stringify(await gateway.identity.authenticate(secrets[kind]))).toContain("token:ci:");
    expect((await gateway.quarantine.list(owner)).tools).toMatchObject([
      { tool: { id: "up__get_mail" }, causes: ["operator"] },
    ]);
    expect(await gateway.registry.versions(owner, "sales__find_lead")).toHaveLength(2);
    expect(gateway.catalog.view(owner).get("sales__find_lead").description).toBe("Look up a prospect");
    expect(JSON.stringify(await unsealedEntry(gateway.config, box.dataDir, "keyed"))).toContain("hunter2");
    expect(await gateway.learning.list(owner)).toMatchObject([
      { toolId: "up__get_note", lessons: [{ wording: "read my note" }] },
    ]);
    expect((await gateway.approvals.pending(owner)).approvals).toMatchObject([
      { toolId: "up__delete_note", arguments: { id: 7 } },
    ]);
    expect((await gateway.analytics.usage(owner)).totals).toMatchObject({ calls: 1, refusals: 1, searches: 1 });
    await expect(callOn(gateway, "up__get_mail")).rejects.toMatchObject({ code: "tool_quarantined" });

    const store = await openStore(url ? { url } : box.dataDir, gateway.config.workspace);
    onTestFinished(() => store.close());
    const login = (await store.sampleSealed()).find(({ server }) => server === "crm");
    const opened = JSON.parse(await new Encrypter(box.dataDir).open(login.sealed, login.binding, "It"));
    expect(opened).toMatchObject({ resource: config.mcpServers.crm.url, tokens: { refresh: expect.any(String) } });
  },
);

test("its holds and tokens are read also where the store can't be written, and so can't be migrated", async () => {
  const box = sandbox();
  unpackSqlite(box);
  writeFileSync(join(box.dataDir, "toolcaddy.db-shm"), "");
  const tables = await copyIntoMemory(join(box.dataDir, "toolcaddy.db"));
  expect(await tables.selectFrom("holds").select("tool_id").execute()).toEqual([{ tool_id: "up__get_mail" }]);
  expect(await tables.selectFrom("api_tokens").select("name").execute()).toEqual([{ name: "ci" }]);
});
