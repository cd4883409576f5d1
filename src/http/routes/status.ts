import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { requireAdmin } from "../../domain/caller.js";
import type { Gateway } from "../../gateway.js";
import { VERSION } from "../../lib/version.js";

const me = z.object({
  principal: z.string(),
  tenant: z.string(),
  admin: z.boolean(),
  profile: z.string().optional(),
});

const status = z.object({
  version: z.string(),
  workspace: z.string(),
  store: z.string().describe("The SQLite file's path, or the database's URL without its password"),
  store_problem: z.string().optional().describe("Why the store refuses writes"),
  server_count: z.int(),
  failing_server_count: z.int().describe("Those that are down or broken"),
  tool_count: z.int(),
  quarantined_count: z.int(),
  pending_approval_count: z.int(),
  search: z.object({
    mode: z.enum(["hybrid", "keyword"]),
    model: z.string().optional(),
    embedded: z.int(),
    total: z.int(),
    degraded: z.string().optional(),
  }),
  warnings: z.array(z.string()),
});

export type Me = z.output<typeof me>;
export type Status = z.output<typeof status>;

const tags = ["gateway"];
const whoAmI = { operationId: "getCaller", tags, summary: "Say whose token this is", response: { 200: me } };
const read = {
  operationId: "getStatus",
  tags,
  summary: "Sum up the gateway's state, and what waits for an admin",
  response: { 200: status },
};

export const statusRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.get("/me", { schema: whoAmI }, async ({ caller: { principal, tenant, admin, profile } }) => ({
    principal,
    tenant,
    admin,
    profile,
  }));

  app.get("/status", { schema: read }, async ({ caller }) => {
    requireAdmin(caller, "read the gateway's status");
    // An open dashboard asks every few seconds.
    const current = await gateway.health.status({ passive: true });
    const { workspace, store, storeProblem, servers, toolCount, search, warnings } = current;
    return {
      version: VERSION,
      workspace,
      store,
      store_problem: storeProblem,
      server_count: servers.length,
      failing_server_count: servers.filter(({ state }) => state === "down" || state === "broken").length,
      tool_count: toolCount,
      quarantined_count: gateway.catalog.inventory().filter((tool) => tool.status === "quarantined").length,
      pending_approval_count: await gateway.approvals.countPending(caller),
      search,
      warnings,
    };
  });
};
