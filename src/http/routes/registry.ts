import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { isLegalId } from "../../domain/ids.js";
import { countFacets } from "../../features/registry/tools/filter.js";
import type { Gateway } from "../../gateway.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { pendingServers, registryEntry, toolFilter, toolIdParams } from "../../operations/schemas.js";
import { NOT_MODIFIED, sendTagged } from "../etag.js";
import { COLD_START_WAIT_MS, inventoryEntries, inventoryTool, sendEntry } from "../inventory.js";

const LISTED_BY_DEFAULT = ["active", "quarantined", "invalid"] as const;

// Pages are in order of id and a cursor holds the last one given, so a change between pages repeats and skips nothing.
const cursorAfter = (id: string) => Buffer.from(id).toString("base64url");
const idInCursor = (cursor: string) => Buffer.from(cursor, "base64url").toString();

const listQuery = toolFilter.extend({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z
    .string()
    .refine((cursor) => !cursor || isLegalId(idInCursor(cursor)), "expected the next_cursor of an earlier page")
    .optional(),
  facets: z.coerce.number().int().min(1).max(1000).optional().describe("Adds `facets`, with so many values of each"),
});

const facet = z.array(z.object({ value: z.string(), count: z.int() }));

const toolPage = z.object({
  tools: z.array(registryEntry),
  next_cursor: z.string().nullable(),
  total: z.int().describe("Tools that match, on all pages"),
  facets: z
    .object({ server: facet, domain: facet, safety: facet, status: facet, tag: facet })
    .optional()
    .describe("The commonest values of each filter, counted among the tools that pass the other filters"),
  pending_servers: pendingServers,
});
export type ToolPage = z.infer<typeof toolPage>;

const list = {
  operationId: "listTools",
  summary: "List tools",
  tags: ["registry"],
  querystring: listQuery,
  response: { 200: toolPage, ...NOT_MODIFIED },
};

const one = {
  operationId: "getTool",
  summary: "Read a tool",
  tags: ["registry"],
  params: toolIdParams,
  response: { 200: registryEntry, ...NOT_MODIFIED },
};

export const registryRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.get("/tools/registry", { schema: list }, async ({ caller, query }, reply) => {
    await gateway.catalog.waitForListings({ waitMs: COLD_START_WAIT_MS });
    const after = idInCursor(query.cursor ?? "");
    const filter = { ...query, status: query.status ?? LISTED_BY_DEFAULT };
    const matching = gateway.registry.list(caller, filter);
    const pending = gateway.servers.list(caller).filter(({ state }) => state === "pending");
    const remaining = matching.filter(({ id }) => id > after).sort((a, b) => (a.id < b.id ? -1 : 1));
    const last = remaining.length > query.limit ? remaining[query.limit - 1] : undefined;
    const page: ToolPage = {
      tools: await inventoryEntries(gateway, caller, remaining.slice(0, query.limit)),
      next_cursor: last ? cursorAfter(last.id) : null,
      total: matching.length,
      facets: query.facets
        ? countFacets((each) => gateway.registry.list(caller, each), filter, matching, query.facets)
        : undefined,
      pending_servers: pending.map(({ name }) => name),
    };
    return sendTagged(reply, stringifyJson(page));
  });

  app.get("/tools/registry/:tool_id", { schema: one }, async ({ caller, params }, reply) => {
    const found = await inventoryTool(gateway, caller, params.tool_id, COLD_START_WAIT_MS);
    // Read again with its version, so that a write between the two can't give old content a new tag.
    const tool = gateway.registry.get(caller, found.id) ?? found;
    return sendEntry(reply, gateway, tool, gateway.registry.currentVersion(tool));
  });
};
