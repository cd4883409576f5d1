/**
 * Reads Claude Code's `headersHelper`, a shell command that prints a server's headers as JSON. Its output is kept as a
 * named secret, so it is read on first use, and again when the server refuses it.
 */
import { GatewayError } from "../lib/errors.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import { isJsonObject } from "../lib/json/values.js";
import { type EntryContext, HEADER_NAME } from "./addresses.js";
import type { ServerConfig } from "./config.js";
import type { NamedSecrets, SecretSource } from "./named-secrets.js";
import { EntryProblem } from "./problems.js";
import { type DirectEndpoint, poolInstances } from "./source-kinds.js";

const TIMEOUT_MS = 10_000;
/** Claude Code runs the command for each connection, and the gateway's connections last much longer. */
const TTL_MS = 5 * 60_000;

export interface HeadersHelper {
  type: "headers_helper";
  /** The named secret that holds its output. */
  secret: string;
  source: SecretSource;
}

export function readHeadersHelper(written: string, endpoint: DirectEndpoint, context: EntryContext): HeadersHelper {
  const { location, server = "" } = context;
  if (location.registered) throw new EntryProblem('only the config file may name a "headersHelper"');
  if (endpoint.kind === "stdio") throw new EntryProblem('"headersHelper" is only for a remote server');
  const root = location.env.CLAUDE_PLUGIN_ROOT;
  const variables = {
    CLAUDE_CODE_MCP_SERVER_NAME: server,
    CLAUDE_CODE_MCP_SERVER_URL: endpoint.url ?? "",
    ...(root && { CLAUDE_PLUGIN_ROOT: root }),
  };
  const command = root ? written.replace(/\$\{CLAUDE_PLUGIN_ROOT\}/g, () => root) : written;
  const source = { command, args: [], cwd: location.projectFolder, shell: { variables } };
  return { type: "headers_helper", secret: `${server}.headersHelper.${fingerprintJson(source).slice(0, 6)}`, source };
}

export function helperSecrets(servers: readonly ServerConfig[]): NamedSecrets {
  const endpoints = servers.flatMap((server) => [server, ...poolInstances(server)]).map(({ endpoint }) => endpoint);
  const methods = endpoints.map((endpoint) => ("auth" in endpoint ? endpoint.auth?.method : undefined));
  const helpers = methods.filter((method) => method?.type === "headers_helper");
  return Object.fromEntries(
    helpers.map(({ secret, source }) => [secret, { source, ttlMs: TTL_MS, timeoutMs: TIMEOUT_MS, grant: undefined }]),
  );
}

/** The error never quotes the output, which may hold a credential. */
export function parseHelperOutput(output: string, server: string): Record<string, string> {
  try {
    const headers: unknown = JSON.parse(output);
    const isHeader = ([name, value]: [string, unknown]) => HEADER_NAME.test(name) && typeof value === "string";
    if (isJsonObject(headers) && Object.entries(headers).every(isHeader)) return headers as Record<string, string>;
  } catch {
    // Text that is not JSON gets the same error as JSON of the wrong shape.
  }
  throw new GatewayError("config_invalid", `The "headersHelper" of server "${server}" did not print headers.`, {
    hint: 'It must print one JSON object of texts, such as {"Authorization": "Bearer ..."}.',
  });
}
