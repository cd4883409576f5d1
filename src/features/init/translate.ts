/** Rewrites a client's entry so that it means the same in Toolcaddy's config, and so that equal servers look equal. */
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import { addressSchema } from "../../config/addresses.js";
import { withClientOAuth } from "../../config/clients/oauth.js";
import { splitCommandLine } from "../../config/command-line.js";
import { isFile } from "../../config/inputs.js";
import { EntryProblem, normalizeKey } from "../../config/problems.js";
import { serverOptionsSchema } from "../../config/server.js";
import { isToolListKey, readToolLists } from "../../config/tool-filter.js";
import { ENVIRONMENT_FORM, LONE_BARE_NAME, nestedStrings, REFERENCE } from "../../config/variables.js";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { findProgram } from "../../lib/paths.js";
import { clientVariables, conditionsOf, LONGEST_TIMEOUT_MS } from "./conditions.js";
import type { Place } from "./discover.js";
import { listAt, objectAt } from "./files.js";
import { lastingPath } from "./programs.js";

const ADDRESS_KEYS = [...Object.keys(addressSchema.shape), "auth", "timeout"];
/** Keys that can be dropped: without them a client only asks more often, or shows less. */
const NEEDLESS_KEYS =
  /^(\/\/|[_$#]|(enabled|disabled|autoApprove|alwaysAllow|trust|required|gallery|version|name|default_tools_approval_mode)$)/;
const OPTION_KEYS = Object.keys(serverOptionsSchema.shape).filter((key) => key !== "tool_timeout_sec");
const KEPT_KEYS = [...ADDRESS_KEYS, ...OPTION_KEYS, "tool_timeout_sec", "headersHelper"];
const GATEWAY_FORMS = /^(userHome|cwd|pathSeparator|\/)$/;

type Source = Pick<Place, "client" | "project" | "oauthDefaults">;

function translateReference(written: string, body: string, { project }: Source): string {
  if (/^workspace(Folder|Root|FolderBasename)$/.test(body)) {
    if (!project) throw new EntryProblem(`its ${written} is whichever folder is open, which only the editor knows`);
    return body.endsWith("Basename") ? basename(project) : project;
  }
  if (body.startsWith("input:")) throw new EntryProblem(`only the editor can prompt for its ${written}`);
  if (ENVIRONMENT_FORM.test(body)) return `\${${body.replace(/^env:(?!-)/, "")}}`;
  if (/^\w+:\w/.test(body) || /^file:/.test(body)) throw new EntryProblem(`only the editor can supply its ${written}`);
  return written;
}

function translateText(text: string, source: Source): string {
  return text.replace(REFERENCE, (written, escaped?: string, body?: string, bare?: string) => {
    const { client, project = process.cwd() } = source;
    if (bare) return client.id === "gemini" && bare in clientVariables(client, project) ? `\${${bare}}` : written;
    // This client passes it on as text, and so must the gateway.
    if (!client.reference) return `$${written}`;
    return escaped ? written : translateReference(written, body ?? "", source);
  });
}

function translateAll(value: unknown, source: Source): unknown {
  if (typeof value === "string") return translateText(value, source);
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return value.map((item) => translateAll(item, source));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, translateAll(item, source)]));
}

/** In a user-wide file a relative path starts wherever the client runs, which is where the gateway will. */
function anchored(path: unknown, project: string | undefined): unknown {
  if (typeof path !== "string" || path === "" || isAbsolute(path) || /^(~|\$\{)/.test(path)) return path;
  return project ? resolve(project, path) : `\${cwd}/${path}`;
}

/** Variables that a command line takes from its environment, as `docker -e NAME` and `sh -c` do. */
function inheritedBy(args: string[]): string[] {
  return args.flatMap((arg, index) =>
    /^(-e|--env)$/.test(args[index - 1] ?? "") && /^\w+$/.test(arg)
      ? arg
      : [...arg.matchAll(/\$([A-Z][A-Z0-9_]+)/g)].map(([, name = ""]) => name),
  );
}

function stdioEntry(raw: JsonObject, { client, project }: Source, keepsCommand: boolean): JsonObject {
  if (raw.args != null && !Array.isArray(raw.args)) throw new EntryProblem('its "args" is not a list');
  const given = (raw.args ?? []).map(String);
  const written = String(raw.command).trim();
  const [program = "", ...args] =
    given.length > 0 ? [written, ...given] : splitCommandLine(written, (path) => isFile(resolve(project ?? "", path)));
  const env = objectAt(raw, ["env"]);
  const cwd = anchored(raw.cwd, project);
  const base = typeof cwd === "string" ? cwd : project;
  const isRelative = /[\\/]/.test(program) && !isAbsolute(program) && !/^(~|\$\{)/.test(program);
  const path = listAt(env, ["PATH"])[0] ?? [lastingPath(), process.env.PATH].join(delimiter);
  const onPath = /[\\/$]/.test(program) || conditionsOf(client).hasShellPath ? undefined : findProgram(program, path);
  const inherited = client.reference ? inheritedBy(args).filter((name) => !(name in env)) : [];
  const anchoredProgram = isRelative && base && isAbsolute(base) ? join(base, program) : (onPath ?? program);
  return {
    command: keepsCommand ? program : anchoredProgram,
    args,
    env: raw.env,
    env_vars: [raw.env_vars ?? [], inherited].flat(),
    envFile: anchored(raw.envFile, project),
    cwd,
    from_client: true,
    inherit_env: client.passesEnvironment || undefined,
  };
}

function remoteEntry(raw: JsonObject): JsonObject {
  const stated = normalizeKey(String(raw.type ?? raw.transport ?? raw.transportType ?? (raw.httpUrl ? "http" : "")));
  const token = raw.bearer_token_env_var;
  return {
    type: stated.startsWith("streamable") ? "http" : stated,
    url: raw.httpUrl || raw.url || raw.serverUrl,
    headers: {
      ...objectAt(raw, ["http_headers"]),
      ...objectAt(raw, ["headers"]),
      ...(typeof token === "string" && { Authorization: `Bearer \${${token}}` }),
    },
    env_http_headers: raw.env_http_headers,
    auth: raw.auth,
  };
}

/** How long the client waits for a call to this server, if that is known. */
export function callTimeoutMs({ call_timeout_ms, tool_timeout_sec, timeout }: JsonObject, { client }: Source) {
  if (typeof tool_timeout_sec === "number") return Math.ceil(tool_timeout_sec * 1000);
  if (typeof call_timeout_ms === "number") return call_timeout_ms;
  const isInMs =
    typeof timeout === "number" && (client.id === "gemini" || client.id === "claude-code" || timeout > 3600);
  return isInMs ? timeout : conditionsOf(client).timeoutMs;
}

const isEmpty = (value: unknown) =>
  value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);

/**
 * Throws an `EntryProblem` for what would not keep its meaning. The denied tools go in a profile. `keepsCommand` is for
 * a program that will be sought on the client's own PATH.
 */
export function translate(
  given: unknown,
  source: Source,
  { keepsCommand = false } = {},
): { entry: JsonObject; denied: string[] } {
  if (!isJsonObject(given)) throw new EntryProblem("its entry is not an object");
  const value = withClientOAuth(given, source.client.id, source.oauthDefaults);
  const { allowed, denied } = readToolLists(value);
  const unknown = Object.keys(value).find(
    (key) => !KEPT_KEYS.includes(key) && !isToolListKey(key) && !NEEDLESS_KEYS.test(key) && value[key] != null,
  );
  if (unknown) throw new EntryProblem(`Toolcaddy has nothing that means the same as its ${JSON.stringify(unknown)}`);
  const modes = nestedStrings([value.default_tools_approval_mode, objectAt(value, ["tools"])]);
  if (modes.some((mode) => mode !== "auto" && mode !== "approve"))
    throw new EntryProblem("its approval mode would stop applying");
  if (allowed.length > 1) throw new EntryProblem("it has two lists of allowed tools");

  const raw = translateAll(Object.fromEntries(ADDRESS_KEYS.map((key) => [key, value[key]])), source) as JsonObject;
  const loose = nestedStrings([raw.env, raw.headers, raw.http_headers]).some((text) => LONE_BARE_NAME.test(text));
  if (loose && source.client.id !== "gemini")
    throw new EntryProblem("a value such as $NAME is text to this client, and a variable to Toolcaddy");
  if (Boolean(raw.command) === Boolean(raw.url || raw.httpUrl || raw.serverUrl))
    throw new EntryProblem('it needs either a "command" or a "url"');
  const pairs = Object.entries({
    ...(raw.command ? stdioEntry(raw, source, keepsCommand) : remoteEntry(raw)),
    ...Object.fromEntries(OPTION_KEYS.map((key) => [key, value[key]])),
    headersHelper: value.headersHelper,
    call_timeout_ms: callTimeoutMs(value, source) ?? LONGEST_TIMEOUT_MS,
  });
  const [allow] = allowed;
  // A profile that allowed only some tools would withhold the server's prompts and resources too.
  const limit = allow && !allow.includes("*") && { allow_tools: allow.toSorted() };
  return { entry: { ...Object.fromEntries(pairs.filter(([, item]) => !isEmpty(item))), ...limit }, denied };
}

/** The environment variables that the gateway must have for an entry. */
export function neededVariables(entry: JsonObject): string[] {
  const referred = nestedStrings(entry)
    .flatMap((text) => [...text.matchAll(REFERENCE)])
    .flatMap(([, escaped, body = ""]) =>
      escaped || GATEWAY_FORMS.test(body) ? [] : (ENVIRONMENT_FORM.exec(body)?.[1] ?? []),
    );
  const passed = [entry.env_vars].flat().map((item) => (isJsonObject(item) ? item.name : item));
  return [...referred, ...nestedStrings([passed, entry.env_http_headers, entry.bearer_token_env_var])];
}
