import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import Libsql from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/store/store.js";
import { fromRoot, sandbox } from "../support/sandbox.js";

test("four processes that are killed while they sync and write leave a whole store, with all that was acknowledged", async () => {
  const { dataDir } = sandbox();
  const acknowledged = [];
  const sources = ["shared"];

  async function writeUntilKilled(name, lifeMs) {
    const child = spawn(process.execPath, [fromRoot("test/store/writer.mjs"), dataDir, name], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const closed = once(child, "close");
    const lines = createInterface({ input: child.stdout }).on("line", (line) => acknowledged.push(line));
    await Promise.race([once(lines, "line"), closed]);
    await delay(lifeMs);
    child.kill("SIGKILL");
    expect((await closed)[1]).toBe("SIGKILL");
    sources.push(name);
  }
  await Promise.all(
    [0, 1, 2, 3].map(async (slot) => {
      for (const life of [0, 1, 2]) await writeUntilKilled(`w${slot}-${life}`, 45 + 37 * slot + 61 * life);
    }),
  );

  const db = new Libsql(join(dataDir, "toolcaddy.db"));
  onTestFinished(() => void db.close());
  const column = (text, ...values) => db.prepare(text).raw().all(values).flat();
  expect(column("pragma integrity_check")).toEqual(["ok"]);
  expect(acknowledged.length).toBeGreaterThanOrEqual(12);
  expect(column("select id from events where kind = 'call'")).toEqual(expect.arrayContaining(acknowledged));

  const store = await openStore(dataDir, "default");
  onTestFinished(() => store.close());
  const roundOf = (mark) => Number(mark.split(" ")[1]);
  for (const source of sources) {
    const { tools, instructions } = await store.listings.load({ source, endpoint: source });
    expect(tools.map(({ definition }) => definition.description)).toEqual(Array(250).fill(instructions));
    expect(new Set(column("select fingerprint from tools where source = ?", source))).toEqual(
      new Set(tools.map(({ fingerprint }) => fingerprint)),
    );
    const last = acknowledged.findLast((mark) => mark.startsWith(`${source} `));
    if (last) expect(roundOf(instructions)).toBeGreaterThanOrEqual(roundOf(last));
  }
}, 90_000);
