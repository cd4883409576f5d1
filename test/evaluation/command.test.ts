import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { FEATURES } from "../../src/search/ranking/types.js";
import { serve } from "../models/rig.js";
import { run, runJson } from "../support/commands.js";
import { sandbox, tool } from "../support/sandbox.js";

const TOOLS = [
  tool("feed_cat", { server: "pets", description: "Feed the cat." }),
  tool("walk_dog", { server: "pets", description: "Walk the dog." }),
  tool("water_plants", { server: "garden", description: "Water the plants." }),
];
const QUERIES = [
  { query: "feed cat", kind: "phrase", relevant: ["pets/feed_cat"] },
  { query: "feed cat; water plants", kind: "multi", relevant: ["pets__feed_cat", "garden/water_plants"] },
  { query: "walk dog \u001b[2J", kind: "phrase", relevant: ["garden/water_plants"] },
  { query: "zzz", kind: "none", relevant: [] },
];

function setUp(config = {}, queries = QUERIES) {
  const box = sandbox();
  const save = (name, rows) => {
    writeFileSync(join(box.files, name), rows.map((row) => JSON.stringify(row)).join("\n"));
    return join(box.files, name);
  };
  const pets = box.fixture("pets", { tools: TOOLS.slice(0, 2) });
  const garden = box.fixture("garden", { tools: TOOLS.slice(2) });
  box.writeConfig({ mcpServers: { pets: pets.entry, garden: garden.entry }, ...config });
  const live = ["eval", "--queries", save("queries", queries)];
  const files = [...live, "--tools", save("pets", TOOLS.slice(0, 2)), "--tools", save("garden", TOOLS.slice(2))];
  return { box, pets, live, files };
}

test("files of tools are scored by kind, beside a baseline and each ablation, with no server launched", async () => {
  const { box, pets, files } = setUp();
  const { status, json } = await runJson(box, files);
  expect(status).toBe(0);
  expect(json).toMatchObject({
    k: 5,
    tool_count: 3,
    overall: { queries: 4, found_at_k: { value: 0.666667 }, found_at_1: { value: 0.5 } },
    kinds: [
      { kind: "multi", found_at_k: { value: 1 } },
      { kind: "none", confident_right: { without_need: { value: 1, queries: 1 } } },
      { kind: "phrase", found_at_k: { value: 0.5 } },
    ],
    baselines: [{ name: "bm25", found_at_k: { value: 0.666667 }, difference: { found_at_k: { value: 0 } } }],
    misses: [{ id: "3", wanted: [{ tools: ["garden/water_plants"], rank: null }], got: ["pets/walk_dog"] }],
  });
  expect(json.ablations.map(({ name }) => name)).toEqual(Object.keys(FEATURES));
  expect(json.ablations.find(({ name }) => name === "keyword").worse).toBeGreaterThan(0);
  expect(pets.launches()).toEqual([]);
});

test("--min sets the exit status, and a miss shows where the wanted tool ranked", async () => {
  const { box, files } = setUp();
  const at = (min) => run(box, [...files, "--quick", "--k", "1", "--min", min]);
  const [passed, failed] = await Promise.all([at("0.5"), at("0.51")]);
  expect([passed.status, failed.status]).toEqual([0, 1]);
  expect(failed.stdout).toContain("Failed: found@1 is 0.5, below 0.51.");
  expect(failed.stdout).toMatch(/wanted .* \(at 2\)/);
  expect(failed.stdout).not.toContain("BASELINE");
  expect(failed.stdout).not.toContain("\u001b");
});

test("--min is refused when there is nothing to score", async () => {
  const { box, files } = setUp({}, QUERIES.slice(3));
  const { status, stderr } = await run(box, [...files, "--min", "0"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("nothing to check")]);
});

test("the live catalog takes ids or server/name, and a query's context counts", async () => {
  const withContext = { query: "do it now", context: "The plants need water.", relevant: ["garden__water_plants"] };
  const { box, live } = setUp({}, [...QUERIES, withContext]);
  const { json } = await runJson(box, [...live, "--quick"]);
  expect(json.overall.found_at_k.value).toBe(0.75);
  expect(json.misses).toMatchObject([{ id: "3", got: ["pets__walk_dog"] }]);
});

test("a label for a tool that the policy hides is refused", async () => {
  const { box, pets, live } = setUp({ policy: { write: "deny" } });
  pets.rewrite({ tools: [...TOOLS.slice(0, 2), tool("list_pets")] });
  const { status, stderr } = await run(box, live);
  expect(status).toBe(2);
  expect(stderr).toContain('line 1: there is no tool "pets/feed_cat"');
});

test("a model that is out of reach is announced with the figures", async () => {
  const url = await serve((_, response) => response.writeHead(401).end());
  const { box, files } = setUp({ embeddings: { provider: "openai", url, model: "m" } });
  const { stdout, stderr } = await run(box, files);
  expect(stdout).toContain("THE MODEL IS OUT OF REACH");
  expect(stdout).not.toContain("cosine");
  expect(stderr).toContain("out of reach");
});

test("ablations embed no query again, even with more queries than search caches", async () => {
  const embedded = new Map();
  const url = await serve(async (request, response) => {
    const { input } = await json(request);
    for (const text of input) embedded.set(text, (embedded.get(text) ?? 0) + 1);
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: [text.length, 9] })) }));
  });
  const letters = (number) => [...String(number)].map((digit) => "bcdfghjklm"[digit]).join("");
  const queries = Array.from({ length: 1010 }, (_, at) => ({
    query: `cat ${letters(at)}`,
    relevant: ["pets/feed_cat"],
  }));
  const { box, files } = setUp({ embeddings: { provider: "openai", url, model: "m" } }, queries);
  expect((await runJson(box, files)).json.search).toMatchObject({ mode: "hybrid", by_keyword: [] });
  // Once for search, and once for the cosine baseline.
  expect(new Set(queries.map(({ query }) => embedded.get(query)))).toEqual(new Set([2]));
});
