import type { FastifyReply } from "fastify";
import { z } from "zod";

export const NOT_MODIFIED = { 304: z.undefined().describe("It still has the ETag in `If-None-Match`") };

/** Sends JSON under its tag, or 304 to a reader who has that tag. What a caller sees is their own, so no proxy may share it. */
export function sendTagged(reply: FastifyReply, body: string, etag: string): FastifyReply {
  const { method, headers } = reply.request;
  const known = headers["if-none-match"]?.split(",").map((tag) => tag.trim().replace(/^W\//, "")) ?? [];
  reply.header("etag", etag).header("cache-control", "private, no-cache");
  const reads = method === "GET" || method === "HEAD";
  if (reads && (known.includes(etag) || known.includes("*"))) return reply.code(304).send();
  return reply.type("application/json; charset=utf-8").send(body);
}
