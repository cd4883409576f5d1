/** Reads the program or the URL in a server's entry, as any client spells it. */

import { resolve } from "node:path";
import { unescape as decodePercent } from "node:querystring";
import { z } from "zod";
import { key } from "../domain/keys.js";
import { messageOf } from "../lib/errors.js";
import type { JsonObject } from "../lib/json/values.js";
import { splitCommandLine, takeAssignments } from "./command-line.js";
import { readText } from "./document.js";
import { SERVED_ALONE } from "./entries.js";
import { isFile } from "./inputs.js";
import { type ConfigLocation, expandHome, resolvePath } from "./location.js";
import { EntryProblem, parseEntry } from "./problems.js";
import type { Remote, StdioEndpoint } from "./source-kinds.js";
import { flag, text } from "./values.js";
import type { Variables } from "./variables.js";

/** What gives meaning to the variables and relative paths in one entry. */
export interface EntryContext {
  variables: Variables;
  location: ConfigLocation;
  /** The name of the server, if the entry is in the config. */
  server?: string;
}

const scalar = z.union([z.string(), z.number(), z.bigint(), z.boolean()], "expected text").transform(String);
const scalars = z.record(z.string(), scalar.nullish());

export const addressSchema = z
  .object({
    type: key(z.string(), "The kind of source. A `url` alone tries Streamable HTTP, then SSE.", {
      default: "From the other keys",
    }),
    command: key(z.string().trim(), "A program to run. A whole line, such as `npx -y server`, is split into words."),
    args: key(z.array(scalar), "The program's arguments."),
    env: key(scalars, "The program's environment variables."),
    envFile: key(z.string(), "A dotenv file of more variables. `env` wins."),
    cwd: key(z.string(), "Where the program runs.", { default: "The gateway's working folder" }),
    inherit_env: key(flag, "Gives a program with no sandbox all of the gateway's variables. `env` wins."),
    from_client: key(
      flag,
      "Under `serve --server`, the program gets the variables and folder that the client gave that command, in place of `env`, `envFile` and `cwd`. Behind the entry that `init` writes, it gets the client's variables beneath its `env`.",
    ),
    url: key(z.string(), "A remote server. A login in the URL is sent as Basic authorisation."),
    headers: key(scalars, "Headers to send to it."),

    // Other clients' spellings
    transport: key(
      z.union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)], "expected text"),
      "Another name for `type`.",
    ),
    transportType: key(z.string(), "Cline's name for `type`."),
    httpUrl: key(z.string(), "Gemini CLI's `url` for Streamable HTTP."),
    serverUrl: key(z.string(), "Windsurf's name for `url`."),
    http_headers: key(scalars, "Codex's name for `headers`."),
    env_http_headers: key(z.record(z.string(), text), "From Codex: headers, each with the variable that holds it."),
    bearer_token_env_var: key(text, "From Codex: the variable that holds a bearer token."),
    env_vars: key(
      z.array(z.union([text, z.object({ name: text }).transform(({ name }) => name)], "expected a name")),
      "From Codex: variables of the gateway's to pass on to the program.",
    ),
  })
  .partial();

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;

export const remoteUrl = (entry: z.output<typeof addressSchema>) => entry.httpUrl || entry.url || entry.serverUrl;

type Address = z.output<typeof addressSchema>;

/** The names in `env` are still looked up, so that their values are redacted and a change to one relists the server. */
function asClientLaunches({ command, args, env = {}, env_vars = [] }: Address): Address {
  return { command, args, env_vars: [...env_vars, ...Object.keys(env)], inherit_env: true };
}

export async function readStdio(
  raw: JsonObject,
  { variables, location, server }: EntryContext,
): Promise<StdioEndpoint> {
  const written = parseEntry(addressSchema, raw);
  const isClientLaunch = written.from_client && server !== undefined && location.env[SERVED_ALONE] === server;
  const entry = isClientLaunch ? asClientLaunches(written) : written;
  if (!entry.command) throw new EntryProblem('a stdio server needs a "command"');
  const cwd = entry.cwd && resolvePath(variables.expand(entry.cwd), location);
  const program = (word: string) => expandHome(variables.expand(word), location.home);
  const words = splitCommandLine(entry.command, (word) =>
    isFile(resolve(cwd || location.workingFolder, program(word))),
  );
  const { assigned, line } = takeAssignments([...words, ...(entry.args ?? [])]);
  const envFile = entry.envFile && resolvePath(variables.expand(entry.envFile), location);
  if (envFile) variables.assertAllSet();
  const env = {
    ...(envFile ? await readEnvFile(envFile) : {}),
    ...mapPresent(Object.fromEntries((entry.env_vars ?? []).map((name) => [name, name])), (name) =>
      variables.optional(name),
    ),
    ...mapPresent({ ...entry.env, ...assigned }, (value) => variables.expandValue(value)),
  };
  const command = program(line[0] ?? "");
  const args = line.slice(1).map((arg) => variables.expand(arg, env));
  variables.assertAllSet();
  const inheritsEnv = entry.inherit_env || (entry.from_client && "from_client");
  return { kind: "stdio", command, args, env, ...(cwd && { cwd }), ...(inheritsEnv && { inheritsEnv }) };
}

async function readEnvFile(file: string): Promise<Record<string, string>> {
  try {
    // Node 20's own parseEnv misreads blank lines, tabs and indented comments.
    return (await import("dotenv")).parse(await readText(file));
  } catch (error) {
    throw new EntryProblem(`its "envFile" ${file} can't be read: ${messageOf(error)}`);
  }
}

export function readRemote(raw: JsonObject, { variables }: EntryContext): Remote {
  const entry = parseEntry(addressSchema, raw);
  const written = remoteUrl(entry);
  const address = written && variables.expand(written);
  const headers = {
    ...mapPresent({ ...entry.http_headers, ...entry.headers }, (value) => variables.expandValue(value).trim()),
    ...mapPresent(entry.env_http_headers, (variable) => variables.optional(variable)?.trim() || undefined),
  };
  if (entry.bearer_token_env_var) {
    for (const name of Object.keys(headers).filter(isAuthorization)) delete headers[name];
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
    ([name, value]) => !HEADER_NAME.test(name) || !HEADER_VALUE.test(value),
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
  const pairs = Object.entries(record).map(([name, value]) => [
    name,
    typeof value === "string" ? map(value) : undefined,
  ]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}
