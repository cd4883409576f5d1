import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { SignInLinks } from "../../policy/identity/admin-token.js";

const schema = {
  operationId: "createSession",
  tags: ["dashboard"],
  summary: "Exchange the code of a sign-in link for a session",
  body: z.strictObject({ code: z.string() }),
  response: { 200: z.object({ token: z.string().describe("An admin's, until toolcaddy dashboard ends") }) },
};

export const sessionRoutes: FastifyPluginAsyncZod<{ links: SignInLinks }> = async (app, { links }) => {
  app.post("/session", { config: { public: true }, schema }, async ({ body }, reply) => {
    reply.header("cache-control", "no-store");
    return { token: links.redeem(body.code) };
  });
};
