import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { reportHeading, reportSchema } from "../../domain/report.js";
import type { Gateway } from "../../gateway.js";

const tags = ["reports"];
const params = z.object({ report_id: z.string() });

export const listReports = {
  operationId: "listReports",
  tags,
  summary: "List the problems that agents have reported, newest first",
  response: {
    200: z.object({
      enabled: z.boolean().describe("Whether agents are offered `report_problem`"),
      reports: z.array(reportHeading),
    }),
  },
};
const get = {
  operationId: "getReport",
  tags,
  summary: "Read a report, with its context and an issue text",
  params,
  response: { 200: reportSchema },
};
const dismiss = {
  operationId: "dismissReport",
  tags,
  summary: "Delete a report",
  params,
  response: { 200: reportHeading },
};

export const reportRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  const { config, problemReports } = gateway;
  app.get("/reports", { schema: listReports }, async ({ caller }) => ({
    enabled: config.reportProblem,
    reports: await problemReports.list(caller),
  }));
  app.get("/reports/:report_id", { schema: get }, ({ caller, params }) => problemReports.get(caller, params.report_id));
  app.delete("/reports/:report_id", { schema: dismiss }, ({ caller, params }) =>
    problemReports.dismiss(caller, params.report_id),
  );
};
