import type { FastifyReply } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Gateway } from "../../gateway.js";

const schema = {
  operationId: "getMetrics",
  tags: ["gateway"],
  summary: "Read this node's metrics, for Prometheus",
  description: "For an admin, or a caller with the scope `toolcaddy:metrics`.",
  response: { 200: { content: { "text/plain": { schema: z.string() } } } },
};

export const metricsRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  const metrics = await gateway.health.startMetrics();
  // A scraper names each node by its address. With no token to ask for, only the Host keeps other sites out.
  const config = { anyHost: gateway.config.http.auth === "token" };
  app.get("/metrics", { config, schema }, async ({ caller }, reply: FastifyReply) => {
    const text = await metrics.read(caller);
    return reply.type(metrics.contentType).header("cache-control", "no-store").send(text);
  });
};
