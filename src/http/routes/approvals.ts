import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import {
  approvalDocument,
  approvalPageDocument,
  standingApprovalDocument,
} from "../../features/approvals/documents.js";
import type { Gateway } from "../../gateway.js";
import { jsonObject } from "../../lib/json/object-schema.js";
import { optional, safetyClass } from "../../operations/schemas.js";

const params = z.object({ approval_id: z.string() });

const subject = z.object({
  approval_id: z.string(),
  tool_id: z.string(),
  safety: safetyClass,
  principal: z.string(),
  tenant: z.string(),
  profile: z.string().optional(),
});

const approval = subject.extend({
  arguments: jsonObject
    .optional()
    .describe("For a list of calls, `{ calls }`. Over 32 KB, only `GET /approvals/{approval_id}` gives them"),
  arguments_preview: z.string().optional().describe("In place of large arguments, their JSON with long values cut"),
  arguments_bytes: z.int(),
  tool_ids: z.array(z.string()).describe("The tools that need the approval, and that `always` covers"),
  once_only: z.boolean().describe("`always` is refused, since such a call is confirmed every time"),
  state: z.enum(["pending", "approved", "denied"]),
  decided_by: z.string().optional(),
  requested_at: z.iso.datetime().optional(),
  expires_at: z.iso.datetime(),
});

const standing = subject.extend({
  fingerprint: z.string(),
  approved_by: z.string(),
  approved_at: z.iso.datetime(),
  lapsed: z.boolean().describe("The tool has since changed or gone, so this allows nothing"),
});

const page = z.object({ approvals: z.array(approval), next_cursor: z.string().nullable() });

export type PageDocument = z.output<typeof page>;
export type ApprovalDocument = z.output<typeof approval>;
export type StandingDocument = z.output<typeof standing>;

const list = {
  operationId: "listApprovals",
  tags: ["approvals"],
  summary: "List the calls that wait for approval, oldest first",
  querystring: z.strictObject({
    limit: z.coerce.number().int().min(1).max(200).default(100),
    cursor: z.string().optional(),
  }),
  response: { 200: page },
};
const deny = {
  operationId: "denyCall",
  tags: ["approvals"],
  summary: "Deny a call",
  params,
  response: { 200: approval },
};
const show = { ...deny, operationId: "getApproval", summary: "Show a call with its whole arguments" };
const approve = {
  ...deny,
  operationId: "approveCall",
  summary: "Approve a call, once or always",
  body: optional(z.strictObject({ always: optional(z.boolean()) })),
};
const listStanding = {
  operationId: "listStandingApprovals",
  tags: ["approvals"],
  summary: "List standing approvals",
  response: { 200: z.object({ standing: z.array(standing) }) },
};
const revoke = {
  operationId: "revokeStandingApproval",
  tags: ["approvals"],
  summary: "Revoke a standing approval",
  params,
  response: { 200: standing },
};

export const approvalRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway: { approvals } }) => {
  app.get("/approvals", { schema: list }, async ({ caller, query }) =>
    approvalPageDocument(await approvals.pending(caller, query)),
  );

  app.get("/approvals/:approval_id", { schema: show }, async ({ caller, params }) =>
    approvalDocument(await approvals.show(caller, params.approval_id)),
  );

  app.post("/approvals/:approval_id/approve", { schema: approve }, async ({ caller, params, body }) =>
    approvalDocument(await approvals.approve(caller, params.approval_id, body)),
  );

  app.post("/approvals/:approval_id/deny", { schema: deny }, async ({ caller, params }) =>
    approvalDocument(await approvals.deny(caller, params.approval_id)),
  );

  app.get("/approvals/standing", { schema: listStanding }, async ({ caller }) => ({
    standing: (await approvals.standing(caller)).map(standingApprovalDocument),
  }));

  app.delete("/approvals/standing/:approval_id", { schema: revoke }, async ({ caller, params }) =>
    standingApprovalDocument(await approvals.revoke(caller, params.approval_id)),
  );
};
