import fc from "fast-check";
import { expect, test } from "vitest";
import { createIndexer } from "../../src/search/keyword/tool-index.js";
import { bestPositions } from "../../src/search/ranking/top.js";
import { owner } from "../support/sandbox.js";
import { finderOf, tempFolder, tool } from "./rig.js";

const SEEDED = { seed: 20, numRuns: 50 };
const numbered = (number) => tool(`s${number % 7}`, `do_${number % 23}`, `word${number % 5} thing${number % 11}`);
const asked = Array.from({ length: 161 }, (_, at) => numbered(at));
const edits = fc.array(fc.tuple(fc.nat(100), fc.nat(2), fc.array(fc.nat(200), { maxLength: 2 })), { maxLength: 8 });

/** The catalog before the edits, and after each. */
function* statesOf(splices) {
  let tools = Array.from({ length: 100 }, (_, at) => numbered(at));
  yield tools;
  for (const [at, removed, added] of splices) {
    tools = tools.toSpliced(at, removed, ...added.map(numbered));
    yield tools;
  }
}

const TERMS = new Map(["word", "1", "3", "thing", "s2", "22", "absent"].map((term) => [term, 1]));

test("after each change, names and scores are those of an index that was built afresh", async () => {
  const scores = ({ select }) => [...select(({ server }) => server !== "s1").keywords.score(TERMS)];
  const property = fc.asyncProperty(edits, async (splices) => {
    const indexOf = createIndexer();
    for (const tools of statesOf(splices)) {
      const index = await indexOf(tools);
      expect(scores(index)).toEqual(scores(await createIndexer()(tools)));
      expect(asked.map(({ id }) => index.names.positionOf(id) ?? -1)).toEqual(
        asked.map(({ id }) => tools.findLastIndex((one) => one.id === id)),
      );
      const named = tools.flatMap(({ name }, at) => (name === "do_3" ? at : []));
      expect(index.names.namedIn("do_3", () => true).flat()).toEqual(named);
    }
  });
  await fc.assert(property, { ...SEEDED, numRuns: 20 });
});

const WORDS = ["mail", "money", "garden", "train", "music"];
function described(number) {
  const server = `s${Math.floor(number / 4)}`;
  const one = tool(server, `do_${number}`, `${WORDS[number % 5]} thing${number % 11}`);
  return { ...one, domain: WORDS[number % 3], serverDescription: `All about ${WORDS[Math.floor(number / 4) % 5]}` };
}

test("after each change, a search with vectors and groups is that of an engine that was built afresh", async () => {
  const embed = async (texts) =>
    texts.map((text) =>
      Float32Array.from([...WORDS.map((word) => (text.includes(word) ? 0.4 : 0)), text.length / 999]),
    );
  const embedder = { id: "words", label: "words", state: () => ({ kind: "ready" }), prepare: async () => {} };
  const options = {
    embedder: { ...embedder, embedDocuments: embed, embedQueries: embed },
    domains: { money: { description: "Money and trains" } },
    agents: [{ name: "clerk", description: "Reads mail", entryTool: "s1__do_5", tools: ["s1*"] }],
  };
  const isShown = ({ name }) => !name.endsWith("3");
  async function hitsOf({ finder }, admits) {
    await finder.warm();
    const rankings = await Promise.all(WORDS.map((query) => finder.search(owner, { query, limit: 30, admits })));
    expect(rankings.map(({ mode }) => mode)).not.toContain("keyword");
    return rankings.map(({ hits }) => hits.map(({ tool, score }) => [tool.id, score]));
  }

  let tools = Array.from({ length: 120 }, (_, at) => described(at));
  let made = tools.length;
  const folder = await tempFolder();
  const followed = await finderOf(tools, { ...options, folder });
  for (const [at, removed, added] of fc.sample(fc.tuple(fc.nat(100), fc.nat(3), fc.nat(3)), {
    ...SEEDED,
    numRuns: 20,
  })) {
    tools = tools.toSpliced(at, removed, ...Array.from({ length: added }, () => described(made++)));
    followed.setTools(tools);
    const hits = await hitsOf(
      followed,
      Object.assign((one) => isShown(one), { tools: () => tools.filter(isShown) }),
    );
    expect(hits).toEqual(await hitsOf(await finderOf([...tools], { ...options, folder }), isShown));
  }
});

test("the best positions are the head of a whole sort", () => {
  const property = fc.property(fc.array(fc.nat(6), { size: "max", maxLength: 99 }), fc.nat(20), (values, limit) => {
    const [scores, tools] = [Float32Array.from(values), values.map((_, at) => numbered(at))];
    const matches = (at) => at % 3 > 0;
    const sorted = [...values.keys()]
      .filter(matches)
      .sort((a, b) => scores[b] - scores[a] || (tools[a].id < tools[b].id ? -1 : 1));
    expect(bestPositions([...values.keys()], scores, limit, tools, matches)).toEqual(sorted.slice(0, limit));
  });
  fc.assert(property, SEEDED);
});
