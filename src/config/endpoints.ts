/** How each kind of source is reached. `sources/open-source.ts` has a case for each. */

import type { FunctionEndpoint } from "../domain/invocation.js";
import type { ToolDefinition } from "../domain/tool.js";
import type { JsonObject } from "../lib/json/values.js";
import type { AuthConfig } from "./auth.js";
import type { ServerConfig } from "./config.js";
import type { HealthCheck } from "./health-check.js";
import type { SandboxConfig } from "./sandbox.js";
import type { TlsConfig } from "./tls.js";

/** Where a service's `.proto` files are. With no `paths` and no `includeDirs`, nothing is read from the disk. */
export interface Protos {
  paths: string[];
  /** By the name that an import would use. */
  texts: Record<string, string>;
  includeDirs: string[];
}

export interface GrpcEndpoint extends Remote {
  kind: "grpc";
  url: string;
  protos: Protos;
}

export type Endpoint = FunctionEndpoint | EntryEndpoint;

/** What an entry in the config, or one that is registered, can describe. */
export type EntryEndpoint = CheckedEndpoint | PoolEndpoint;

export type CheckedEndpoint = DirectEndpoint & { healthCheck?: HealthCheck };

/** Several deployments of one server. There may be none for now. */
export interface PoolEndpoint {
  kind: "pool";
  /** The kind of its instances. */
  of: DirectEndpoint["kind"];
  instances: Instance[];
}

export interface Instance {
  /** Unique in its pool. Events and errors name it. */
  id: string;
  /** Changes with anything that may change what it lists, or for whom. */
  key: string;
  endpoint: CheckedEndpoint;
  version?: string;
  /** Absent for one that all tenants share. */
  tenant?: string;
  region?: string;
  weight: number;
  compatibleClients?: string[];
}

/** One program or one address. */
export type DirectEndpoint = McpEndpoint | RestEndpoint | OpenApiEndpoint | GrpcEndpoint;

export type McpEndpoint = StdioEndpoint | HttpEndpoint;

export interface StdioEndpoint {
  kind: "stdio";
  command: string;
  args: string[];
  /** Absolute. Absent means the gateway's own working folder. */
  cwd?: string;
  env: Record<string, string>;
  auth?: AuthConfig;
  sandbox?: SandboxConfig;
}

/** What every source on the network has. */
export interface Remote {
  url?: string;
  headers: Record<string, string>;
  auth?: AuthConfig;
  tls?: TlsConfig;
}

export interface HttpEndpoint extends Remote {
  /** `url` is for an entry that doesn't say: Streamable HTTP is tried first, then legacy SSE. */
  kind: "http" | "sse" | "url";
  url: string;
}

/** A service that an OpenAPI description describes. `url` takes the place of the servers that it names. */
export interface OpenApiEndpoint extends Remote {
  kind: "openapi";
  /** A `file:`, `http:` or `https:` URL, or the description itself. */
  spec: string | JsonObject;
  serverVariables: Record<string, string>;
}

/** Plain HTTP, where each tool's metadata says how it is called. `url` is what a relative `endpoint` starts from. */
export interface RestEndpoint extends Remote {
  kind: "rest";
  /** Those of `http_tools`. A registered server's are held in the store. */
  tools?: ToolDefinition[];
}

export const poolInstances = ({ endpoint }: Pick<ServerConfig, "endpoint">): readonly Instance[] =>
  endpoint.kind === "pool" ? endpoint.instances : [];
