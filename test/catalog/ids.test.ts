import fc from "fast-check";
import { expect, test } from "vitest";
import { toolId } from "../../src/domain/ids.js";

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
