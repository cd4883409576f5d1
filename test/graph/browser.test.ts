import fc from "fast-check";
import { expect, test } from "vitest";
import { ToolSet, toAgent } from "../../src/search/graph/graph.js";
import { indexGraph } from "../../src/search/graph/graph-index.js";
import { Prerequisites } from "../../src/search/graph/prerequisites.js";
import { wholeGraph } from "../../src/search/graph/whole-graph.js";
import { tool } from "../search/rig.js";

const SERVERS = ["a", "b", "c"];
const NAMES = ["list_rooms", "listRooms", "post_note", "get_or_create_note", "read_note"];
const id = fc.tuple(fc.constantFrom(...SERVERS), fc.constantFrom(...NAMES)).map((parts) => parts.join("__"));
const description = fc.constantFrom("", "Get data", "Shows every open chat room", "Shows every open chat room today");
const schema = fc.constantFrom({}, { properties: { room_id: { type: "string" } }, required: ["room_id"] });
const ids = fc.array(id, { maxLength: 2 });
const metadata = fc.record(
  { requires: ids, works_with: ids, conflicts_with: ids, scopes: fc.constant(["chat"]) },
  { requiredKeys: [] },
);
const catalog = fc
  .uniqueArray(fc.tuple(id, description, schema, fc.oneof(metadata, fc.constant({}))), { selector: ([id]) => id })
  .map((rows) => rows.map(([id, ...rest]) => tool(...id.split("__"), ...rest)));
const uses = fc.array(fc.record({ first: id, second: id, count: fc.nat(9) }));
const agents = [toAgent({ name: "herald", description: "", tools: ["a__*"], entryTool: "b__post_note" })];
const sorted = (edges) => edges.map((edge) => JSON.stringify(edge)).sort();

test("a node has the edges that the whole graph gives it, whichever nodes were looked at before", async () => {
  const property = fc.asyncProperty(catalog, uses, async (tools, usedTogether) => {
    const set = new ToolSet(tools);
    const parts = { set, agents, domains: {}, usedTogether, prerequisites: new Prerequisites(set) };
    const { nodes, edges } = await wholeGraph(parts);
    const browsed = await indexGraph(parts);
    for (const node of nodes.toReversed()) {
      for (const lookAt of [browsed, await indexGraph(parts)]) {
        const found = await lookAt(node.id);
        expect(found.node).toEqual(node);
        expect(sorted(found.in)).toEqual(sorted(edges.filter(({ to }) => to === node.id)));
        expect(sorted(found.out)).toEqual(sorted(edges.filter(({ from }) => from === node.id)));
      }
    }
  });
  await fc.assert(property, { seed: 20, numRuns: 60 });
});
