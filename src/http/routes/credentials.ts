import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { accountDocument } from "../../access/credentials/credentials.js";
import type { Gateway } from "../../gateway.js";

const account = z.object({
  server: z.string(),
  tenant: z.string().nullable(),
  caller: z.string().nullable(),
  origin: z.enum(["config", "login", "stale"]).describe("`stale` is a login that the config has no use for now"),
  issuer: z.string().nullable(),
  logged_in_at: z.string().nullable(),
});

const list = {
  operationId: "listCredentials",
  tags: ["credentials"],
  summary: "List the accounts held for servers, without their secrets",
  response: { 200: z.object({ accounts: z.array(account) }) },
};
const remove = {
  operationId: "deleteLogin",
  tags: ["credentials"],
  summary: "Delete a login to a server",
  params: z.object({ server: z.string() }),
  querystring: z.strictObject({ tenant: z.string().min(1), caller: z.string().min(1) }).partial(),
  response: { 200: z.object({ revoked: z.boolean().describe("Whether the issuer has ended the login too") }) },
};

export const credentialRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.get("/credentials", { schema: list }, async ({ caller }) => ({
    accounts: (await gateway.credentials.list(caller)).map(accountDocument),
  }));

  app.delete("/credentials/:server", { schema: remove }, ({ caller, params, query }) =>
    gateway.credentials.logout(caller, { server: params.server, tenant: query.tenant, principal: query.caller }),
  );
};
