import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { toolWriteSchema } from "../../features/registry/tools/document.js";
import type { Gateway } from "../../gateway.js";
import { ifMatch, registryEntry, toolIdParams } from "../../operations/schemas.js";
import { COLD_START_WAIT_MS, inventoryTool, sendEntry } from "../inventory.js";
import { allButBody } from "../json.js";

const tags = ["registry"];

const update = {
  operationId: "updateTool",
  summary: "Change a registered tool, or set overrides on a synced one",
  description: "A body with `name` and `inputSchema` replaces the tool's. Any other changes the fields that it has.",
  tags,
  params: toolIdParams,
  headers: ifMatch,
  body: toolWriteSchema,
  response: { 200: registryEntry },
};

const remove = {
  operationId: "deleteTool",
  summary: "Deactivate a tool, keeping its history",
  tags,
  params: toolIdParams,
  headers: ifMatch,
  response: { 200: registryEntry },
};

export const registryWriteRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  const { registry } = gateway;
  const validatorCompiler = allButBody(app);

  app.put("/tools/registry/:tool_id", { schema: update, validatorCompiler }, async (request, reply) => {
    const { caller, params, body, headers } = request;
    const { id } = await inventoryTool(gateway, caller, params.tool_id, COLD_START_WAIT_MS);
    const { tool, version } = await registry.update(caller, id, body, { ifMatch: headers["if-match"] });
    return sendEntry(reply, gateway, tool, version);
  });

  app.delete("/tools/registry/:tool_id", { schema: remove }, async ({ caller, params, headers }, reply) => {
    const { id } = await inventoryTool(gateway, caller, params.tool_id, COLD_START_WAIT_MS);
    const { tool, version } = await registry.remove(caller, id, { ifMatch: headers["if-match"] });
    return sendEntry(reply, gateway, tool, version);
  });
};
