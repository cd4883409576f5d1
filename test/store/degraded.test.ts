import { expect, onTestFinished, test, vi } from "vitest";
import { silentLog } from "../../src/lib/log.js";
import { StoreHealth, unreachable } from "../../src/store/health.js";
import { openStore } from "../../src/store/store.js";
import { sandbox } from "../support/sandbox.js";

function heard() {
  const warnings = [];
  return { warnings, log: { ...silentLog, warn: (line) => warnings.push(line) } };
}

test("best-effort methods outlast a failing store and warn once, and essential ones are refused", async () => {
  const { warnings, log } = heard();
  const store = await openStore(sandbox().dataDir, "default", 0, log);
  onTestFinished(() => store.close());
  for (const table of ["token_counts", "vectors", "events", "api_tokens"]) {
    await store.tables.read.schema.dropTable(table).execute();
  }

  await store.tokenCounts.put(new Map([["a", 1]]));
  await store.vectors.put("model", new Map([["a", Float32Array.of(1)]]));
  await store.apiTokens.markUsed("hash", 1);
  expect(await store.tokenCounts.get(["a"])).toEqual(new Map());
  expect(await store.vectors.get("model", ["a"])).toEqual(new Map());
  expect(await store.events.mostUsed("default", 0)).toEqual([]);
  await expect(store.apiTokens.remove("name")).rejects.toMatchObject({ code: "store_unavailable" });
  expect(warnings).toHaveLength(1);
  expect(store.health.problem).toBeDefined();
});

test("a prompt query is given up when the database turns slow, and not begun until it answers", async () => {
  const health = new StoreHealth(silentLog);
  const waiting = health.promptly(() => new Promise(() => {}));
  health.noteSlow("it is slow to answer");
  await expect(waiting).rejects.toMatchObject({ code: "store_unavailable" });

  const query = vi.fn(async () => "rows");
  await expect(health.promptly(query)).rejects.toMatchObject({ code: "store_unavailable" });
  expect(query).not.toHaveBeenCalled();
  health.noteAnswer();
  expect(await health.promptly(query)).toBe("rows");
});

test("a write that an outage refused is made once more when the database is back", async () => {
  const health = new StoreHealth(silentLog);
  const write = vi.fn(async () => {}).mockRejectedValueOnce(unreachable("refused"));
  await health.eventually(write);
  expect(write).toHaveBeenCalledTimes(1);
  health.noteAnswer();
  health.noteAnswer();
  expect(write).toHaveBeenCalledTimes(2);
});
