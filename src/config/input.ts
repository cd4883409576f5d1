import type { Profile, Quota, RateLimit } from "../domain/rights.js";
import type { SafetyClass } from "../domain/safety-class.js";
import type { ScreeningInput } from "../domain/trust.js";
import type { AnalyticsInput } from "./analytics.js";
import type { AuditInput } from "./audit.js";
import type { AuthInput } from "./auth.js";
import type { DelegateConfig } from "./delegate.js";
import type { GrpcInput } from "./grpc.js";
import type { HealthCheck } from "./health-check.js";
import type { NamedSecretsInput } from "./named-secrets.js";
import type { OidcInput } from "./oidc.js";
import type { PolicyInput } from "./policy.js";
import type { RegistryInput } from "./registry.js";
import type { SandboxInput } from "./sandbox.js";
import type { TlsInput } from "./tls.js";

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
