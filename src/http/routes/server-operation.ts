import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { requireAdmin } from "../../domain/caller.js";
import { serverDocumentSchema } from "../../features/registry/servers/schemas.js";
import type { Gateway } from "../../gateway.js";
import { LINES_KEPT } from "../../store/server-logs.js";

const tags = ["servers"];
const params = z.object({ name: z.string() });
const log = z.object({ lines: z.array(z.object({ position: z.int(), at: z.iso.datetime(), text: z.string() })) });
export type ServerLog = z.output<typeof log>;

const readLog = {
  operationId: "getServerLog",
  tags,
  summary: "Read the latest lines that a server printed, oldest first",
  params,
  querystring: z.strictObject({
    limit: z.coerce.number().int().min(1).max(LINES_KEPT).default(100),
    after: z.coerce.number().int().min(0).optional().describe("Only lines past this position"),
  }),
  response: { 200: log },
};
const restart = {
  operationId: "restartServer",
  tags,
  summary: "Restart a server in every running gateway, and say whether it came up",
  params,
  response: { 200: serverDocumentSchema },
};

export const serverOperationRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.get("/servers/:name/logs", { schema: readLog }, async ({ caller, params, query }) => {
    requireAdmin(caller, "read a server's log");
    const lines = await gateway.servers.log(params.name, query);
    return { lines: lines.map((line) => ({ ...line, at: new Date(line.at).toISOString() })) };
  });

  app.post("/servers/:name/restart", { schema: restart }, async ({ caller, params }) => {
    requireAdmin(caller, "restart a server");
    await gateway.servers.restart(params.name);
    return gateway.registration.get(caller, params.name);
  });
};
