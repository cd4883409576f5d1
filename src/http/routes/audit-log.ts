import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { AUDIT_KINDS, EVENT_KINDS } from "../../domain/event.js";
import { EXPORT_FORMATS, MAX_AUDIT_PAGE } from "../../features/audit-log/audit-log.js";
import type { Gateway } from "../../gateway.js";
import { oneOrMany } from "../../operations/schemas.js";

const MEDIA_TYPES = { jsonl: "application/x-ndjson; charset=utf-8", csv: "text/csv; charset=utf-8" };

const names = oneOrMany(z.string().min(1)).optional();
const time = z.string().describe("An ISO 8601 date or time, or an age such as 2h").optional();
const filter = z.strictObject({
  since: time,
  until: time,
  kind: oneOrMany(z.enum(AUDIT_KINDS)).optional(),
  principal: names,
  tenant: names,
  server: names,
  tool: names,
  outcome: names,
});

const text = z.string().nullable();
const entry = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  kind: z.enum(AUDIT_KINDS),
  outcome: z.string(),
  principal: text,
  tenant: text,
  profile: text,
  surface: text,
  server: text,
  tool_id: text,
  duration_ms: z.number().nullable(),
  query_id: text,
  detail: z.record(z.string(), z.unknown()),
});

const paging = {
  limit: z.coerce.number().int().min(1).max(MAX_AUDIT_PAGE).optional(),
  cursor: z.string().optional(),
};

const list = {
  operationId: "listAuditEvents",
  tags: ["audit"],
  summary: "Read a page of the audit log",
  querystring: filter.extend(paging),
  response: { 200: z.object({ events: z.array(entry), next_cursor: text }) },
};
const activity = {
  operationId: "listActivity",
  tags: ["audit"],
  summary: "Read a page of the audit log, with finds too",
  querystring: filter.extend({
    ...paging,
    kind: oneOrMany(z.enum(EVENT_KINDS)).optional(),
    id: names,
    query_id: names,
    failed: z.stringbool().optional().describe("Only the calls, refusals and finds that did not end well"),
  }),
  response: { 200: z.object({ events: z.array(entry.extend({ kind: z.enum(EVENT_KINDS) })), next_cursor: text }) },
};
export type ActivityPage = z.output<(typeof activity.response)[200]>;

const download = {
  operationId: "exportAuditLog",
  tags: ["audit"],
  summary: "Export the audit log as JSON Lines or CSV",
  querystring: filter.extend({ format: z.enum(EXPORT_FORMATS).default("jsonl") }),
  response: {
    200: { content: { "application/x-ndjson": { schema: z.string() }, "text/csv": { schema: z.string() } } },
  },
};

export const auditLogRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.get("/audit", { schema: list }, async ({ caller, query }) => {
    const { events, nextCursor = null } = await gateway.auditLog.list(caller, query);
    return { events, next_cursor: nextCursor };
  });

  app.get("/activity", { schema: activity }, async ({ caller, query }) => {
    const { events, nextCursor = null } = await gateway.auditLog.activity(caller, query);
    return { events, next_cursor: nextCursor };
  });

  app.get(
    "/audit/export",
    { schema: download },
    async ({ caller, query: { format, ...wanted } }, reply: FastifyReply) => {
      const pieces = gateway.auditLog.export(caller, wanted, format);
      return reply
        .type(MEDIA_TYPES[format])
        .header("content-disposition", `attachment; filename="audit.${format}"`)
        .send(Readable.from(pieces, { objectMode: false }));
    },
  );
};
