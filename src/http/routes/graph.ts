import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Gateway } from "../../gateway.js";
import { GatewayError } from "../../lib/errors.js";
import { safetyClass } from "../../operations/schemas.js";
import { COLD_START_WAIT_MS } from "../inventory.js";

const tags = ["graph"];

const node = z.object({
  id: z.string().describe("`kind:name`. A tool's name here is its id"),
  kind: z.enum(["server", "agent", "tool", "capability", "domain", "permission"]),
  name: z.string(),
});

const owner = node.extend({
  kind: z.enum(["server", "agent"]),
  tools: z.int(),
  safety: z.record(safetyClass, z.int()).describe("Its tools, by class"),
});

const overview = z.object({
  domains: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      description: z.string().optional(),
      tools: z.int(),
      owners: z.array(owner),
    }),
  ),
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
      kind: z.enum(["owns_tool", "handles_domain", "has_capability", "requires_scope", "works_with", "conflicts_with"]),
      direction: z.enum(["in", "out"]).describe("`out` leads from the node that was asked for"),
      total: z.int().describe("Edges of this kind and direction, whatever the limit"),
      nodes: z.array(neighbour),
    }),
  ),
});

export type GraphOverview = z.infer<typeof overview>;
export type GraphNeighbourhood = z.infer<typeof neighbourhood>;

const summarise = {
  operationId: "getGraphOverview",
  summary: "List the domains, with the servers and agents that handle each",
  tags,
  querystring: z.strictObject({}),
  response: { 200: overview },
};

const around = {
  operationId: "getGraphNeighbourhood",
  summary: "Read a node of the tool graph, with its edges",
  tags,
  querystring: z.strictObject({
    node: z.string().describe("Such as `tool:files__read_file` or `server:files`"),
    limit: z.coerce.number().int().min(1).max(1000).default(100).describe("For each kind and direction"),
  }),
  response: { 200: neighbourhood },
};

export const graphRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.get("/graph", { schema: summarise }, async ({ caller }) => {
    await gateway.catalog.waitForListings({ waitMs: COLD_START_WAIT_MS });
    return { domains: (await gateway.graph.browse(caller)).domains() };
  });

  app.get("/graph/neighbourhood", { schema: around }, async ({ caller, query }) => {
    await gateway.catalog.waitForListings({ waitMs: COLD_START_WAIT_MS });
    const atlas = await gateway.graph.browse(caller);
    const found = await atlas.around(query.node, query.limit);
    if (found) return found;
    throw new GatewayError("not_found", `The graph has no node "${query.node}".`, {
      hint: "An id is kind:name, as in tool:files__read_file. The graph has only the tools that you may use now.",
    });
  });
};
