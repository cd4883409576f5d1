/** The OpenAPI document, built from the routes' own schemas when it is first asked for, and the page that shows it. */
import { STATUS_CODES } from "node:http";
import swagger, { type SwaggerTransform } from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";
import { createJsonSchemaTransform } from "fastify-type-provider-zod";
import { z } from "zod";
import { jsonObject } from "../lib/json/object-schema.js";
import { VERSION } from "../lib/version.js";
import { baseSchema } from "../operations/flags.js";
import { problemDocument } from "./problems.js";

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Content = Record<string, { schema?: JsonSchema }>;

/** A route as the OpenAPI document describes it. */
export interface DescribedRoute {
  method: string;
  path: string;
  operationId: string;
  summary: string;
  description?: string;
  tags: string[];
  security?: unknown[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: JsonSchema }[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { $ref?: string; description?: string; content?: Content }>;
}

export function listRoutes(document: object): DescribedRoute[] {
  const { paths } = document as { paths: Record<string, Record<string, DescribedRoute>> };
  return Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

const INFO = {
  title: "Toolcaddy",
  version: VERSION,
  description:
    "Find, provision, call and register tools. Send `Authorization: Bearer TOKEN`, and bodies as `application/json`. " +
    "An unknown key in a request is refused. Replies may gain keys, so ignore those that you don't know.",
  license: { name: "MIT", identifier: "MIT" },
};
/** What the plugin calls a reply that has no description. */
const UNDESCRIBED = "Default Response";

const loosen =
  (io: "input" | "output") =>
  ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }) => {
    // A client generated from a closed reply would break when it gains a key.
    if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    if (jsonSchema.format === "date-time") delete jsonSchema.pattern;
  };
const describeParameters = createJsonSchemaTransform({ zodToJsonConfig: { override: loosen("input") } });
const describeBody = createJsonSchemaTransform({
  zodToJsonConfig: {
    override(part) {
      loosen("input")(part);
      // A filter that takes one value or a list is described by Zod as a list alone.
      const { zodSchema, jsonSchema } = part;
      const preprocesses = zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform;
      if (!(preprocesses && baseSchema(zodSchema) instanceof z.ZodArray)) return;
      const { type, items } = jsonSchema;
      Object.assign(jsonSchema, { type: undefined, items: undefined, anyOf: [{ type, items }, items] });
    },
  },
});
const describeReplies = createJsonSchemaTransform({ zodToJsonConfig: { override: loosen("output") } });

const describeRoute: SwaggerTransform = (input) => {
  const { response, body, ...request } = input.schema ?? {};
  const schema = {
    ...describeParameters({ ...input, schema: request }).schema,
    ...describeBody({ ...input, schema: { body } }).schema,
    ...describeReplies({ ...input, schema: { response } }).schema,
  };
  return { url: input.url, schema: { ...schema, ...(input.route.config?.public && { security: [] }) } };
};

function finish({ method, requestBody, responses }: DescribedRoute): void {
  // The plugin presumes that a body is required, but here a missing one counts as an empty object.
  // To PUT or PATCH nothing is a mistake all the same.
  const body = requestBody?.content["application/json"]?.schema;
  if (method === "POST" && requestBody && body) {
    requestBody.required = !(body.anyOf ?? [body]).some(({ properties, required }) => properties && !required?.length);
  }
  for (const [status, reply] of Object.entries(responses)) {
    if (reply.description === UNDESCRIBED) reply.description = STATUS_CODES[status] ?? status;
    if (status === "204" || status === "304") delete reply.content;
  }
  responses.default = { $ref: "#/components/responses/Problem" };
}

/** Describes the routes that are added after it. */
export async function describeRoutes(app: FastifyInstance): Promise<void> {
  const { $schema: _, ...problem } = z.toJSONSchema(problemDocument, { override: loosen("output") });
  await app.register(swagger, {
    convertConstToEnum: false,
    openapi: {
      openapi: "3.1.0",
      info: INFO,
      servers: [{ url: "/" }],
      security: [{ bearer: [] }],
      components: {
        securitySchemes: {
          bearer: { type: "http", scheme: "bearer", description: "The admin token, an API token or a JWT" },
        },
        schemas: { Problem: problem as object },
        responses: {
          Problem: {
            description: "A refusal or failure, as an RFC 9457 problem document",
            content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
          },
        },
      },
    },
    transform: describeRoute,
    transformObject(built) {
      const document = "openapiObject" in built ? built.openapiObject : built.swaggerObject;
      for (const route of listRoutes(document)) finish(route);
      return document;
    },
  });
}

/** The page may load only its own files. Swagger UI sets styles inline, and draws its icons from data URLs. */
const PAGE_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** Anyone may ask for these: they describe the routes, and say nothing of servers or tools. */
export async function referenceRoutes(app: FastifyInstance): Promise<void> {
  app.addHook("onRoute", (route) => {
    route.config = { ...route.config, public: true };
  });
  const summary = "Get this API's OpenAPI document, which `/docs` shows in a browser";
  const schema = { operationId: "getOpenApi", tags: ["gateway"], summary, response: { 200: jsonObject } };
  app.get("/openapi.json", { schema }, async () => app.swagger());
  await app.register(swaggerUi, { routePrefix: "/docs", staticCSP: PAGE_POLICY, theme: { title: "Toolcaddy API" } });
}
