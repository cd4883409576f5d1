import { z } from "zod";
import { profilesSchema, quotaSchema, rateLimitSchema } from "../domain/rights.js";
import { screeningSchema } from "../domain/trust.js";
import { isJsonObject } from "../lib/json/values.js";
import type { Config, EmbeddingsConfig } from "./config.js";
import { resolveDatabaseUrl } from "./database.js";
import { type ConfigDocument, invalidConfig, type KeyPath } from "./document.js";
import { SECTION_KEYS } from "./entries.js";
import type { ConfigLocation } from "./location.js";
import { chatSchema, EMBEDDINGS_KEYS, embeddingsSchema, resolveChat, resolveEmbeddings } from "./models.js";
import { namedSecretsSchema, resolveNamedSecrets } from "./named-secrets.js";
import { describeIssue, EntryProblem, misspellings, PARSED_ONCE } from "./problems.js";
import { requireRestrictionsRead } from "./restricting-keys.js";
import {
  analyticsSchema,
  approvalsSchema,
  auditSchema,
  delegateSchema,
  oidcSchema,
  policySchema,
  registrySchema,
} from "./sections.js";
import { count, countFromZero } from "./values.js";

const text = z.string().min(1);
const texts = z.array(text).default([]);
const refused = (error: string) => z.never({ error }).optional();
const perServer = refused("a tool list belongs in a server's entry");
const exposure = z.enum(["direct_discovery", "direct_flat", "delegate"]).optional();
const domainSchema = z.object({ description: z.string().optional(), hint: z.string().optional() });
const httpSchema = z.object({
  auth: z.enum(["token", "none"]).default("token"),
  allowed_hosts: texts,
  allowed_origins: texts,
  drain_delay_seconds: countFromZero.default(0),
  drain_seconds: countFromZero.default(25),
});

const agentSchema = z.strictObject({ description: text, tools: texts, entry_tool: text, domain: text.optional() });
const learningSchema = z.strictObject({ enabled: z.boolean().default(true), half_life_days: count.default(60) });

const settingsSchema = z.object({
  workspace: text.optional(),
  region: text.optional(),
  tool_exposure_mode: exposure,
  mcp: z.object({ tool_exposure_mode: exposure }).optional(),
  core_tools: texts,
  report_problem: z.boolean().default(false),
  domains: z.record(z.string(), domainSchema).default({}),
  max_tools_per_request: count.default(50),
  max_tool_tokens: count.default(20_000),
  max_result_tokens: count.default(10_000),
  rate_limit: rateLimitSchema.optional(),
  quota: quotaSchema.optional(),
  approvals: approvalsSchema.prefault({}),
  policy: policySchema,
  infer_read: z.boolean().default(true),
  profiles: profilesSchema,
  oidc: oidcSchema.optional(),
  screening: screeningSchema.prefault({}),
  analytics: analyticsSchema.prefault({}),
  audit: auditSchema.prefault({}),
  secrets: namedSecretsSchema,
  registry: registrySchema.prefault({}),
  http: httpSchema.prefault({}),
  embeddings: embeddingsSchema.prefault({}),
  chat: chatSchema.optional(),
  delegate: delegateSchema.prefault({}),
  agents: z.record(text, agentSchema).default({}),
  learning: z.preprocess((value) => (typeof value === "boolean" ? { enabled: value } : (value ?? {})), learningSchema),
  query_retention_days: countFromZero.default(30),
  database_url: text.optional(),
  max_outage_seconds: countFromZero.default(300),
  allow_tools: perServer,
  deny_tools: perServer,
});
const SETTING_KEYS = Object.keys(settingsSchema.shape).filter((key) => key !== "mcp");

type Settings = Omit<Config, "file" | "workspace" | "servers" | "warnings"> & { workspace?: string };

/** Reads all but the servers. A bad setting stops the load, as there is no safe guess at what it meant. */
export function readSettings(document: ConfigDocument, origin: ConfigLocation, warnings: string[]): Settings {
  requireRestrictionsRead(document, origin, (key, value) => settingsSchema.safeParse({ [key]: value }).success);
  const present = Object.entries(document.root).filter(([, value]) => value !== null);
  const result = settingsSchema.safeParse(Object.fromEntries(present), PARSED_ONCE);
  if (!result.success) {
    const [issue] = result.error.issues as [z.core.$ZodIssue];
    throw invalidConfig(document.locate(issue.path), describeIssue(issue));
  }
  const settings = result.data;
  warnings.push(...ignoredKeys(document, origin, Object.keys(settings.domains)));

  let embeddings: EmbeddingsConfig = { provider: "none" };
  try {
    embeddings = resolveEmbeddings(settings.embeddings, origin);
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    warnings.push(`${document.locate(["embeddings"])}: "embeddings": ${error.message}, so search is by keyword only.`);
  }
  if (embeddings.embedTools === false && !settings.database_url) {
    const place = document.locate(["embeddings", "embed_tools"]);
    warnings.push(`${place}: "embed_tools" is ignored, since a worker needs a "database_url".`);
  }
  let databaseUrl: string | undefined;
  try {
    databaseUrl = settings.database_url && resolveDatabaseUrl(settings.database_url, origin);
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    throw invalidConfig(document.locate(["database_url"]), `"database_url": ${error.message}`);
  }
  const { auth, allowed_hosts: allowedHosts, allowed_origins: allowedOrigins } = settings.http;
  return {
    workspace: settings.workspace ?? (databaseUrl && "default"),
    databaseUrl,
    maxOutageSeconds: settings.max_outage_seconds,
    region: settings.region,
    toolExposureMode: settings.tool_exposure_mode ?? settings.mcp?.tool_exposure_mode ?? "direct_discovery",
    coreTools: [...new Set(settings.core_tools)],
    reportProblem: settings.report_problem,
    domains: settings.domains,
    maxToolsPerRequest: settings.max_tools_per_request,
    maxToolTokens: settings.max_tool_tokens,
    maxResultTokens: settings.max_result_tokens,
    rateLimit: settings.rate_limit,
    quota: settings.quota,
    approvals: settings.approvals,
    inferRead: settings.infer_read,
    profiles: settings.profiles,
    oidc: settings.oidc,
    screening: settings.screening,
    analytics: settings.analytics,
    audit: settings.audit,
    secrets: resolveNamedSecrets(settings.secrets, origin),
    registry: settings.registry,
    policy: settings.policy,
    http: { auth, allowedHosts, allowedOrigins },
    drain: { delaySeconds: settings.http.drain_delay_seconds, seconds: settings.http.drain_seconds },
    embeddings,
    chat: settings.chat && resolveChat(settings.chat, origin),
    delegate: settings.delegate,
    agents: Object.entries(settings.agents).map(([name, { entry_tool, ...agent }]) => ({
      name,
      ...agent,
      entryTool: entry_tool,
    })),
    learning: { enabled: settings.learning.enabled, halfLifeDays: settings.learning.half_life_days },
    queryRetentionDays: settings.query_retention_days,
  };
}

function ignoredKeys({ root, locate }: ConfigDocument, origin: ConfigLocation, domains: string[]): string[] {
  const keysOf = (value: unknown) => (isJsonObject(value) ? Object.keys(value) : []);
  const slips = (path: KeyPath, value: unknown, known: string[]) =>
    misspellings(keysOf(value), known).map(({ key, message }) => `${locate([...path, key])}: ${message}`);
  const misplaced = keysOf(root.mcp).filter((key) => key !== "tool_exposure_mode" && SETTING_KEYS.includes(key));
  return [
    // Gemini has a `coreTools` of its own.
    ...slips([], root, [...SECTION_KEYS, ...SETTING_KEYS, ...(origin.gemini ? ["coreTools"] : [])]),
    ...slips(["mcp"], root.mcp, ["servers", "tool_exposure_mode", "allowed", "excluded"]),
    ...slips(["http"], root.http, Object.keys(httpSchema.shape)),
    ...slips(["embeddings"], root.embeddings, EMBEDDINGS_KEYS),
    ...domains.flatMap((name) =>
      slips(["domains", name], isJsonObject(root.domains) && root.domains[name], Object.keys(domainSchema.shape)),
    ),
    ...misplaced.map((key) => `${locate(["mcp", key])}: "${key}" is ignored under "mcp". Move it to the top level.`),
  ];
}
