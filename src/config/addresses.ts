import { unescape as decodePercent } from "node:querystring";
import { z } from "zod";
import { messageOf } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { readText } from "./document.js";
import type { DirectEndpoint, Remote, StdioEndpoint } from "./endpoints.js";
import { GRPC_KEYS, readGrpc } from "./grpc.js";
import { httpToolDefinitions } from "./http-tools.js";
import { type ConfigLocation, expandHome, resolvePath } from "./location.js";
import { readOpenApi } from "./openapi.js";
import { EntryProblem, normalizeKey, parseEntry } from "./problems.js";
import type { Variables } from "./variables.js";

const scalar = z.union([z.string(), z.number(), z.bigint(), z.boolean()], "expected text").transform(String);
const scalars = z.record(z.string(), scalar.nullish());
const name = z.string().min(1);

const endpointSchema = z
  .object({
    type: z.string(),
    transport: z.union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)], "expected text"),
    transportType: z.string(),
    command: z.string().trim(),
    args: z.array(scalar),
    cwd: z.string(),
    env: scalars,
    envFile: z.string(),
    env_vars: z.array(z.union([name, z.object({ name }).transform((variable) => variable.name)], "expected a name")),
    url: z.string(),
    httpUrl: z.string(),
    serverUrl: z.string(),
    headers: scalars,
    http_headers: scalars,
    env_http_headers: z.record(z.string(), name),
    bearer_token_env_var: name,
    spec: z.unknown(),
    server_variables: z.unknown(),
    http_tools: z.array(z.unknown()),
  })
  .partial();
type Entry = z.output<typeof endpointSchema>;

export const ENDPOINT_KEYS = [...Object.keys(endpointSchema.shape), ...GRPC_KEYS];

const TRANSPORTS = new Map<string, DirectEndpoint["kind"]>([
  ["stdio", "stdio"],
  ["local", "stdio"],
  ["http", "http"],
  ["streamablehttp", "http"],
  ["streamable", "http"],
  ["sse", "sse"],
  ["remote", "url"],
  ["rest", "rest"],
  ["grpc", "grpc"],
  ["openapi", "openapi"],
]);
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;

export async function readEndpoint(
  raw: JsonObject,
  variables: Variables,
  origin: ConfigLocation,
): Promise<DirectEndpoint> {
  const entry = parseEntry(endpointSchema, raw);
  const kind = transportOf(entry);
  if (kind === "stdio") return stdioEndpoint(entry, variables, origin);
  const { url, headers } = readRemote(entry, variables);
  if (kind === "grpc") return readGrpc(raw, { url, headers }, variables, origin);
  if (kind === "openapi") return readOpenApi(raw, { url, headers }, variables, origin);
  if (kind === "rest") return { kind, url, headers, ...httpToolDefinitions(raw, origin) };
  if (!url) throw new EntryProblem('a remote server needs a "url"');
  return { kind, url, headers };
}

function transportOf(entry: Entry): DirectEndpoint["kind"] {
  const stated =
    entry.type ||
    entry.transport ||
    entry.transportType ||
    (entry.http_tools && "rest") ||
    (entry.spec ? "openapi" : "");
  if (stated) {
    const kind = TRANSPORTS.get(normalizeKey(stated));
    if (!kind)
      throw new EntryProblem(
        `the transport ${JSON.stringify(stated)} is not one of stdio, http, sse, openapi, grpc and rest`,
      );
    return kind;
  }
  if (!entry.command && !urlOf(entry)) throw new EntryProblem('it has neither a "command" nor a "url"');
  if (entry.command && urlOf(entry)) {
    throw new EntryProblem('it has both a "command" and a "url"; remove one, or choose with "type"');
  }
  if (entry.command) return "stdio";
  return entry.httpUrl ? "http" : "url";
}

function urlOf(entry: Entry): string | undefined {
  return entry.httpUrl || entry.url || entry.serverUrl;
}

async function stdioEndpoint(entry: Entry, variables: Variables, origin: ConfigLocation): Promise<StdioEndpoint> {
  if (!entry.command) throw new EntryProblem('a stdio server needs a "command"');
  const written = entry.args?.length ? [entry.command, ...entry.args] : splitCommandLine(entry.command);
  const envFile = entry.envFile && resolvePath(variables.expand(entry.envFile), origin);
  if (envFile) variables.assertAllSet();
  const env = {
    ...(envFile ? await readEnvFile(envFile) : {}),
    ...mapPresent(Object.fromEntries((entry.env_vars ?? []).map((key) => [key, key])), (key) =>
      variables.optional(key),
    ),
    ...mapPresent(entry.env, (value) => variables.expandValue(value)),
  };
  const command = expandHome(variables.expand(written[0] ?? ""), origin.home);
  const args = written.slice(1).map((arg) => variables.expand(arg, env));
  const cwd = entry.cwd && resolvePath(variables.expand(entry.cwd), origin);
  variables.assertAllSet();
  return { kind: "stdio", command, args, env, ...(cwd && { cwd }) };
}

/** Cursor takes a whole command line as `command`. A path with spaces is left whole: it doesn't start with a bare word. */
export function splitCommandLine(command: string): string[] {
  if (!/^[\w.-]+\s/.test(command)) return [command];
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

async function readEnvFile(file: string): Promise<Record<string, string>> {
  try {
    // Node 20's own parseEnv misreads blank lines, tabs and indented comments.
    return (await import("dotenv")).parse(await readText(file));
  } catch (error) {
    throw new EntryProblem(`its "envFile" ${file} can't be read: ${messageOf(error)}`);
  }
}

function readRemote(entry: Entry, variables: Variables): Remote {
  const written = urlOf(entry);
  const address = written && variables.expand(written);
  const headers = {
    ...mapPresent({ ...entry.http_headers, ...entry.headers }, (value) => variables.expandValue(value).trim()),
    ...mapPresent(entry.env_http_headers, (variable) => variables.optional(variable)?.trim() || undefined),
  };
  if (entry.bearer_token_env_var) {
    for (const key of Object.keys(headers).filter(isAuthorization)) delete headers[key];
    headers.Authorization = `Bearer ${variables.required(entry.bearer_token_env_var).trim()}`;
  }
  variables.assertAllSet();

  const url = written ? parseHttpUrl(address ?? "") : undefined;
  if (url?.username || url?.password) {
    // fetch refuses a URL that holds credentials.
    const login = Buffer.from(decodePercent(`${url.username}:${url.password}`)).toString("base64");
    if (!Object.keys(headers).some(isAuthorization)) headers.Authorization = `Basic ${login}`;
    url.username = "";
    url.password = "";
  }
  const unsendable = Object.entries(headers).find(
    ([key, value]) => !HEADER_NAME.test(key) || !HEADER_VALUE.test(value),
  );
  if (unsendable) {
    throw new EntryProblem(`the header ${JSON.stringify(unsendable[0])} holds a character that HTTP doesn't allow`);
  }
  return { url: url?.href, headers };
}

/** The message leaves the URL out, as it may hold a key. */
export function parseHttpUrl(address: string): URL {
  if (/^\s*https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw new EntryProblem('its "url" is not an address that starts with http:// or https://');
}

function isAuthorization(header: string): boolean {
  return header.toLowerCase() === "authorization";
}

/** Maps a record's values, leaving out those that are absent before or after. */
function mapPresent(
  record: Record<string, string | null | undefined> = {},
  map: (value: string) => string | undefined,
): Record<string, string> {
  const pairs = Object.entries(record).map(([key, value]) => [key, typeof value === "string" ? map(value) : undefined]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}
