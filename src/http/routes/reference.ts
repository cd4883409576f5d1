import type { FastifyPluginAsync } from "fastify";
import { z } from "zod";
import { jsonObject } from "../../lib/json/object-schema.js";
import type { ApiDocument } from "../reference/document.js";
import { CONTENT_SECURITY_POLICY, referencePage } from "../reference/page.js";

const document = {
  operationId: "getOpenApi",
  tags: ["gateway"],
  summary: "Get this API's OpenAPI document",
  response: { 200: jsonObject },
};
const page = {
  operationId: "getDocs",
  tags: ["gateway"],
  summary: "Read this API's reference in a browser",
  response: { 200: { content: { "text/html": { schema: z.string() } } } },
};

// Anyone may ask: they describe the routes, and say nothing of servers or tools.
export const referenceRoutes: FastifyPluginAsync = async (app) => {
  let rendered: string | undefined;

  app.get("/openapi.json", { config: { public: true }, schema: document }, async () => app.swagger());

  app.get("/docs", { config: { public: true }, schema: page }, async (_, reply) => {
    rendered ??= referencePage(app.swagger() as unknown as ApiDocument);
    reply.type("text/html; charset=utf-8");
    reply.headers({ "content-security-policy": CONTENT_SECURITY_POLICY, "x-content-type-options": "nosniff" });
    return rendered;
  });
};
