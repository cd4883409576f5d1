import type { ToolMetadata } from "../domain/metadata.js";
import type { Profile, Quota, RateLimit } from "../domain/rights.js";
import type { SafetyClass } from "../domain/safety-class.js";
import type { ScreeningConfig, ScreeningInput } from "../domain/trust.js";
import type { AuthInput } from "./auth.js";
import type { Endpoint } from "./endpoints.js";
import type { GrpcInput } from "./grpc.js";
import type { HealthCheck } from "./health-check.js";
import type { NamedSecrets, NamedSecretsInput } from "./named-secrets.js";
import type { MissingValue } from "./problems.js";
import type { SandboxInput } from "./sandbox.js";
import type {
  AnalyticsConfig,
  AnalyticsInput,
  ApprovalsConfig,
  AuditConfig,
  AuditInput,
  DelegateConfig,
  OidcConfig,
  OidcInput,
  PolicyConfig,
  PolicyInput,
  RegistryConfig,
  RegistryInput,
} from "./sections.js";
import type { TlsInput } from "./tls.js";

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
  toolExposureMode: "direct_discovery" | "direct_flat" | "delegate";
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
  hasRegisteredTools?: boolean;
  /** How to reach the server, or why it is out of use. */
  endpoint: Endpoint | UnusableEndpoint;
  description?: string;
  domain: string;
  hint?: string;
  tags: string[];
  prefix: boolean;
  /** Absent means every tenant. */
  tenants?: string[];
  /** What a caller needs for anything that it offers. */
  requiredScopes: string[];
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

export interface UnusableEndpoint {
  /** `disabled` was the user's choice; `broken` needs mending. */
  kind: "disabled" | "broken";
  reason: string;
  missing?: MissingValue;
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

export const DEFAULT_CATALOG_SETTINGS: CatalogSettings = {
  inferRead: true,
  screening: { hold: "flagged", results: "mark" },
};

/** A program's own functions are screened as they are registered, and a change to its code is no cause for a hold. */
export function catalogSettings({ origin }: Pick<ServerConfig, "origin">, settings: CatalogSettings): CatalogSettings {
  return origin === "library" ? { ...settings, screening: { ...settings.screening, hold: "none" } } : settings;
}

/** Every server now in use: the config's first, then those that were registered. */
export interface ServerList {
  all(): readonly ServerConfig[];
  get(name: string): ServerConfig | undefined;
}

/** A config given in code. It has the keys of the config file, and variables such as `${TOKEN}` are expanded. */
export type ConfigInput = {
  mcpServers?: Record<string, ServerInput>;
  /** Gateways with one workspace and store share a catalog. The default is `default`. */
  workspace?: string;
  /** A PostgreSQL database for several nodes to share. The default is SQLite in the data folder. */
  database_url?: string;
  /** How long finds and calls go on from memory while that database is down. The default is 300. */
  max_outage_seconds?: number;
  /** Calls that name no region prefer instances in this one. */
  region?: string;
  tool_exposure_mode?: "direct_discovery" | "direct_flat" | "delegate";
  /** Ids of tools that are listed in every mode. */
  core_tools?: readonly string[];
  /** Offers MCP clients a tool with which an agent records a problem. The default is false. */
  report_problem?: boolean;
  domains?: Record<string, { description?: string; hint?: string }>;
  /** The most tools that a caller may ask for. The default is 50. */
  max_tools_per_request?: number;
  /** The largest token budget that a caller may ask for. The default is 20,000. */
  max_tool_tokens?: number;
  /** Over MCP, a larger result is replaced by a preview. The default is 10,000. */
  max_result_tokens?: number;
  /** Calls for each caller. The default is no limit. */
  rate_limit?: RateLimit;
  quota?: Quota;
  /** Who is asked to confirm a call through their client. The default is `people`. */
  approvals?: { ask?: "anyone" | "people" | "admins" | "nobody" };
  /** What to do with a call of each class. `strict` confirms all but reads. */
  policy?: PolicyInput;
  /** With false, only an annotation or an override can make a tool `read`. */
  infer_read?: boolean;
  /** Named sets of rights, for stdio clients and tokens. */
  profiles?: Record<string, Profile>;
  oidc?: OidcInput;
  screening?: ScreeningInput;
  audit?: AuditInput;
  analytics?: AnalyticsInput;
  secrets?: NamedSecretsInput;
  registry?: RegistryInput;
  http?: {
    auth?: "token" | "none";
    allowed_hosts?: readonly string[];
    allowed_origins?: readonly string[];
    drain_delay_seconds?: number;
    drain_seconds?: number;
  };
  /** The default is a small local model. `none` searches by keyword only. */
  embeddings?: "none" | { provider: "none"; model?: string } | LocalEmbeddingsInput | OpenAiEmbeddingsInput;
  /** The chat model, for `delegate` mode and `toolcaddy enrich`. `openai`, the default, is any compatible endpoint. */
  chat?: { provider?: "openai" | "anthropic"; url?: string; model: string; api_key?: string };
  /** The bounds on a sub-agent, in `delegate` mode. */
  delegate?: Partial<DelegateConfig>;
  /** Specialists by name: the tools that each owns (`*` matches any text), and the tool that reaches it. */
  agents?: Record<string, { description: string; tools?: readonly string[]; entry_tool: string; domain?: string }>;
  /** Whether search learns from the calls that follow it. The default is true, with a half-life of 60 days. */
  learning?: boolean | { enabled?: boolean; half_life_days?: number };
  /** How long the text of a search is kept. The default is 30, and with 0 it is never stored. */
  query_retention_days?: number;
};

type ServerInput = (CommandInput | UrlInput | RestInput | OpenApiInput | GrpcInput | PoolInput) &
  AuthInput & {
    health_check?: HealthCheck;
    description?: string;
    /** The default is the server's name. */
    domain?: string;
    /** Advice for the model on using this server's tools. */
    hint?: string;
    tags?: readonly string[];
    /** `false` also offers each tool under its own name, unless that clashes. */
    prefix?: boolean;
    disabled?: boolean;
    /** The default is every tenant. */
    tenants?: readonly string[];
    required_scopes?: readonly string[];
    sensitivity?: string;
    /** Offer only these tools. `*` matches any text. */
    allow_tools?: readonly string[];
    /** Never offer these tools. `*` matches any text. */
    deny_tools?: readonly string[];
    /** Metadata by the tool's own name. */
    tool_overrides?: Record<string, ToolOverrideInput>;
    /** The default is 60,000. */
    startup_timeout_ms?: number;
    /** The default is 120,000. */
    call_timeout_ms?: number;
    /** Stops the server after this long unused, even if a client has state in it. With 0 it is never stopped. */
    idle_timeout_ms?: number;
    /** Who shares a process or session. The default is `per_principal`; `shared` is for a server with no state. */
    connection?: "shared" | "per_principal" | "per_caller";
    /** The most processes or sessions for one account. The default is 256. */
    max_connections?: number;
    /** The default is 64. */
    max_concurrent_calls?: number;
    /** The default is 256. A call beyond it is refused as `busy`. */
    max_queued_calls?: number;
    /** Further attempts at a call that is safe to repeat. The default is 2. */
    retries?: number;
    /** The default is 5 failures in a row, then 10,000 ms. */
    circuit_breaker?: { failures?: number; cooldown_ms?: number };
    /** What the server is told that it may ask of a client. The default is all three. */
    client_features?: readonly ("elicitation" | "sampling" | "roots")[];
  };

/** An instance takes from the entry whatever it does not say itself. */
type PoolInput = (Partial<CommandInput> | Partial<UrlInput>) & { instances: readonly InstanceInput[] };

type InstanceInput = (Partial<CommandInput> | Partial<UrlInput>) &
  AuthInput & {
    id?: string;
    version?: string;
    /** Only this tenant uses it. */
    tenant?: string;
    region?: string;
    /** The default is 1. */
    weight?: number;
    compatible_clients?: readonly string[];
    health_check?: HealthCheck;
  };

interface CommandInput {
  type?: "stdio";
  command: string;
  args?: readonly (string | number | boolean)[];
  env?: Record<string, string | number | boolean | undefined>;
  envFile?: string;
  cwd?: string;
  sandbox?: SandboxInput;
}

interface UrlInput {
  /** Without it, Streamable HTTP is tried first, then legacy SSE. */
  type?: "http" | "sse";
  url: string;
  headers?: Record<string, string>;
  tls?: TlsInput;
}

interface OpenApiInput extends Partial<Omit<UrlInput, "type">> {
  type: "openapi";
  /** A file, a URL, or the description itself. */
  spec: string | object;
  server_variables?: Record<string, string | number>;
}

interface RestInput extends Partial<Omit<UrlInput, "type">> {
  type: "rest";
  http_tools: readonly (ToolOverrideInput & {
    name: string;
    /** A path under `url`, or a whole URL. `{name}` stands for an argument. */
    endpoint?: string;
    /** The default is POST. */
    method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
    inputSchema?: Record<string, unknown>;
  })[];
}

interface ToolOverrideInput {
  description?: string;
  safety?: SafetyClass;
  domain?: string;
  tags?: readonly string[];
  /** Verb and object pairs, such as `create:issue`. */
  capabilities?: readonly string[];
  timeout_ms?: number;
  active?: boolean;
  /** The rest of the tool metadata, such as `owner`: see docs/metadata.md. */
  [key: string]: unknown;
}

interface CommonEmbeddingsInput {
  query_prefix?: string;
  document_prefix?: string;
  /** False leaves the tools to a worker that embeds through SQL: see docs/sql.md. */
  embed_tools?: boolean;
}

interface LocalEmbeddingsInput extends CommonEmbeddingsInput {
  provider?: "local";
  /** A repository on the Hugging Face Hub. */
  model?: string;
  revision?: string;
  /** A folder to read the model from, in place of a download. */
  folder?: string;
  /** The ONNX file within the repository or folder. */
  file?: string;
  pooling?: "mean" | "cls";
}

interface OpenAiEmbeddingsInput extends CommonEmbeddingsInput {
  provider: "openai";
  /** The base URL of an OpenAI-compatible API. The default is OpenAI's. */
  url?: string;
  model?: string;
  api_key?: string;
  dimensions?: number;
  batch_size?: number;
}
