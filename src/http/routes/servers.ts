import type { FastifyReply } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import {
  entrySchema,
  instanceDocumentSchema,
  instanceRequestSchema,
  leaseDocumentSchema,
  patchSchema,
  type ServerDocument,
  serverDocumentSchema,
} from "../../features/registry/servers/schemas.js";
import type { Gateway } from "../../gateway.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { NOT_MODIFIED, sendTagged } from "../etag.js";

const tags = ["servers"];
const params = z.object({ name: z.string() });
const instanceParams = params.extend({ id: z.string() });
const headers = z.looseObject({
  "if-match": z.string().optional().describe("Refused with 412 unless it has this ETag"),
});
const GONE = { 204: z.undefined().describe("It takes no new calls, and those in flight may finish") };

const list = {
  operationId: "listServers",
  tags,
  summary: "List servers, with their instances and health",
  querystring: z.strictObject({ origin: serverDocumentSchema.shape.origin.optional() }),
  response: { 200: z.object({ servers: z.array(serverDocumentSchema) }), ...NOT_MODIFIED },
};
const create = {
  operationId: "createServer",
  tags,
  summary: "Register a server under a name that is free",
  body: entrySchema.extend(params.shape),
  response: { 201: serverDocumentSchema },
};
const read = {
  operationId: "getServer",
  tags,
  summary: "Read a server",
  params,
  response: { 200: serverDocumentSchema },
};
const put = {
  operationId: "putServer",
  tags,
  summary: "Register a server, or replace its entry",
  params,
  headers,
  body: entrySchema,
  response: { 200: serverDocumentSchema, 201: serverDocumentSchema },
};
const patch = {
  operationId: "patchServer",
  tags,
  summary: "Set some keys of a server's entry; null removes one",
  params,
  headers,
  body: patchSchema,
  response: { 200: serverDocumentSchema },
};
const remove = { operationId: "deleteServer", tags, summary: "Deregister a server", params, headers, response: GONE };
const instanceReplies = { 200: instanceDocumentSchema, 201: instanceDocumentSchema };
const addInstance = {
  operationId: "addInstance",
  tags,
  summary: "Register an instance, with its host and port as its id",
  params,
  body: instanceRequestSchema,
  response: instanceReplies,
};
const putInstance = {
  operationId: "putInstance",
  tags,
  summary: "Register an instance, and its server if need be",
  params: instanceParams,
  body: instanceRequestSchema,
  response: instanceReplies,
};
const removeInstance = {
  operationId: "deleteInstance",
  tags,
  summary: "Deregister an instance",
  params: instanceParams,
  response: GONE,
};
const heartbeat = {
  operationId: "renewLease",
  tags,
  summary: "Renew an instance's lease; 410 means that it must register again",
  params: instanceParams,
  response: { 200: leaseDocumentSchema },
};

function tagged(reply: FastifyReply, document: ServerDocument): ServerDocument {
  if (document.etag) reply.header("etag", document.etag);
  // The ETag is the registration's, and health changes under it.
  reply.header("cache-control", "no-store");
  return document;
}

export const serverRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway: { registration } }) => {
  app.get("/servers", { schema: list }, async ({ caller, query }, reply) => {
    const servers = (await registration.list(caller)).filter(({ origin }) => origin === (query.origin ?? origin));
    return sendTagged(reply, stringifyJson({ servers }));
  });

  app.post("/servers", { schema: create }, async ({ caller, body: { name, ...entry } }, reply) => {
    const { document } = await registration.put(caller, name, entry, { createOnly: true });
    reply.code(201).header("location", `${app.prefix}/servers/${encodeURIComponent(name)}`);
    return tagged(reply, document);
  });

  app.get("/servers/:name", { schema: read }, async ({ caller, params }, reply) =>
    tagged(reply, await registration.get(caller, params.name)),
  );

  app.put("/servers/:name", { schema: put }, async ({ caller, params, headers, body }, reply) => {
    const { created, document } = await registration.put(caller, params.name, body, { ifMatch: headers["if-match"] });
    reply.code(created ? 201 : 200);
    return tagged(reply, document);
  });

  app.patch("/servers/:name", { schema: patch }, async ({ caller, params, headers, body }, reply) =>
    tagged(reply, await registration.patch(caller, params.name, body, { ifMatch: headers["if-match"] })),
  );

  app.delete("/servers/:name", { schema: remove }, async ({ caller, params, headers }, reply) => {
    await registration.remove(caller, params.name, { ifMatch: headers["if-match"] });
    return reply.code(204).send();
  });

  app.post("/servers/:name/instances", { schema: addInstance }, async ({ caller, params, body }, reply) => {
    const { created, document } = await registration.putInstance(caller, params.name, undefined, body);
    return reply.code(created ? 201 : 200).send(document);
  });

  app.put("/servers/:name/instances/:id", { schema: putInstance }, async ({ caller, params, body }, reply) => {
    const { created, document } = await registration.putInstance(caller, params.name, params.id, body);
    return reply.code(created ? 201 : 200).send(document);
  });

  app.delete("/servers/:name/instances/:id", { schema: removeInstance }, async ({ caller, params }, reply) => {
    await registration.removeInstance(caller, params.name, params.id);
    return reply.code(204).send();
  });

  app.post("/servers/:name/instances/:id/heartbeat", { schema: heartbeat }, ({ caller, params }) =>
    registration.heartbeat(caller, params.name, params.id),
  );
};
