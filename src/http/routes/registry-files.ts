import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { EXPORT_SHAPES } from "../../domain/tool-shapes.js";
import { FILE_FORMATS } from "../../features/registry/formats/file-format.js";
import { exportTools, importTools } from "../../features/registry/formats/import-export.js";
import { noToolsError, type ToolFile, writeTools } from "../../features/registry/formats/tool-file.js";
import { toolWriteSchema } from "../../features/registry/tools/document.js";
import type { Gateway } from "../../gateway.js";
import { jsonObject } from "../../lib/json/object-schema.js";
import { importReply, registryEntry, toolFilter } from "../../operations/schemas.js";
import { importDocument } from "../../operations/tool-documents.js";
import { COLD_START_WAIT_MS, sendEntry } from "../inventory.js";
import { allButBody } from "../json.js";
import { MEDIA_TYPES, takeToolFiles } from "../tool-files.js";

const tags = ["registry"];
const tool = z.union([
  toolWriteSchema.extend({ name: z.string(), inputSchema: jsonObject }),
  z.looseObject({ type: z.literal("function") }).describe("An OpenAI function tool"),
  z.looseObject({ name: z.string(), input_schema: jsonObject }).describe("An Anthropic tool"),
]);

const create = {
  operationId: "registerTools",
  summary: "Register a tool, or many at once",
  description: "All of the tools are stored, or none. A server is made by its first tool.",
  tags,
  querystring: z.strictObject({
    replace: z.stringbool().optional().describe("Replace tools that exist"),
    server: z.string().min(1).optional().describe("For the tools that name none"),
  }),
  consumes: Object.values(MEDIA_TYPES).map(([type]) => type),
  body: z.union([tool, z.array(tool), z.object({ server: z.string().nullish(), tools: z.array(tool) })]),
  response: { 201: z.union([registryEntry, importReply]) },
};

const download = {
  operationId: "exportTools",
  summary: "Export the registered tools, as a file that can be imported",
  tags,
  querystring: toolFilter.extend({
    format: z.enum(FILE_FORMATS).default("json"),
    shape: z.enum(EXPORT_SHAPES).default("toolcaddy").describe("Only toolcaddy has servers and metadata"),
  }),
  response: {
    200: {
      content: {
        [MEDIA_TYPES.json[0]]: { schema: z.object({ tools: z.array(tool) }) },
        [MEDIA_TYPES.jsonl[0]]: { schema: z.string() },
        [MEDIA_TYPES.yaml[0]]: { schema: z.string() },
      },
    },
  },
};

export const registryFileRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  const { registry } = gateway;
  takeToolFiles(app);

  app.post(
    "/tools/registry",
    { schema: create, validatorCompiler: allButBody(app) },
    async ({ caller, body, query }, reply) => {
      // The schema describes the text that is sent, which the parser has read.
      const file = body as unknown as ToolFile | undefined;
      if (!file) throw noToolsError();
      const written = await importTools(registry, caller, file, query);
      const [only] = file.single ? written : [];
      if (!only) return reply.code(201).send(importDocument(written, file.warnings));
      reply.code(201).header("location", `${app.prefix}/tools/registry/${only.tool.id}`);
      return sendEntry(reply, gateway, only.tool, only.version);
    },
  );

  app.get("/tools/registry/export", { schema: download }, async ({ caller, query }, reply: FastifyReply) => {
    const { format, shape, ...filter } = query;
    if (filter.origin?.includes("synced")) await gateway.catalog.waitForListings({ waitMs: COLD_START_WAIT_MS });
    const tools = await exportTools(registry, caller, shape, filter);
    return reply
      .type(`${MEDIA_TYPES[format][0]}; charset=utf-8`)
      .header("content-disposition", `attachment; filename="tools.${format}"`)
      .send(Readable.from(writeTools(tools, format), { objectMode: false }));
  });
};
