export type { ConfigInput } from "./config/config.js";
export type { ToolResult } from "./domain/result.js";
export type { SafetyClass } from "./domain/safety-class.js";
export { type ErrorCode, GatewayError } from "./lib/errors.js";
export { createGateway, type Gateway, type GatewayOptions } from "./library/create-gateway.js";
export { keepRegistered, type Lease, type LeaseOptions } from "./library/lease.js";
export type { FunctionTool } from "./library/register-tool.js";
export type { ToolContext } from "./library/run-handler.js";
export type {
  CatalogOptions,
  CatalogResult,
  FindOptions,
  FindResult,
  ProvisionOptions,
  ProvisionResult,
} from "./library/search.js";
export type { EmbeddingProvider } from "./models/custom-embedder.js";
