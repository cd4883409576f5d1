import { expect, test, vi } from "vitest";
import { MAX_LESSONS, MAX_LESSONS_OF_TOOL } from "../../src/store/learning.js";
import { openStore } from "../../src/store/store.js";
import { ON_POSTGRES, owner, sandbox } from "../support/sandbox.js";
import { desk, INCIDENT, skip, TICKET } from "./rig.js";

const QUERY = "urgent ticket for the outage";
const partOf = ({ hits }, id) => hits.find(({ tool }) => tool.id === id)?.signals.learning ?? 0;

test("a lesson changes the ranking for its tenant alone, in every process, until it is forgotten", async () => {
  const { open } = desk();
  const [one, other] = [await open(), await open()];
  expect(await other.first(QUERY)).toBe(TICKET);
  await one.teach(QUERY, INCIDENT);
  expect(await one.first(QUERY)).toBe(INCIDENT);
  await vi.waitFor(async () => expect(await other.first(QUERY)).toBe(INCIDENT), 5000);

  const outsider = { ...owner, tenant: "other" };
  expect(await one.first(QUERY, outsider)).toBe(TICKET);
  expect(await one.gateway.learning.forget(outsider)).toEqual([]);
  const request = { query: QUERY, limit: 5, admits: () => true, without: new Set(["learning"]) };
  expect((await one.gateway.evaluation.openSearch().search(owner, request)).hits[0].tool.id).toBe(TICKET);

  expect(await one.gateway.learning.forget(owner)).toMatchObject([{ toolId: INCIDENT }]);
  await vi.waitFor(async () => expect(await other.first(QUERY)).toBe(TICKET), 5000);
});

test("with learning off, nothing is learned or applied", async () => {
  const { open } = desk();
  await (await open()).teach(QUERY, INCIDENT);
  const off = await open({ learning: false });
  await off.teach("open a ticket", TICKET);
  expect(await off.first(QUERY)).toBe(TICKET);
  expect(await off.lessons()).toEqual([[INCIDENT, QUERY, 1]]);
});

test("a lesson halves with each half-life", async () => {
  const { teach, find, lessons } = await desk().open({ learning: { half_life_days: 5 } });
  await teach(QUERY, INCIDENT);
  const fresh = partOf(await find(QUERY), INCIDENT);
  skip({ days: 10 });
  expect(await lessons()).toEqual([[INCIDENT, QUERY, 0.25]]);
  expect(partOf(await find(QUERY), INCIDENT)).toBeLessThan(0.8 * fresh);
});

test("what was learned by keyword is matched by meaning once there is a model", async () => {
  const { open } = desk();
  const byKeyword = await open();
  for (const thing of ["website", "web server", "site", "web app"]) {
    for (const state of ["down", "offline", "not loading"]) await byKeyword.teach(`${thing} ${state} ticket`, INCIDENT);
  }
  const paraphrase = "webpage outage, tickets unavailable";
  expect(partOf(await byKeyword.find(paraphrase), INCIDENT)).toBe(0);

  const hybrid = await open({ embeddings: {} });
  await hybrid.gateway.search.warm();
  expect(partOf(await hybrid.find(paraphrase), INCIDENT)).toBeGreaterThan(0);
});

test.skipIf(ON_POSTGRES)("short-lived processes erase query text when its time is up", async () => {
  const { open, isOnDisk } = desk();
  const run = async (config, work = async (_run) => {}) => {
    const gateway = await open({ query_retention_days: 2, ...config }, { oneShot: true });
    await work(gateway);
    await gateway.gateway.close();
  };
  await run({}, ({ teach }) => teach(QUERY, INCIDENT));
  skip({ days: 1 });
  await run({});
  expect(isOnDisk(QUERY)).toBe(true);
  skip({ days: 1.5 });
  await run({ workspace: "another", query_retention_days: 30 });
  expect(isOnDisk(QUERY)).toBe(false);
});

test.skipIf(ON_POSTGRES)("with no retention, no query text is stored, and calls are still counted", async () => {
  const { open, isOnDisk } = desk();
  const { gateway, teach } = await open({ query_retention_days: 0 });
  await teach(QUERY, INCIDENT);
  expect(await gateway.learning.list(owner)).toMatchObject([{ toolId: INCIDENT, lessons: [] }]);
  await gateway.graph.whole(owner);
  expect([isOnDisk(INCIDENT), isOnDisk(QUERY)]).toEqual([true, false]);
});

test("lessons are bounded for each tool and each tenant, and a habit outlasts passing wordings", async () => {
  const store = await openStore(sandbox().dataDir, "default", 30);
  let finds = 0;
  const use = (toolId, wording, tenant = "a") => {
    return { tenant, toolId, succeeded: true, credits: [{ queryId: String(finds++), wording, kind: "success" }] };
  };
  const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  await store.learning.learn([...many(9, () => use("t", "habit")), ...many(50, (at) => use("t", `w${at}`))], 60);
  const { lessons } = await store.learning.load("a");
  expect(lessons).toHaveLength(MAX_LESSONS_OF_TOOL);
  expect(lessons).toContainEqual(expect.objectContaining({ wording: "habit", weight: 5 }));

  const flood = many(MAX_LESSONS + 10, (at) => use(`t${at % 100}`, `w${at}`, "b"));
  await store.learning.learn(flood, 60);
  expect((await store.learning.load("b")).lessons).toHaveLength(MAX_LESSONS);
  expect((await store.learning.load("a")).lessons).toHaveLength(MAX_LESSONS_OF_TOOL);
  await store.close();
});

test("tools that one caller uses in succession are joined in its tenant's graph", async () => {
  const { gateway, call } = await desk().open();
  for (let round = 0; round < 3; round++) for (const name of [TICKET, INCIDENT]) await call(name);
  const joined = async (caller) =>
    (await gateway.graph.whole(caller)).edges.filter(({ reason }) => /together/.test(reason));
  expect(await joined(owner)).toContainEqual(
    expect.objectContaining({ from: `tool:${INCIDENT}`, to: `tool:${TICKET}` }),
  );
  expect(await joined({ ...owner, tenant: "other" })).toEqual([]);
});
