import { execFile } from "node:child_process";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { LATEST_VERSION } from "../../src/store/migrate.js";
import { openConnection } from "../../src/store/open.js";
import { openStore } from "../../src/store/store.js";
import { fromRoot } from "../support/sandbox.js";
import { DATABASES, removePlace } from "./contract-rig.js";

/** It loads all that it needs, and then waits for a line, so that the processes really race. */
const RACER = `
  import { once } from "node:events";
  import { openConnection } from ${JSON.stringify(pathToFileURL(fromRoot("dist/store/open.js")).href)};
  await import("pg");
  console.log("ready");
  await once(process.stdin, "data");
  const { tables } = await openConnection(JSON.parse(process.argv[1]));
  await tables.insertInto("token_counts").values({ fingerprint: String(process.pid), tokens: 1 }).execute();
  await tables.destroy();`;

describe.each(DATABASES)("migrations on $name", ({ missing, newPlace }) => {
  async function place() {
    const made = await newPlace();
    onTestFinished(() => void removePlace(made));
    return made;
  }

  async function tablesAt(where) {
    const { tables } = await openConnection(where);
    onTestFinished(() => tables.destroy());
    return tables;
  }

  test.skipIf(missing)("processes that start together run each migration once", async () => {
    const where = await place();
    const args = ["--input-type=module", "-e", RACER, JSON.stringify(where)];
    const racers = [1, 2, 3].map(() => promisify(execFile)(process.execPath, args, { cwd: fromRoot("") }));
    await Promise.all(racers.map(({ child }) => new Promise((ready) => child.stdout.once("data", ready))));
    for (const { child } of racers) child.stdin.end("go\n");
    await Promise.all(racers);
    const tables = await tablesAt(where);
    expect(await tables.selectFrom("migrations").selectAll().execute()).toHaveLength(LATEST_VERSION);
    expect(await tables.selectFrom("token_counts").selectAll().execute()).toHaveLength(3);
  });

  test.skipIf(missing)("a store from a later release is refused, untouched", async () => {
    const where = await place();
    const tables = await tablesAt(where);
    await tables.insertInto("migrations").values({ version: 999, applied_at: 0 }).execute();
    await tables.schema.dropTable("claims").execute();
    const state = () =>
      Promise.all([
        tables
          .selectFrom("claims")
          .selectAll()
          .execute()
          .then(
            () => "made again",
            () => "absent",
          ),
        tables.selectFrom("migrations").selectAll().execute(),
      ]);
    const before = await state();
    await expect(openStore(where, "default")).rejects.toMatchObject({ code: "store_too_new" });
    expect(await state()).toEqual(before);
  });
});
