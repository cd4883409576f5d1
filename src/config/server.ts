/**
 * The keys of a server's entry, and how an entry is read. To add one, add an entry to `serverOptionsSchema` and read it,
 * in camel case, from the `ServerConfig`: `max_connections` is `server.maxConnections`.
 */

import { z } from "zod";
import { innerSchema, key, keyEntries, keyFacts, keyNames } from "../domain/keys.js";
import { checkMetadata, type ToolMetadata, toolMetadataSchema } from "../domain/metadata.js";
import { asObject, isJsonObject, type JsonObject } from "../lib/json/values.js";
import { addressSchema, type EntryContext } from "./addresses.js";
import { authKeys, readAuth } from "./auth.js";
import { clientOfEntry, withClientOAuth } from "./clients/oauth.js";
import type { ServerConfig } from "./config.js";
import type { ConfigDocument } from "./document.js";
import type { ServerEntry } from "./entries.js";
import { endpointSecrets, suppliedCredentials } from "./entry-secrets.js";
import { healthCheckKeys, poolKeys, readHealthCheck, readPool } from "./instances.js";
import type { ConfigLocation } from "./location.js";
import { describePath, EntryProblem, misspellings, nearMiss, parseEntry } from "./problems.js";
import { readSandbox, sandboxKeys } from "./sandbox.js";
import { readScriptEntries } from "./saved-scripts.js";
import {
  type CheckedEndpoint,
  ENDPOINT_KEYS,
  type EntryEndpoint,
  readEndpoint,
  readHttpTools,
} from "./source-kinds.js";
import { readTls, tlsKeys } from "./tls.js";
import { isToolListKey, readToolFilter, toolListKeys } from "./tool-filter.js";
import { camelKeys, count, countFromZero, duration, flag, text, texts, timerMs, toTimerMs } from "./values.js";
import { Variables } from "./variables.js";

const CLIENT_FEATURES = ["elicitation", "sampling", "roots"] as const;
export const STARTUP_TIMEOUT_MS = 60_000;
const IDLE_TIMEOUT_MS = 10 * 60_000;
/** `timeout` is in seconds for Cline and Roo Code, which stop at an hour, and in milliseconds for other clients. */
const LONGEST_TIMEOUT_IN_SECONDS = 3600;
const CLINE_KEYS = ["autoApprove", "alwaysAllow", "transportType"];
const CLINE_FILE = /(mcp_settings|[\\/]\.(roo|cline|kilocode)[\\/]mcp)\.json$/;

const breakerSchema = z.strictObject({
  failures: key(count.default(5), "The failures in a row that open it."),
  cooldown_ms: key(timerMs.default(10_000), "How long calls are then refused."),
});

export const serverOptionsSchema = z.object({
  // What it offers
  description: key(z.string().optional(), "What the server is for."),
  hint: key(z.string().optional(), "Advice for the model on using its tools."),
  domain: key(z.string().trim().optional(), "The group that its tools belong to.", {
    default: "The server's name",
    registrable: true,
  }),
  category: key(z.string().trim().optional(), "Another name for `domain`.", { registrable: true }),
  tags: key(texts.default([]), "Tags for all of its tools.", { registrable: true }),
  prefix: key(flag.default(true), "`false` also offers each tool under its own name, unless that clashes."),
  tool_overrides: key(
    z.record(z.string(), toolMetadataSchema.superRefine(checkMetadata)).default({}),
    "Metadata, by a tool's own name or id.",
    { restricts: "access" },
  ),

  // Who may use it, and what it may ask for
  tenants: key(texts.optional(), "The tenants that may use it.", {
    default: "Every tenant",
    restricts: "access",
    registrable: true,
  }),
  required_scopes: key(texts.default([]), "The scopes that a caller needs for anything that it offers.", {
    restricts: "access",
    registrable: true,
  }),
  sensitivity: key(
    text.optional(),
    "A label, which rights can name, for whatever it offers that has none of its own.",
    { restricts: "access", registrable: true },
  ),
  client_features: key(
    z.array(z.enum(CLIENT_FEATURES)).default([...CLIENT_FEATURES]),
    "What the server is told that it may ask of a client.",
    { restricts: "access", registrable: true },
  ),
  forward_identity: key(flag.default(false), "Tells the server the principal and tenant of each caller."),

  // Time, connections and failures
  startup_timeout_ms: key(
    timerMs.default(STARTUP_TIMEOUT_MS),
    "The time to start, which may include a download by `npx`.",
    {
      registrable: true,
    },
  ),
  startup_timeout_sec: key(duration.optional(), "Codex's form of `startup_timeout_ms`."),
  call_timeout_ms: key(timerMs.default(120_000), "The time for one call.", { registrable: true }),
  tool_timeout_sec: key(duration.optional(), "Codex's form of `call_timeout_ms`."),
  idle_timeout_ms: key(
    countFromZero.optional(),
    "Stops a server that has been unused this long, even if a client has state in it. With 0 it is never stopped.",
    { default: "10 minutes, unless a live caller has used it", registrable: true },
  ),
  connection: key(
    z.enum(["shared", "per_principal", "per_caller"]).default("per_principal"),
    "Who shares a process or session: everyone with the same account, the sessions of one principal, or nobody.",
    { restricts: true, registrable: true },
  ),
  max_connections: key(count.default(256), "The most processes or sessions for each account.", {
    restricts: true,
    registrable: true,
  }),
  max_concurrent_calls: key(count.default(64), "The most calls under way at once.", {
    restricts: true,
    registrable: true,
  }),
  max_queued_calls: key(
    countFromZero.default(256),
    "The most calls that wait their turn. More are refused as `busy`.",
    { restricts: true, registrable: true },
  ),
  retries: key(countFromZero.default(2), "Further attempts at a call that is safe to repeat.", { registrable: true }),
  circuit_breaker: key(breakerSchema.prefault({}), "When a failing server or tool gets a rest.", { registrable: true }),
});

export const switchKeys = z.object({
  disabled: key(flag.default(false), "Keeps the entry without using it.", { restricts: true }),
  enabled: key(flag.default(true), "Codex's opposite of `disabled`.", { restricts: true }),
});

/** The keys that say how to get in to a server, whatever its kind. */
const accessShape = {
  ...authKeys.shape,
  ...tlsKeys.shape,
  ...sandboxKeys.shape,
  ...poolKeys.shape,
  ...healthCheckKeys.shape,
};

/** Every key of an entry but those of one kind of source. Each part is parsed by its own reader. */
export const serverSchema = z.object({
  ...addressSchema.shape,
  ...switchKeys.shape,
  ...toolListKeys.shape,
  ...serverOptionsSchema.shape,
  ...accessShape,
});

/** The keys whose values may hold variables and named secrets. */
const EXPANDED_KEYS = [...ENDPOINT_KEYS, ...Object.keys(accessShape)];
const KNOWN_KEYS = [...EXPANDED_KEYS, ...keyNames(switchKeys), ...keyNames(serverOptionsSchema)];
const ACCESS_KEYS = keyNames(serverOptionsSchema, ({ restricts }) => restricts === "access");

/** A registered entry is stored as it was given, so parsing it must add no default. */
function withoutDefaults(schema: z.ZodType): z.ZodType {
  const inner = schema instanceof z.ZodPipe ? undefined : innerSchema(schema);
  if (inner) return withoutDefaults(inner);
  if (!(schema instanceof z.ZodObject)) return schema;
  const entries = keyEntries(schema).map(([name, entry]) => [name, withoutDefaults(entry).optional()]);
  return z.strictObject(Object.fromEntries(entries));
}

/** The options that a server may be given through the API. Any other is refused there. */
export function registrableOptions(): Record<string, z.ZodType> {
  const allowed = keyEntries(serverOptionsSchema).filter(([, schema]) => keyFacts(schema).registrable);
  return Object.fromEntries(allowed.map(([name, schema]) => [name, withoutDefaults(schema)]));
}

/** Another client's `timeout`, where its unit is beyond doubt. */
function clientTimeoutMs(raw: JsonObject, client?: "gemini" | "cline"): number | undefined {
  const { timeout } = raw;
  if (typeof timeout !== "number" || timeout <= 0) return undefined;
  if (client === "gemini" || timeout > LONGEST_TIMEOUT_IN_SECONDS) return timeout;
  return client === "cline" || CLINE_KEYS.some((name) => name in raw) ? timeout * 1000 : undefined;
}

export function readServerOptions(name: string, raw: JsonObject, client?: "gemini" | "cline") {
  const { category, startupTimeoutSec, toolTimeoutSec, ...options } = camelKeys(parseEntry(serverOptionsSchema, raw));
  const overrides = new Map<string, ToolMetadata>(Object.entries(options.toolOverrides));
  for (const { definition, metadata } of [...readHttpTools(raw), ...readScriptEntries(raw)]) {
    overrides.set(definition.name, { ...metadata, ...overrides.get(definition.name) });
  }
  // Other clients' timeouts count only where ours is absent.
  const timeoutMs = clientTimeoutMs(raw, client);
  const otherStartupMs = !raw.startup_timeout_ms && startupTimeoutSec && startupTimeoutSec * 1000;
  const otherCallMs = !raw.call_timeout_ms && (toolTimeoutSec ? toolTimeoutSec * 1000 : timeoutMs);
  return {
    ...options,
    description: options.description || undefined,
    hint: options.hint || undefined,
    domain: options.domain || category || name,
    toolOverrides: overrides as ReadonlyMap<string, ToolMetadata>,
    startupTimeoutMs: toTimerMs(otherStartupMs || options.startupTimeoutMs),
    callTimeoutMs: toTimerMs(otherCallMs || options.callTimeoutMs),
    idleTimeoutMs: toTimerMs(options.idleTimeoutMs ?? IDLE_TIMEOUT_MS),
    /** The server is not stopped for being idle while a live caller may have state in it. */
    keepsState: options.idleTimeoutMs === undefined || options.connection === "per_caller",
    circuitBreaker: camelKeys(options.circuitBreaker),
  };
}
export type ServerOptions = ReturnType<typeof readServerOptions>;

interface FileContext {
  document: ConfigDocument;
  /** The file, as it was given. */
  file?: string;
  location: ConfigLocation;
  warnings: string[];
  readSecret(name: string): Promise<string>;
}

/** For a server whose options are not read, or can't be. */
const unread = (name: string): Omit<ServerConfig, "endpoint"> => ({
  name,
  origin: "config",
  ...readServerOptions(name, {}),
  admitsTool: () => false,
  namedTools: [],
  secrets: [],
});

/** A fault in the entry marks this server as broken, and harms no other. */
export async function readServer(
  entry: ServerEntry,
  { document, file = "", location: ofFile, warnings, readSecret }: FileContext,
): Promise<ServerConfig> {
  const { name, path, value, forbidsTool } = entry;
  const location = entry.variables ? { ...ofFile, env: { ...ofFile.env, ...entry.variables } } : ofFile;
  const warn = (message: string) =>
    warnings.push(`${document.locate(path)}: server ${JSON.stringify(name)}: ${message}`);
  let server: Omit<ServerConfig, "endpoint"> | undefined;
  try {
    if (!isJsonObject(value)) throw new EntryProblem('expected an object with a "command" or a "url"');
    // Cline and Continue may nest the command or the URL under `transport`.
    const flat = { ...asObject(value.transport), ...value };
    const given = Object.fromEntries(Object.entries(flat).filter(([, item]) => item !== null && item !== undefined));
    const off = entry.excluded ?? switchedOff(given);
    if (off) return { ...unread(name), endpoint: { kind: "disabled", reason: off } };

    if (entry.fault) throw new EntryProblem(entry.fault);
    const gemini = location.gemini || "httpUrl" in given;
    const raw = withClientOAuth(given, clientOfEntry(entry, gemini), document.root);
    checkKeys(raw, warn);
    if (name.trim() === "") throw new EntryProblem("its name is empty");
    assertNoListRepeated(entry, document);
    const options = readServerOptions(name, raw, gemini ? "gemini" : CLINE_FILE.test(file) ? "cline" : undefined);
    const { admitsTool: isListed, namedTools } = readToolFilter(name, raw, entry.deniedTools, warn);
    const admitsTool = forbidsTool ? (...names: string[]) => isListed(...names) && !names.some(forbidsTool) : isListed;
    const named = [...namedTools, ...options.toolOverrides.keys()];
    server = { name, origin: "config", ...options, admitsTool, namedTools: named, secrets: [] };

    const { inputs, mcp } = document.root;
    const variables = new Variables({ ...location, gemini }, inputs ?? (isJsonObject(mcp) ? mcp.inputs : undefined));
    await variables.loadSecrets(
      EXPANDED_KEYS.filter((field) => field in raw).map((field) => raw[field]),
      readSecret,
    );
    const endpoint = await readEntryEndpoint(raw, variables, location, name);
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
    return { ...(server ?? unread(name)), endpoint: { kind: "broken", reason, missing: error.missing } };
  }
}

/** Reads where a server is, and all that it takes to get in: one endpoint, or a pool of them. */
export function readEntryEndpoint(
  raw: JsonObject,
  variables: Variables,
  location: ConfigLocation,
  server?: string,
): Promise<EntryEndpoint> {
  const readOne = (entry: JsonObject) => readOneEndpoint(entry, { variables, location, server });
  return raw.instances === undefined ? readOne(raw) : readPool(raw, readOne);
}

async function readOneEndpoint(raw: JsonObject, context: EntryContext): Promise<CheckedEndpoint> {
  const address = await readEndpoint(raw, context);
  const auth = readAuth(raw, address, context);
  const sandbox = readSandbox(raw, address, context);
  const tls = readTls(raw, address, context);
  context.variables.assertAllSet();
  const healthCheck = readHealthCheck(raw, address, context);
  return {
    ...address,
    ...(auth && { auth }),
    ...(sandbox && { sandbox }),
    ...(tls && { tls }),
    ...(healthCheck && { healthCheck }),
  };
}

function switchedOff(raw: JsonObject): string | undefined {
  const { disabled, enabled } = parseEntry(switchKeys, raw);
  if (disabled) return '"disabled" is true in the config';
  return !enabled ? '"enabled" is false in the config' : undefined;
}

/** Only the last of a repeated key is kept, and a tool list must never be dropped. */
function assertNoListRepeated({ path }: ServerEntry, { repeats }: ConfigDocument): void {
  const repeated = repeats.find(
    (repeat) => path.every((part, index) => repeat[index] === part) && isToolListKey(String(repeat[path.length])),
  );
  if (repeated) throw new EntryProblem(`${describePath(repeated.slice(path.length))} appears twice; merge the two`);
}

const PER_TOOL_OR_CALLER =
  'Set it for a tool in "tool_overrides", or for callers in a profile or at the top of the file.';
/** Our keys that are read elsewhere. They only draw a warning, since another client may have a key of the same name. */
const MISPLACED = {
  scopes: 'Those that its callers need go in "required_scopes", and those for a login in "auth".',
  policy: 'Give its rule under "policy.servers", at the top of the file.',
  rate_limit: PER_TOOL_OR_CALLER,
  quota: PER_TOOL_OR_CALLER,
};

/**
 * A client's own file must still load, so there a misspelt access key breaks only the server that it would leave open.
 */
function checkKeys(raw: JsonObject, warn: (message: string) => void): void {
  for (const name of Object.keys(raw)) {
    const meant = nearMiss(name, ACCESS_KEYS);
    if (!meant) continue;
    throw new EntryProblem(
      `${JSON.stringify(name)} is not read, and would leave the server open to every caller. Did you mean "${meant}"?`,
    );
  }
  for (const [name, advice] of Object.entries(MISPLACED)) if (name in raw) warn(`"${name}" is ignored here. ${advice}`);
  for (const { message } of misspellings(Object.keys(raw), KNOWN_KEYS)) warn(message);
}
