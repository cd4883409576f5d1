import fc from "fast-check";
import { distance } from "fastest-levenshtein";
import { expect, test } from "vitest";
import { nearestIds, toolId } from "../../src/domain/ids.js";

// Few letters, so that names often differ only in where they split or in what must be replaced.
const crowded = fc.string({ unit: fc.constantFrom("a", "_", "-", ".", " ", "é"), minLength: 1, maxLength: 5 });
const long = crowded.map((end) => "x".repeat(60) + end);
const name = fc.oneof({ arbitrary: crowded, weight: 6 }, long, fc.string({ unit: "binary", minLength: 1 }));

test("ids are legal, and distinct for distinct names", () => {
  const pairs = fc.uniqueArray(fc.tuple(name, name), {
    selector: (pair) => JSON.stringify(pair),
    minLength: 100,
    maxLength: 300,
  });
  fc.assert(
    fc.property(pairs, (all) => {
      const ids = all.map(([server, tool]) => toolId(server, tool));
      expect(ids.filter((id) => !/^[A-Za-z0-9_-]{1,50}$/.test(id))).toEqual([]);
      expect(new Set(ids).size).toBe(all.length);
    }),
    { seed: 1 },
  );
});

test("a tool named after another's hashed id does not take that id", () => {
  const hashed = toolId("s", "a.b");
  expect(toolId("s", hashed.slice("s__".length))).not.toBe(hashed);
});

test("ids never change between releases", () => {
  expect([
    toolId("files", "read_text_file"),
    toolId("my server", "a.b"),
    toolId("a__b", "c"),
    toolId("a", "b__c"),
    toolId("a-server-with-a-very-long-name-indeed", "list_pull_request_review_comments"),
  ]).toMatchInlineSnapshot(`
    [
      "files__read_text_file",
      "my_server__a_b-bdcd3dd8",
      "a__b__c-528239e9",
      "a__b__c",
      "a-server-wit__list_pull_request_review_co-5c7a739c",
    ]
  `);
});

test("the nearest ids are the head of a whole sort", () => {
  const word = fc.string({ unit: fc.constantFrom(..."abC_"), minLength: 1, maxLength: 7 });
  const tools = fc.uniqueArray(
    fc.tuple(word, word).map(([server, name]) => ({ id: `${server}__${name}`, server, name })),
    { selector: ({ id }) => id, size: "medium" },
  );
  const squash = (text) => text.toLowerCase().replaceAll("_", "");
  const share = (a, b) => distance(a, b) / Math.max(a.length, b.length, 1);
  const property = fc.property(tools, word, (all, mistaken) => {
    const wanted = squash(mistaken);
    const plain = all.map(({ id, name }) => {
      const contained = wanted.endsWith(squash(id)) ? 0.05 : wanted.length > 3 && squash(id).includes(wanted) ? 0.3 : 1;
      return [Math.min(share(wanted, squash(id)), share(wanted, squash(name)) + 0.01, contained), id];
    });
    const best = plain.filter(([by]) => by <= 0.5).sort(([a, one], [b, other]) => a - b || (one < other ? -1 : 1));
    expect(nearestIds(all, mistaken)).toEqual(best.slice(0, 3).map(([, id]) => id));
  });
  fc.assert(property, { seed: 20 });
});
