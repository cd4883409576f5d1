import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import { rightsSchema } from "../../domain/rights.js";
import { tokenDocument, tokenRequestSchema } from "../../domain/token.js";
import type { Gateway } from "../../gateway.js";

const time = z.iso.datetime();
const entry = z.object({
  name: z.string(),
  principal: z.string().describe("Who its holder is in approvals and the audit log"),
  tenant: z.string(),
  admin: z.boolean(),
  profile: z.string().nullable(),
  ...rightsSchema.shape,
  register: z.array(z.string()).describe("Patterns of the server names under which it may register tools"),
  created_by: z.string(),
  created_at: time,
  expires_at: time.nullable(),
  last_used_at: time.nullable().describe("To within five minutes"),
});

const list = {
  operationId: "listTokens",
  tags: ["tokens"],
  summary: "List API tokens",
  response: { 200: z.object({ tokens: z.array(entry) }) },
};
const create = {
  operationId: "createToken",
  tags: ["tokens"],
  summary: "Make an API token",
  body: tokenRequestSchema,
  response: { 201: entry.extend({ token: z.string().describe("The secret, which is never shown again") }) },
};
const revoke = {
  operationId: "revokeToken",
  tags: ["tokens"],
  summary: "Revoke an API token",
  params: z.object({ name: z.string() }),
  response: { 200: entry },
};

export const tokenRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway: { identity } }) => {
  app.get("/tokens", { schema: list }, async ({ caller }) => ({
    tokens: (await identity.list(caller)).map(tokenDocument),
  }));

  app.post("/tokens", { schema: create }, async ({ caller, body }, reply) => {
    const { token, secret } = await identity.create(caller, body);
    reply.code(201).header("cache-control", "no-store");
    return { ...tokenDocument(token), token: secret };
  });

  app.delete("/tokens/:name", { schema: revoke }, async ({ caller, params }) =>
    tokenDocument(await identity.revoke(caller, params.name)),
  );
};
