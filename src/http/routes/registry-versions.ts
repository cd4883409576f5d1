import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Caller } from "../../domain/caller.js";
import { toolDiff, toolHistory, toolVersion } from "../../features/registry/changes/history.js";
import { toolDocumentSchema } from "../../features/registry/tools/document.js";
import type { Gateway } from "../../gateway.js";
import { ifMatch, registryEntry, toolIdParams } from "../../operations/schemas.js";
import { COLD_START_WAIT_MS, inventoryTool, sendEntry } from "../inventory.js";

const tags = ["registry"];
const number = z.coerce.number().int().min(1);

const verdict = z.object({
  breaking: z.boolean().describe("Whether a caller that worked before may now fail"),
  changes: z.array(
    z.object({
      path: z.string().describe("Such as input.filter.tags[], output.id or scopes"),
      message: z.string(),
      breaking: z.boolean(),
    }),
  ),
});

const version = z.object({
  version: z.int(),
  changed_at: z.iso.datetime(),
  author: z.string().nullable().describe("Null when the tool's source made it"),
  fingerprint: z.string(),
  ...verdict.shape,
});

const list = {
  operationId: "listToolVersions",
  summary: "List a tool's versions, newest first, with what each changed",
  tags,
  params: toolIdParams,
  querystring: z.strictObject({ limit: number.max(100).default(20), cursor: number.optional() }),
  response: { 200: z.object({ versions: z.array(version), next_cursor: z.string().nullable() }) },
};

const one = {
  operationId: "getToolVersion",
  summary: "Read a tool as it was in one version",
  tags,
  params: toolIdParams.extend({ version: number }),
  response: { 200: version.extend({ tool: toolDocumentSchema }) },
};

const diff = {
  operationId: "diffToolVersions",
  summary: "Compare two versions of a tool",
  tags,
  params: toolIdParams,
  querystring: z.strictObject({
    from: number.optional().describe("By default, the one before `to`"),
    to: number.optional().describe("By default, the latest"),
  }),
  response: {
    200: z.object({
      from: z.int().nullable(),
      to: z.int(),
      ...verdict.shape,
      diff: z.array(z.string()).describe("The lines of a unified diff"),
    }),
  },
};

const rollback = {
  operationId: "rollBackTool",
  summary: "Make a new version of a tool with an earlier one's content",
  tags,
  params: toolIdParams,
  headers: ifMatch,
  body: z.strictObject({ version: z.int().min(1) }),
  response: { 200: registryEntry },
};

export type VersionPage = z.infer<(typeof list.response)[200]>;
export type VersionDiff = z.infer<(typeof diff.response)[200]>;

export const registryVersionRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  const idOf = async (caller: Caller, { tool_id }: { tool_id: string }) =>
    (await inventoryTool(gateway, caller, tool_id, COLD_START_WAIT_MS)).id;

  app.get("/tools/registry/:tool_id/versions", { schema: list }, async ({ caller, params, query }) =>
    toolHistory(gateway, caller, await idOf(caller, params), query),
  );

  app.get("/tools/registry/:tool_id/versions/:version", { schema: one }, async ({ caller, params }) =>
    toolVersion(gateway, caller, await idOf(caller, params), params.version),
  );

  app.get("/tools/registry/:tool_id/diff", { schema: diff }, async ({ caller, params, query }) =>
    toolDiff(gateway, caller, await idOf(caller, params), query),
  );

  app.post(
    "/tools/registry/:tool_id/rollback",
    { schema: rollback },
    async ({ caller, params, body, headers }, reply) => {
      const id = await idOf(caller, params);
      const written = await gateway.registry.rollback(caller, id, body.version, { ifMatch: headers["if-match"] });
      return sendEntry(reply, gateway, written.tool, written.version);
    },
  );
};
