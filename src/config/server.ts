import { z } from "zod";
import { checkMetadata, toolMetadataSchema } from "../domain/metadata.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import { ENDPOINT_KEYS, readEndpoint } from "./addresses.js";
import { AUTH_KEYS, readAuth } from "./auth.js";
import { CLIENT_FEATURES, type ServerConfig } from "./config.js";
import type { ConfigDocument } from "./document.js";
import type { DirectEndpoint, EntryEndpoint } from "./endpoints.js";
import type { ServerEntry } from "./entries.js";
import { endpointSecrets, suppliedCredentials } from "./entry-secrets.js";
import { readHealthCheck } from "./health-check.js";
import { withHttpToolMetadata } from "./http-tools.js";
import { readPool } from "./instances.js";
import type { ConfigLocation } from "./location.js";
import { describePath, EntryProblem, misspellings, parseEntry } from "./problems.js";
import { checkAccessKeys } from "./restricting-keys.js";
import { readSandbox } from "./sandbox.js";
import { readTls } from "./tls.js";
import { isToolListKey, readToolFilter } from "./tool-filter.js";
import { count, countFromZero, duration } from "./values.js";
import { Variables } from "./variables.js";

const STARTUP_TIMEOUT_MS = 60_000;
const CALL_TIMEOUT_MS = 120_000;
const IDLE_TIMEOUT_MS = 10 * 60_000;
/** A timer set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** `timeout` is in seconds for Cline and Roo Code, which stop at an hour, and in milliseconds for other clients. */
const LONGEST_TIMEOUT_IN_SECONDS = 3600;

const flag = z.union([z.boolean(), z.stringbool()], "expected true or false");
const switchSchema = z.object({ disabled: flag, enabled: flag }).partial();
export const serverOptionsSchema = z
  .object({
    description: z.string(),
    domain: z.string().trim(),
    category: z.string().trim(),
    hint: z.string(),
    tags: z.array(z.string().min(1)),
    prefix: flag,
    tenants: z.array(z.string().min(1)),
    required_scopes: z.array(z.string().min(1)),
    sensitivity: z.string().min(1),
    tool_overrides: z.record(z.string(), toolMetadataSchema.superRefine(checkMetadata)),
    startup_timeout_ms: duration,
    startup_timeout_sec: duration,
    call_timeout_ms: duration,
    tool_timeout_sec: duration,
    idle_timeout_ms: countFromZero,
    connection: z.enum(["shared", "per_principal", "per_caller"]),
    max_connections: count,
    max_concurrent_calls: count,
    max_queued_calls: countFromZero,
    retries: countFromZero,
    circuit_breaker: z.strictObject({ failures: count, cooldown_ms: duration }).partial(),
    client_features: z.array(z.enum(CLIENT_FEATURES)),
  })
  .partial();
const EXPANDED_KEYS = [...ENDPOINT_KEYS, ...AUTH_KEYS, "sandbox", "tls", "instances", "health_check"];
const KNOWN_KEYS = [...EXPANDED_KEYS, ...Object.keys({ ...switchSchema.shape, ...serverOptionsSchema.shape })];

interface Surroundings {
  document: ConfigDocument;
  origin: ConfigLocation;
  warnings: string[];
  readSecret(name: string): Promise<string>;
}

/** A fault in the entry marks this server as broken, and harms no other. */
export async function readServer(
  entry: ServerEntry,
  { document, origin, warnings, readSecret }: Surroundings,
): Promise<ServerConfig> {
  const { name, path, value } = entry;
  const warn = (message: string) =>
    warnings.push(`${document.locate(path)}: server ${JSON.stringify(name)}: ${message}`);
  let server = {
    name,
    origin: "config" as const,
    ...readServerOptions(name, {}, false),
    admitsTool: (_tool: string) => false,
    namedTools: [] as string[],
    secrets: [],
  };
  try {
    if (!isJsonObject(value)) throw new EntryProblem('expected an object with a "command" or a "url"');
    const raw = Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null && item !== undefined));
    const off = entry.excluded ?? switchedOff(raw);
    if (off) return { ...server, endpoint: { kind: "disabled", reason: off } };

    checkAccessKeys(raw, warn);
    for (const { message } of misspellings(Object.keys(raw), KNOWN_KEYS)) warn(message);
    if (name.trim() === "") throw new EntryProblem("its name is empty");
    assertNoListRepeated(entry, document);
    const gemini = origin.gemini || "httpUrl" in raw;
    server = {
      ...server,
      ...readServerOptions(name, raw, gemini),
      ...readToolFilter(name, raw, entry.deniedTools, warn),
    };
    server.namedTools.push(...server.toolOverrides.keys());

    const { inputs, mcp } = document.root;
    const variables = new Variables({ ...origin, gemini }, inputs ?? (isJsonObject(mcp) ? mcp.inputs : undefined));
    await variables.loadSecrets(
      EXPANDED_KEYS.map((key) => raw[key]),
      readSecret,
    );
    const endpoint = await readEntryEndpoint(raw, variables, origin);
    const { supplied } = variables;
    return {
      ...server,
      endpoint,
      secrets: endpointSecrets(endpoint, supplied),
      suppliedCredentials: suppliedCredentials(supplied),
    };
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    const reason = `${error.message} (${document.locate(path)})`;
    return { ...server, endpoint: { kind: "broken", reason, missing: error.missing } };
  }
}

/** Where a server is, and all that it takes to get in. */
export function readEntryEndpoint(
  raw: JsonObject,
  variables: Variables,
  origin: ConfigLocation,
): Promise<EntryEndpoint> {
  const readOne = async (entry: JsonObject) => {
    const endpoint = await readDirectAccess(entry, variables, origin);
    const healthCheck = readHealthCheck(entry, endpoint, variables);
    return healthCheck ? { ...endpoint, healthCheck } : endpoint;
  };
  return raw.instances === undefined ? readOne(raw) : readPool(raw, readOne);
}

async function readDirectAccess(
  raw: JsonObject,
  variables: Variables,
  origin: ConfigLocation,
): Promise<DirectEndpoint> {
  const address = await readEndpoint(raw, variables, origin);
  const auth = readAuth(raw, address, variables);
  const sandbox = readSandbox(raw, address, variables, origin);
  const tls = readTls(raw, address, variables, origin);
  variables.assertAllSet();
  return { ...address, ...(auth && { auth }), ...(sandbox && { sandbox }), ...(tls && { tls }) };
}

function switchedOff(raw: JsonObject): string | undefined {
  const { disabled, enabled } = parseEntry(switchSchema, raw);
  if (disabled) return '"disabled" is true in the config';
  return enabled === false ? '"enabled" is false in the config' : undefined;
}

/** Only the last of a repeated key is kept, and a tool list must never be dropped. */
function assertNoListRepeated({ path }: ServerEntry, { repeats }: ConfigDocument): void {
  const repeated = repeats.find(
    (repeat) => path.every((key, index) => repeat[index] === key) && isToolListKey(String(repeat[path.length])),
  );
  if (repeated) throw new EntryProblem(`${describePath(repeated.slice(path.length))} appears twice; merge the two`);
}

export function readServerOptions(name: string, raw: JsonObject, gemini = false) {
  const options = parseEntry(serverOptionsSchema, raw);
  const { timeout } = raw;
  const surelyMs = typeof timeout === "number" && timeout > (gemini ? 0 : LONGEST_TIMEOUT_IN_SECONDS);
  return {
    description: options.description || undefined,
    domain: options.domain || options.category || name,
    hint: options.hint || undefined,
    tags: options.tags ?? [],
    prefix: options.prefix ?? true,
    tenants: options.tenants,
    requiredScopes: options.required_scopes ?? [],
    sensitivity: options.sensitivity,
    toolOverrides: withHttpToolMetadata(raw, new Map(Object.entries(options.tool_overrides ?? {}))),
    startupTimeoutMs: timerMs(options.startup_timeout_ms, options.startup_timeout_sec, STARTUP_TIMEOUT_MS),
    callTimeoutMs: timerMs(options.call_timeout_ms, options.tool_timeout_sec, surelyMs ? timeout : CALL_TIMEOUT_MS),
    idleTimeoutMs: timerMs(options.idle_timeout_ms, undefined, IDLE_TIMEOUT_MS),
    keepsState: options.idle_timeout_ms === undefined || options.connection === "per_caller",
    connection: options.connection ?? "per_principal",
    maxConnections: options.max_connections ?? 256,
    maxConcurrentCalls: options.max_concurrent_calls ?? 64,
    maxQueuedCalls: options.max_queued_calls ?? 256,
    retries: options.retries ?? 2,
    circuitBreaker: {
      failures: options.circuit_breaker?.failures ?? 5,
      cooldownMs: timerMs(options.circuit_breaker?.cooldown_ms, undefined, 10_000),
    },
    clientFeatures: options.client_features ?? CLIENT_FEATURES,
  };
}

function timerMs(ms: number | undefined, seconds: number | undefined, fallbackMs: number): number {
  return Math.min(Math.ceil(ms ?? (seconds === undefined ? fallbackMs : seconds * 1000)), LONGEST_TIMER_MS);
}
