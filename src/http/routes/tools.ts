import type { FastifyReply } from "fastify";
import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";
import { z } from "zod";
import type { DryRun } from "../../calls/api.js";
import { dryRunDocument } from "../../calls/render.js";
import { TOOL_SHAPES } from "../../domain/tool-shapes.js";
import type { Gateway } from "../../gateway.js";
import { withRoundedNumbers } from "../../lib/json/exact.js";
import { jsonObject } from "../../lib/json/object-schema.js";
import { readTrace } from "../../lib/transport/trace-context.js";
import { deprecation, discovery, oneOrMany, optional, safetyClass, toolIdParams } from "../../operations/schemas.js";
import { discoveryDocument } from "../../operations/tool-documents.js";
import { deprecationHeaders } from "../deprecation-headers.js";

const DEFAULT_LIMIT = 10;
const query = z.string().trim().max(10_000).describe("The need in plain words, with `;` between steps");
const names = optional(z.array(z.string()));
const labels = optional(oneOrMany(z.string()));

const criteria = z.strictObject({
  query: optional(query),
  context: optional(z.string().max(1_000_000)).describe("Background, which counts for less than the query"),
  tags: names.describe("Only tools with any of these tags. `dev` matches `dev/git`"),
  prefer_tags: names,
  domain: optional(z.string()),
  capabilities: names.describe("Only tools with any of these: `create:issue`, or either half"),
  scopes: names.describe("The scopes on hand. A tool that needs any other is left out"),
  safety: optional(oneOrMany(safetyClass)),
  owner: labels,
  environment: labels,
  sensitivity: labels,
  min_score: optional(z.preprocess(withRoundedNumbers, z.number().min(0).max(1))),
  limit: optional(z.int().min(1)).describe("Lowered to the config's `max_tools_per_request`"),
});

const discover = {
  operationId: "discoverTools",
  tags: ["tools"],
  summary: "Rank the tools for a need",
  body: criteria.extend({ query: query.min(1, "must not be empty"), explain: optional(z.boolean()) }),
  response: { 200: discovery },
};

const provision = {
  operationId: "provisionTools",
  tags: ["tools"],
  summary: "Get definitions for a model, within a token budget",
  body: criteria.extend({
    tool_ids: names.describe("The tools wanted, most important first. Without it, the other keys choose"),
    max_tools: optional(z.int().min(1)),
    context_tokens: optional(z.int().min(1)).describe("The token budget"),
    format: optional(z.enum(TOOL_SHAPES)),
  }),
  response: {
    200: z.object({
      tools: z.array(
        z.object({
          name: z.string().describe("The tool's id"),
          description: z.string(),
          inputSchema: jsonObject,
          parameters: jsonObject.describe("The same schema as inputSchema"),
          token_count: z.int(),
        }),
      ),
      definitions: z.array(jsonObject).optional().describe("With `format`: the same tools, as that API takes them"),
      metadata: z.object({
        total_tokens: z.int(),
        gating_applied: z.boolean(),
        omitted: z.array(z.object({ tool_id: z.string(), reason: z.string(), message: z.string() })),
        query_id: z.string().optional(),
      }),
    }),
  },
};

const dryRun = z.object({
  tool_id: z.string(),
  server: z.string(),
  instance: z.string().optional().describe("For a server with instances, the one that would take the call now"),
  safety: safetyClass,
  arguments: jsonObject,
  unknown_keys: z.array(z.string()).optional().describe("Arguments that the tool's schema does not name"),
  needs_approval: z.boolean(),
  refusal: z.object({ code: z.string(), message: z.string() }).optional().describe("What would stop the call now"),
});

const execute = {
  operationId: "executeTool",
  tags: ["tools"],
  summary: "Call a tool",
  params: toolIdParams,
  body: z.strictObject({
    parameters: optional(jsonObject).describe("The tool's arguments"),
    query_id: optional(z.string().max(200)).describe("Of the search that found the tool, so that search learns"),
    dry_run: optional(z.boolean()).describe("Shows what would be sent, and sends nothing"),
    version: optional(z.string()).describe("A semver range that the instance must be in"),
    client: optional(z.string()).describe("Who is calling, as name@version, for compatible_clients"),
    region: optional(z.string()).describe("The region to prefer"),
  }),
  response: {
    200: z.union([
      z.object({
        result: jsonObject.describe("An MCP tool result"),
        call_id: z.string(),
        deprecation: deprecation.optional(),
        known_error: jsonObject.optional().describe("The entry of the tool's `errors` that a failed result matches"),
      }),
      z.object({ dry_run: dryRun }),
    ]),
  },
};

export type Execution = z.infer<(typeof execute.response)[200]>;

/** Aborts when the client goes away before its reply is sent. */
function whileConnected({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  if (raw.destroyed) controller.abort();
  raw.once("close", () => raw.writableEnded || controller.abort());
  return controller.signal;
}

export const toolRoutes: FastifyPluginAsyncZod<{ gateway: Gateway }> = async (app, { gateway }) => {
  app.post("/tools/discover", { schema: discover }, async ({ caller, body }, reply) => {
    const { min_score: minScore, prefer_tags: preferTags, limit = DEFAULT_LIMIT, explain, ...filters } = body;
    const found = await gateway.find(caller, {
      ...filters,
      minScore,
      preferTags,
      limit,
      signal: whileConnected(reply),
    });
    return discoveryDocument(found, gateway.search.tokens, explain);
  });

  app.post("/tools/provision", { schema: provision }, async ({ caller, body }) => {
    const { tool_ids, max_tools, context_tokens, min_score, prefer_tags, limit, ...filters } = body;
    const { tools, definitions, totalTokens, gatingApplied, omitted, queryId } = await gateway.search.provision(
      caller,
      {
        ...filters,
        minScore: min_score,
        preferTags: prefer_tags,
        toolIds: tool_ids,
        maxTools: max_tools && limit ? Math.min(max_tools, limit) : (max_tools ?? limit),
        contextTokens: context_tokens,
      },
    );
    return {
      tools: tools.map(({ tokenCount, ...tool }) => ({
        ...tool,
        parameters: tool.inputSchema,
        token_count: tokenCount,
      })),
      definitions: body.format && definitions.map((definition) => ({ ...definition })),
      metadata: {
        total_tokens: totalTokens,
        gating_applied: gatingApplied,
        omitted: omitted.map(({ toolId, reason, message }) => ({ tool_id: toolId, reason, message })),
        query_id: queryId,
      },
    };
  });

  app.post("/tools/execute/:tool_id", { schema: execute }, async ({ caller, params, body, headers }, reply) => {
    const target = { name: params.tool_id, arguments: body.parameters ?? {} };
    const signal = whileConnected(reply);
    const view = gateway.catalog.view(caller);
    const tool = view.get(target.name);
    // Set first, so that a failure has them too.
    reply.headers(deprecationHeaders(tool ? view.deprecationOf(tool) : view.sunsetOf(target.name)));
    const wishes = { version: body.version, client: body.client, region: body.region };
    if (body.dry_run) {
      const [planned] = (await gateway.calls.dryRun(caller, [target], { signal, routing: wishes })) as [DryRun];
      return { dry_run: dryRunDocument(planned) };
    }
    const { result, callId, deprecation, knownError } = await gateway.call(caller, {
      ...target,
      queryId: body.query_id,
      meta: readTrace(headers),
      signal,
      routing: wishes,
    });
    return { result, call_id: callId, deprecation, known_error: knownError };
  });
};
