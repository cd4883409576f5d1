/** The parts that several routes share. Response schemas type and describe replies; they are not run. */

import { z } from "zod";
import { SAFETY_CLASSES } from "../domain/safety-class.js";
import { jsonObject } from "../lib/json/object-schema.js";

/** Many languages send null for a field that is not set. */
export const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);

export const oneOrMany = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));

export const safetyClass = z.enum(SAFETY_CLASSES);
export const toolStatus = z.enum(["active", "inactive", "quarantined", "invalid"]);
const toolOrigin = z.enum(["registered", "synced"]);
export const toolIdParams = z.object({ tool_id: z.string() });
export const pendingServers = z.array(z.string()).describe("Servers whose first listing is still under way");

export const deprecation = z.object({
  message: z.string(),
  deprecated_on: z.string().optional(),
  sunset_on: z.string().optional(),
  successor: z.string().optional().describe("The id of a tool that this caller may use"),
  changelog_url: z.string().optional(),
});

const toolSummary = z.object({
  tool_id: z.string(),
  server: z.string(),
  name: z.string().describe("The tool's own name at its source"),
  description: z.string(),
  estimated_tokens: z.int(),
  safety: safetyClass,
  deprecation: deprecation.optional(),
});

const hit = toolSummary.extend({
  score: z.number().min(0).max(1),
  matched_tags: z.array(z.string()),
  offered_as: z
    .object({ role: z.enum(["prerequisite", "agent"]), of: z.string(), reason: z.string() })
    .optional()
    .describe("Set on a tool that is offered for the sake of another, whose id is `of`"),
  explanation: z
    .object({ step: z.string().optional(), signals: z.record(z.string(), z.number()) })
    .optional()
    .describe("With `explain`: the step that it answers, and what each signal added"),
});

export const discovery = z.object({
  tools: z.array(hit),
  omitted_tools: z.array(z.string()).optional().describe("Tools that the query names, but the limit left out"),
  confident: z.boolean().describe("False when probably nothing fits"),
  unmet_steps: z.array(z.string()).optional().describe("The steps, of several, that probably nothing fits"),
  search_mode: z.enum(["hybrid", "keyword"]),
  degraded: z.string().optional().describe("Why the configured model took no part"),
  pending_servers: pendingServers,
  query_id: z.string(),
  timestamp: z.iso.datetime(),
});

export const registryEntry = toolSummary.extend({
  alias: z.string().optional(),
  title: z.string().optional(),
  status: toolStatus,
  status_reason: z.string().optional(),
  domain: z.string(),
  tags: z.array(z.string()),
  capabilities: z.array(z.string()),
  inputSchema: jsonObject,
  outputSchema: jsonObject.optional(),
  annotations: jsonObject.optional(),
  origin: toolOrigin.optional(),
  registry_version: z.int().optional().describe("Its place in its history"),
  fingerprint: z.string(),
  changed_at: z.iso.datetime(),
  metadata: jsonObject,
});

export const ifMatch = z.looseObject({
  "if-match": z.string().optional().describe("The tool's ETag, or its registry_version. 412 if it has changed since"),
});

export const toolFilter = z.strictObject({
  server: oneOrMany(z.string()).optional(),
  domain: z.string().optional(),
  tag: oneOrMany(z.string()).optional(),
  capability: oneOrMany(z.string()).optional(),
  safety: oneOrMany(safetyClass).optional(),
  status: oneOrMany(toolStatus).optional(),
  owner: oneOrMany(z.string()).optional(),
  environment: oneOrMany(z.string()).optional(),
  sensitivity: oneOrMany(z.string()).optional(),
  origin: oneOrMany(toolOrigin).optional(),
  text: z.string().max(500).optional().describe("Words that must all be in its id, title, description or summary"),
});

export const importReply = z.object({
  tools: z.array(
    z.object({
      tool_id: z.string(),
      server: z.string(),
      name: z.string(),
      status: toolStatus,
      status_reason: z.string().optional(),
      registry_version: z.int(),
      outcome: z.enum(["created", "updated", "unchanged"]),
    }),
  ),
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  warnings: z.array(z.string()),
});

export type ImportReply = z.infer<typeof importReply>;
export type ToolSummary = z.infer<typeof toolSummary>;
export type Discovery = z.infer<typeof discovery>;
export type RegistryEntry = z.infer<typeof registryEntry>;
