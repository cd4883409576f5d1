import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Gateway } from "../../gateway.js";
import type { Drain } from "../drain.js";

const LIVENESS = [
  { url: "/health", operationId: "getHealth", summary: "Check that the gateway is serving" },
  { url: "/health/live", operationId: "getLiveness", summary: "Check that the process needs no restart" },
];

/** Anyone may ask, so they say nothing of servers or tools. */
export const healthRoutes: FastifyPluginAsyncZod<{ gateway: Gateway; drain: Drain }> = async (app, options) => {
  const { gateway, drain } = options;
  const tags = ["gateway"];

  for (const { url, ...described } of LIVENESS) {
    const response = { 200: z.object({ status: z.literal("ok") }) };
    const config = { public: true, anyHost: url !== "/health" };
    app.get(url, { config, schema: { ...described, tags, response } }, async () => ({ status: "ok" as const }));
  }

  app.get(
    "/health/ready",
    {
      config: { public: true, anyHost: true },
      schema: {
        operationId: "getReadiness",
        tags,
        summary: "Check that the node should be sent requests",
        description:
          "`degraded` serves from memory while the database is down, and `stale` has done so for as long as it may.",
        response: {
          200: z.object({ status: z.enum(["ready", "degraded"]) }),
          503: z.object({ status: z.enum(["starting", "draining", "stale"]) }),
        },
      },
    },
    async (_request, reply) => {
      const status = drain.phase === "serving" ? gateway.health.readiness() : "draining";
      reply.header("cache-control", "no-store");
      if (status === "ready" || status === "degraded") return { status };
      return reply.code(503).send({ status });
    },
  );
};
