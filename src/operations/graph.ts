/** Browsing the routing graph, which holds only the tools that the caller may use now. */
import { z } from "zod";
import { GatewayError } from "../lib/errors.js";
import { EDGE_KINDS } from "../search/graph/graph.js";
import { operation } from "./operation.js";
import { count, pageSize, safetyClass, text } from "./schemas.js";

const node = z.object({
  id: text("`kind:name`. A tool's name here is its id"),
  kind: z.enum(["server", "agent", "tool", "capability", "domain", "permission"]),
  name: z.string(),
});

const owner = node.extend({
  kind: z.enum(["server", "agent"]),
  tools: z.int(),
  safety: z.record(safetyClass, z.int()).describe("Its tools, by class"),
});
const domain = z.object({ id: z.string(), name: z.string(), description: z.string().optional(), tools: z.int() });
const overview = z.object({
  domains: z.array(domain.extend({ owners: z.array(owner) })).describe("The largest first"),
});

const neighbour = node.extend({
  origin: z.enum(["declared", "derived"]),
  reason: z.string(),
  prerequisite: z.literal(true).optional().describe("On `works_with`: the edge's target is called first"),
  entry: z.literal(true).optional().describe("On an agent's `owns_tool`: the tool that reaches the agent"),
});
const neighbourhood = z.object({
  node: node.extend({ description: z.string().optional() }),
  edges: z.array(
    z.object({
      kind: z.enum(EDGE_KINDS),
      direction: z.enum(["in", "out"]).describe("`out` leads from the node that was asked for"),
      total: count("Edges of this kind and direction, whatever the limit"),
      nodes: z.array(neighbour).describe("The most connected first"),
    }),
  ),
});

export type GraphOverview = z.infer<typeof overview>;
export type GraphNeighbourhood = z.infer<typeof neighbourhood>;

export const operations = [
  operation({
    name: "getGraphOverview",
    summary: "List the domains, with the servers and agents that handle each",
    access: "anyone",
    output: overview,
    run: async (_, { gateway, caller }) => ({ domains: (await gateway.graph.browse(caller)).domains() }),
    route: "GET /graph",
  }),

  operation({
    name: "getGraphNeighbourhood",
    summary: "Read a node of the tool graph, with its edges",
    access: "anyone",
    input: {
      node: text("Such as `tool:files__read_file` or `server:files`"),
      limit: pageSize(1000, 100).describe("The most nodes for each kind and direction"),
    },
    output: neighbourhood,
    async run({ node, limit }, { gateway, caller }) {
      const found = await (await gateway.graph.browse(caller)).around(node, limit);
      if (found) return found;
      throw new GatewayError("not_found", `The graph has no node "${node}".`, {
        hint: "An id is kind:name, as in tool:files__read_file. The graph has only the tools that you may use now.",
      });
    },
    route: "GET /graph/neighbourhood",
  }),
];
