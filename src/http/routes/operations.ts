/** Makes REST routes of the operations that declare one. */
import { Readable } from "node:stream";
import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchema } from "fastify";
import { z } from "zod";
import type { Gateway } from "../../gateway.js";
import { sum } from "../../lib/collections.js";
import { encodeInSlices, stringifyInSlices } from "../../lib/json/sliced-write.js";
import type { JsonObject } from "../../lib/json/values.js";
import { silentLog } from "../../lib/log.js";
import { baseSchema, fieldDescription } from "../../operations/flags.js";
import { OPERATION_MODULES } from "../../operations/modules.js";
import { type Context, download, type Operation, perform, roleFor, type Shape } from "../../operations/operation.js";
import { takeToolFiles } from "../bodies.js";
import { NOT_MODIFIED, sendTagged } from "../etag.js";
import { traceRequest } from "../request-span.js";

const ACCESS = {
  anyone: undefined,
  registrar: "For an admin, or a caller who may register the server's name.",
  approver: "For an admin or an approver, within their tenant and servers.",
  auditor: "For an admin or an auditor, within their tenant and servers.",
  tenant_admin: "For an admin, within their tenant.",
  admin: "For admins of the whole gateway.",
};
const IF_MATCH = "if_match";
const queryBoolean = z.stringbool();

const mapValues = <From, To>(object: Record<string, From>, map: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));

/** Many languages send null for a field that is not set. */
function orNull(schema: z.ZodType): z.ZodType {
  const unset = schema.safeParse(undefined);
  if (!unset.success) return schema;
  const nullable = schema.nullable().transform((value) => value ?? unset.data);
  return nullable.describe(fieldDescription(schema) ?? "");
}

/** Reads the text in a URL as the numbers, booleans and lists that the input takes. The schema refuses the rest. */
function fromText(input: Shape, values: unknown): JsonObject {
  return mapValues(values as JsonObject, (value, key) => {
    const type = Object.hasOwn(input, key) && baseSchema(input[key] as z.ZodType).def.type;
    if (type === "array") return [value].flat();
    if (type === "boolean") return queryBoolean.safeParse(value).data ?? value;
    return type === "number" ? Number(value) : value;
  });
}

/** Shares out an operation's input among the path, the headers, the query and the body. */
function requestSchema({ input = {}, http = {} }: Operation, method: string, path: string): FastifySchema {
  const { [IF_MATCH]: ifMatch, ...fields } = input;
  const entries = Object.entries(fields).filter(([key]) => key !== http.body?.key);
  const inPath = entries.filter(([key]) => path.includes(`{${key}}`));
  const rest = Object.fromEntries(entries.filter((entry) => !inPath.includes(entry)));
  const restIn = http.body || method === "GET" || method === "DELETE" ? "query" : "body";
  return {
    ...(inPath.length > 0 && { params: z.object(Object.fromEntries(inPath)) }),
    ...(ifMatch && { headers: z.looseObject({ "if-match": ifMatch }) }),
    ...(restIn === "query" && { querystring: z.strictObject(rest) }),
    ...(restIn === "body" && entries.length > inPath.length && { body: z.strictObject(mapValues(rest, orNull)) }),
    ...(http.body && { body: http.body.schema }),
  };
}

function responseSchema({ output, http: { statuses = [200], produces, etag } = {} }: Operation, method: string) {
  if (produces) return { 200: { content: mapValues(produces, (schema) => ({ schema })) } };
  const replies = statuses.map((status) => [status, status === 204 ? z.undefined() : output]);
  return { ...Object.fromEntries(replies), ...(etag && method === "GET" && NOT_MODIFIED) };
}

function readInput({ params, query, body, headers, routeOptions }: FastifyRequest, { http }: Operation): JsonObject {
  const described = routeOptions.schema ?? {};
  const input = {
    ...(described.querystring ? (query as JsonObject) : {}),
    ...(http?.body ? { [http.body.key]: body } : described.body ? (body as JsonObject) : {}),
    ...(params as JsonObject),
    [IF_MATCH]: described.headers && headers["if-match"],
  };
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined));
}

/** Aborts when the client goes away before its reply is sent. */
function whileConnected({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  if (raw.destroyed) controller.abort();
  raw.once("close", () => raw.writableEnded || controller.abort());
  return controller.signal;
}

async function answer(operation: Operation, input: JsonObject, context: Context, reply: FastifyReply) {
  const { http = {} } = operation;
  const setHeaders = (headers: Record<string, string | undefined> = {}) => {
    for (const [name, value] of Object.entries(headers)) if (value) reply.header(name, value);
  };
  setHeaders(http.headers?.(input, context));
  const { result, json } = await perform(operation, input, context);
  if (operation.output === download) {
    const { name, type, pieces } = result as z.output<typeof download>;
    reply.type(`${type}; charset=utf-8`).header("content-disposition", `attachment; filename="${name}"`);
    return reply.send(Readable.from(pieces, { objectMode: false }));
  }
  const { status = http.statuses?.[0] ?? 200, headers } = http.reply?.(result) ?? {};
  setHeaders(headers);
  if (status === 204) return reply.code(status).send();
  const document = await json();
  if (!http.etag) return sendJson(reply.code(status), await encodeInSlices(document));
  const body = await stringifyInSlices(document);
  const etag = http.etag(body, result);
  reply.code(status);
  return etag ? sendTagged(reply, body, etag) : sendJson(reply, [Buffer.from(body)]);
}

function sendJson(reply: FastifyReply, pieces: Buffer[]): FastifyReply {
  reply.type("application/json; charset=utf-8");
  if (pieces.length === 1) return reply.send(pieces[0]);
  return reply.header("content-length", sum(pieces.map(({ length }) => length))).send(Readable.from(pieces));
}

function addRoute(app: FastifyInstance, gateway: Gateway, operation: Operation, topic: string): void {
  const { name, summary, description, access, input = {}, route = "", http } = operation;
  const [method = "", path = ""] = route.split(" ");
  const raw = http?.body?.raw;
  const consumes = raw === "file" ? takeToolFiles(app) : undefined;
  app.route({
    method,
    url: path.replace(/{(\w+)}/g, ":$1"),
    config: { role: roleFor(operation) },
    schema: {
      operationId: name,
      tags: [topic],
      summary,
      description: [description, ACCESS[access]].filter(Boolean).join(" ") || undefined,
      consumes,
      ...requestSchema(operation, method, path),
      response: responseSchema(operation, method),
    },
    // The registry checks a raw body, as it does for every surface, and without holding up the event loop.
    validatorCompiler: (part) =>
      (!(raw && part.httpPart === "body") && app.validatorCompiler?.(part)) || ((value) => ({ value })),
    preValidation(request, _reply, done) {
      request.params = fromText(input, request.params);
      request.query = fromText(input, request.query);
      done();
    },
    handler(request, reply) {
      const { caller } = request;
      const trace = traceRequest(gateway.tracer, request, reply);
      const context = { gateway, caller, signal: whileConnected(reply), log: silentLog, trace };
      return answer(operation, readInput(request, operation), context, reply);
    },
  });
}

export async function operationRoutes(app: FastifyInstance, { gateway }: { gateway: Gateway }): Promise<void> {
  for (const { topic, load } of OPERATION_MODULES) {
    for (const operation of (await load()).operations.filter(({ route }) => route)) {
      // A route that takes files has parsers of its own, which Fastify keeps to a plugin.
      if (operation.http?.body?.raw !== "file") addRoute(app, gateway, operation, topic);
      else await app.register(async (scope) => addRoute(scope, gateway, operation, topic));
    }
  }
}
