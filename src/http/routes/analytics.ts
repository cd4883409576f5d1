import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { SORT_KEYS } from "../../domain/analytics/counts.js";
import { INTERVALS } from "../../domain/analytics/periods.js";
import { EVAL_FILES, MAX_QUERY_ID_LENGTH, MAX_REPORT_ROWS } from "../../features/analytics/api.js";
import { performanceReport, usageReport } from "../../features/analytics/documents.js";
import type { Gateway } from "../../gateway.js";
import { optional } from "../../operations/schemas.js";

const tags = ["analytics"];
const name = z.string().min(1).optional();
const time = z.string().describe("An ISO 8601 date or time, in UTC unless it says, or an age such as 24h").optional();
const selection = z.strictObject({
  since: time,
  until: time,
  caller: name.describe("Only this principal's activity"),
  tenant: name.describe("The caller's tenant, if it is not your own"),
});
const querystring = selection.extend({
  interval: z.enum(INTERVALS).optional().describe("The step of the series. By default it suits the range"),
  server: name,
  tool: name,
  sort: z.enum(SORT_KEYS).optional().describe("What the lists are ranked by, the most first"),
  limit: z.coerce.number().int().min(1).max(MAX_REPORT_ROWS).optional().describe("For each list. By default 20"),
  offset: z.coerce.number().int().min(0).optional(),
});

const usage = {
  operationId: "getUsage",
  tags,
  summary: "Calls, searches and tokens saved, by period, tool, server and caller",
  querystring,
  response: { 200: usageReport },
};
const performance = {
  operationId: "getPerformance",
  tags,
  summary: "Latency against SLOs, and the quality of routing",
  querystring,
  response: { 200: performanceReport },
};
const feedback = {
  operationId: "giveFeedback",
  tags,
  summary: "Say whether a task was completed",
  body: z.strictObject({
    completed: z.boolean(),
    query_id: optional(z.string().min(1).max(MAX_QUERY_ID_LENGTH)).describe("Of a search for the task. It counts once"),
  }),
  response: { 202: z.object({ accepted: z.literal(true) }) },
};
const download = {
  operationId: "exportEvalSet",
  tags,
  summary: "Export logged searches, or the tools, as a file of an eval set",
  querystring: selection.extend({ file: z.enum(EVAL_FILES).default("queries") }),
  response: { 200: { content: { "application/x-ndjson": { schema: z.string() } } } },
};

export const analyticsRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway: { analytics } }) => {
  app.get("/analytics/usage", { schema: usage }, ({ caller, query }) => analytics.usage(caller, query));

  app.get("/analytics/performance", { schema: performance }, ({ caller, query }) =>
    analytics.performance(caller, query),
  );

  app.post("/analytics/feedback", { schema: feedback }, async ({ caller, body }, reply) => {
    analytics.feedback(caller, { completed: body.completed, queryId: body.query_id });
    return reply.code(202).send({ accepted: true });
  });

  app.get("/analytics/export", { schema: download }, async ({ caller, query }, reply: FastifyReply) => {
    const lines = await analytics.evalSet(caller, query.file, query);
    return reply
      .type("application/x-ndjson; charset=utf-8")
      .header("content-disposition", `attachment; filename="${query.file}.jsonl"`)
      .send(Readable.from(lines, { objectMode: false }));
  });
};
