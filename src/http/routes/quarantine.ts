import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { HOLD_CAUSES } from "../../domain/trust.js";
import {
  inspectionDocument,
  quarantineListDocument,
  quarantineStatusDocument,
} from "../../features/quarantine/documents.js";
import type { Gateway } from "../../gateway.js";
import { jsonObject } from "../../lib/json/object-schema.js";
import { optional, safetyClass, toolIdParams, toolStatus } from "../../operations/schemas.js";

const standing = z.object({
  tool_id: z.string(),
  server: z.string(),
  status: toolStatus,
  status_reason: z.string().optional(),
  safety: safetyClass,
  fingerprint: z.string().describe("What a release names: it covers the definition and any hold"),
  definition_fingerprint: z.string(),
  causes: z.array(z.enum(HOLD_CAUSES)).describe("Empty when nothing holds the tool"),
  findings: z.array(z.object({ kind: z.string(), path: z.string(), excerpt: z.string(), reason: z.string() })),
  held_at: z.iso.datetime().optional(),
  held_by: z.string().optional(),
  note: z.string().optional(),
  released_by: z.string().optional(),
});
const tools = z.array(standing);

const inspection = standing.extend({
  definition: jsonObject,
  trusted: z.object({ fingerprint: z.string(), definition: jsonObject }).nullable(),
  diff: z.string().describe("Unified, from the last trusted definition, with hidden characters spelled out"),
});

export type QuarantinedTool = z.output<typeof standing>;
export type InspectedTool = z.output<typeof inspection>;

const servers = z
  .array(z.object({ server: z.string(), fingerprint: z.string() }))
  .describe("For each server, one fingerprint for all that it has in quarantine");

const schemas = {
  list: {
    operationId: "listQuarantine",
    tags: ["quarantine"],
    summary: "List the tools held for review",
    querystring: z.strictObject({ server: z.string().optional() }),
    response: { 200: z.object({ tools, servers }) },
  },
  show: {
    operationId: "inspectTool",
    tags: ["quarantine"],
    summary: "Show why a tool is held, and what changed",
    params: toolIdParams,
    response: { 200: inspection },
  },
  release: {
    operationId: "releaseTool",
    tags: ["quarantine"],
    summary: "Release the reviewed definition of a tool",
    params: toolIdParams,
    body: z.strictObject({ fingerprint: z.string() }),
    response: { 200: standing },
  },
  releaseServer: {
    operationId: "releaseServer",
    tags: ["quarantine"],
    summary: "Release all that a server has in quarantine",
    body: z.strictObject({ server: z.string(), fingerprint: z.string() }),
    response: { 200: z.object({ tools }) },
  },
  hold: {
    operationId: "holdTool",
    tags: ["quarantine"],
    summary: "Put a tool in quarantine",
    params: toolIdParams,
    body: optional(z.strictObject({ note: optional(z.string()) })),
    response: { 200: standing },
  },
};

export const quarantineRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  const { quarantine } = gateway;
  app.get("/quarantine", { schema: schemas.list }, async ({ caller, query }) =>
    quarantineListDocument(await quarantine.list(caller, query)),
  );
  app.post("/quarantine/release", { schema: schemas.releaseServer }, async ({ caller, body }) => ({
    tools: (await quarantine.releaseServer(caller, body.server, body.fingerprint)).map(quarantineStatusDocument),
  }));
  app.get("/quarantine/:tool_id", { schema: schemas.show }, async ({ caller, params }) =>
    inspectionDocument(await quarantine.show(caller, params.tool_id)),
  );
  app.post("/quarantine/:tool_id/release", { schema: schemas.release }, async ({ caller, params, body }) =>
    quarantineStatusDocument(await quarantine.release(caller, params.tool_id, body.fingerprint)),
  );
  app.post("/quarantine/:tool_id/hold", { schema: schemas.hold }, async ({ caller, params, body }) =>
    quarantineStatusDocument(await quarantine.hold(caller, params.tool_id, body?.note)),
  );
};
