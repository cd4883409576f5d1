import type { ToolMetadata } from "../domain/metadata.js";
import type { Profile, Quota, RateLimit } from "../domain/rights.js";
import type { ScreeningConfig } from "../domain/trust.js";
import type { AnalyticsConfig } from "./analytics.js";
import type { ApprovalsConfig } from "./approvals.js";
import type { AuditConfig } from "./audit.js";
import type { DelegateConfig } from "./delegate.js";
import type { Endpoint } from "./endpoints.js";
import type { NamedSecrets } from "./named-secrets.js";
import type { OidcConfig } from "./oidc.js";
import type { PolicyConfig } from "./policy.js";
import type { Lack } from "./problems.js";
import type { RegistryConfig } from "./registry.js";

/** The config after reading: one shape whichever client wrote the file, with variables and paths resolved. */
export interface Config {
  /** The file's real path, if there is a file. */
  file?: string;
  workspace: string;
  /** What tells a file's config from others: its path as given, its real path, and each server entry's fingerprint. */
  identity?: {
    path: string;
    file: string;
    entries: Record<string, string>;
    /** It sets `workspace`. */
    named: boolean;
  };
  /** Absent means SQLite in the data folder. */
  databaseUrl?: string;
  /** How long finds and calls go on without news from the database. */
  maxOutageSeconds: number;
  /** Where this gateway runs. Calls that name no region prefer instances in this one. */
  region?: string;
  /** The file's. A gateway adds those that are registered, after them. */
  servers: ServerConfig[];
  /** What was odd but harmless, as sentences for the log and `status`. */
  warnings: string[];
  exposure: "direct_discovery" | "direct_flat" | "delegate";
  coreTools: string[];
  /** Whether MCP clients are offered `report_problem`. */
  reportProblem: boolean;
  domains: Record<string, { description?: string; hint?: string }>;
  maxToolsPerRequest: number;
  maxToolTokens: number;
  /** A larger result is replaced by a preview, in `direct_discovery` and for a sub-agent. */
  maxResultTokens: number;
  /** Calls for each caller. Absent means no limit. */
  rateLimit?: RateLimit;
  quota?: Quota;
  approvals: ApprovalsConfig;
  policy: PolicyConfig;
  /** With false, only an annotation or the operator can make a tool `read`. */
  inferRead: boolean;
  profiles: Record<string, Profile>;
  oidc?: OidcConfig;
  screening: ScreeningConfig;
  audit: AuditConfig;
  analytics: AnalyticsConfig;
  secrets: NamedSecrets;
  /** What may be done by way of the registry's API. */
  registry: RegistryConfig;
  http: { auth: "token" | "none"; allowedHosts: string[]; allowedOrigins: string[] };
  /** At a shutdown: how long a balancer gets to notice, and then the calls in flight to finish. */
  drain: { delaySeconds: number; seconds: number };
  embeddings: EmbeddingsConfig;
  /** The model that `enrich` and `delegate` mode ask, or why it can't be used. */
  chat?: ChatConfig | { problem: string };
  delegate: DelegateConfig;
  agents: AgentConfig[];
  learning: { enabled: boolean; halfLifeDays: number };
  /** How long the text of a search is kept. With 0 it is never stored. */
  queryRetentionDays: number;
}

/** A specialist that owns some tools, and is reached through one. */
export interface AgentConfig {
  name: string;
  description: string;
  /** Tool ids, in which `*` matches any text. */
  tools: string[];
  /** The id of the tool that reaches it. */
  entryTool: string;
  domain?: string;
}

export interface ChatConfig {
  /** Whose wire format the endpoint speaks. */
  provider: "openai" | "anthropic";
  /** The base URL, to which `/chat/completions` or `/messages` is added. */
  url: string;
  model: string;
  apiKey?: string;
}

export const CLIENT_FEATURES = ["elicitation", "sampling", "roots"] as const;

export interface ServerConfig {
  name: string;
  /** Who declared it. A server from the API is not trusted with files, variables, secrets or the network at large. */
  origin: "config" | "api" | "library";
  /** Its tools are registered: the store holds its listing, and the server is never asked for one. */
  held?: boolean;
  /** How to reach the server, or why it is out of use. */
  endpoint: Endpoint | Unusable;
  description?: string;
  domain: string;
  hint?: string;
  tags: string[];
  prefix: boolean;
  /** Absent means every tenant. */
  tenants?: string[];
  /** What a caller needs for anything that it offers. */
  scopes: string[];
  /** The label of whatever it offers that has none of its own. */
  sensitivity?: string;
  /** The entry's allow and deny lists, applied to a tool's own name. */
  admitsTool(name: string): boolean;
  /** Each tool that the lists and overrides name outright. */
  namedTools: string[];
  toolOverrides: ReadonlyMap<string, ToolMetadata>;
  startupTimeoutMs: number;
  callTimeoutMs: number;
  /** With 0 it is never stopped for being idle. */
  idleTimeoutMs: number;
  /** It is not stopped for being idle while a live caller may have state in it. */
  keepsState: boolean;
  /** Who shares a connection that can hold state: everyone, the sessions of one principal, or nobody. */
  connection: "shared" | "per_principal" | "per_caller";
  maxConnections: number;
  maxConcurrentCalls: number;
  maxQueuedCalls: number;
  /** Further attempts at a call that is safe to repeat. */
  retries: number;
  /** Set on an instance's view of its server. The pool does the retrying, so that a call can go elsewhere at once. */
  pooled?: true;
  circuitBreaker: { failures: number; cooldownMs: number };
  /** What the server is told that it may ask of a client. */
  clientFeatures: readonly (typeof CLIENT_FEATURES)[number][];
  /** Values that must never be shown: what variables supplied, and credentials in `env`, headers and the URL. */
  secrets: string[];
  /** Those that named secrets, and variables named as credentials, supplied. They are taken out of results too. */
  suppliedCredentials?: string[];
}

export interface Unusable {
  /** `disabled` was the user's choice; `broken` needs mending. */
  kind: "disabled" | "broken";
  reason: string;
  lacks?: Lack;
}

export type EmbeddingsConfig = (LocalEmbeddings | OpenAiEmbeddings | NoEmbeddings) & {
  /** False when a worker embeds the tools through SQL, and nodes embed only queries. */
  embedTools?: boolean;
};

interface NoEmbeddings {
  provider: "none";
  /** The name of the model that a worker uses for the SQL surface. */
  model?: string;
}

interface Prefixes {
  queryPrefix: string;
  documentPrefix: string;
}

export interface LocalEmbeddings extends Prefixes {
  provider: "local";
  /** A repository on the Hugging Face Hub. With neither this nor `folder`, the default model is used. */
  model?: string;
  revision?: string;
  /** An absolute folder to read the model from, in place of a download. */
  folder?: string;
  /** The ONNX file within the repository or folder. */
  file?: string;
  pooling: "mean" | "cls";
}

export interface OpenAiEmbeddings extends Prefixes {
  provider: "openai";
  /** The base URL, to which `/embeddings` is added. */
  url: string;
  model: string;
  apiKey?: string;
  dimensions?: number;
  batchSize: number;
}

/** The settings that bear on what a listing's tools become. */
export type CatalogSettings = Pick<Config, "inferRead" | "screening">;

export const DEFAULT_SETTINGS: CatalogSettings = { inferRead: true, screening: { hold: "flagged", results: "mark" } };

/** A program's own functions are screened as they are registered, and a change to its code is no cause for a hold. */
export function settingsFor({ origin }: Pick<ServerConfig, "origin">, settings: CatalogSettings): CatalogSettings {
  return origin === "library" ? { ...settings, screening: { ...settings.screening, hold: "none" } } : settings;
}

/** Every server now in use: the config's first, then those that were registered. */
export interface ServerList {
  all(): readonly ServerConfig[];
  get(name: string): ServerConfig | undefined;
}
