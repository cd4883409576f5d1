/** Reads and writes opencode's config: servers under `mcp` in version 1, and under `mcp.servers` in version 2. */

import { dirname, join, resolve, sep } from "node:path";
import { z } from "zod";
import { messageOf } from "../../lib/errors.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import { asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { wildcardPattern } from "../../lib/text.js";
import { type ConfigDocument, type KeyPath, parseAt, readText } from "../document.js";
import { valueAt } from "../entries.js";
import { exists } from "../inputs.js";
import { type Environment, expandHome } from "../location.js";
import { STARTUP_TIMEOUT_MS } from "../server.js";
import { nestedStrings } from "../variables.js";
import {
  type ClientEntry,
  type ClientFile,
  type ClientForm,
  mapStrings,
  type WritableForm,
  without,
  withVariables,
} from "./form.js";

const FILE_REFERENCE = /\{file:([^}]+)\}/g;
/** Its variables, and the start of ours, which is plain text to opencode. */
const REFERENCE = /\$?\{(env|file):([^}]+)\}|\$\{/g;
const VERSION_2_CALL_TIMEOUT_MS = 12 * 3_600_000;

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/opencode",
  win32: "C:\\ProgramData\\opencode",
};

/** A project's folder and those above it, up to its repository's, outermost first. */
function foldersUpFrom(folder: string): string[] {
  const isTop = exists(join(folder, ".git")) || dirname(folder) === folder;
  return isTop ? [folder] : [...foldersUpFrom(dirname(folder)), folder];
}

/** The files that opencode merges, each list in its order. Its own folder is the same on every system. */
export function opencodeFiles(home: string, env: Environment, project?: string) {
  const filesIn = (folder?: string) => (folder ? [join(folder, "opencode.json"), join(folder, "opencode.jsonc")] : []);
  const own = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
  const folders = project ? foldersUpFrom(project) : [];
  return {
    user: [join(own, "config.json"), ...filesIn(own), ...(env.OPENCODE_CONFIG ? [resolve(env.OPENCODE_CONFIG)] : [])],
    project: [...folders, ...folders.toReversed().map((folder) => join(folder, ".opencode"))].flatMap(filesIn),
    /** The user's too, but they go over a project's. */
    overriding: [join(home, ".opencode"), env.OPENCODE_CONFIG_DIR].flatMap(filesIn),
    managed: filesIn(MANAGED_FOLDERS[process.platform] ?? "/etc/opencode"),
  };
}

const effect = z.enum(["allow", "ask", "deny"]);
const rulesSchema = z.object({
  tools: z.record(z.string(), z.boolean()).default({}),
  permission: z.union([effect, z.record(z.string(), z.union([effect, z.record(z.string(), effect)]))]).default({}),
  permissions: z.array(z.object({ action: z.string(), resource: z.string().default("*"), effect })).default([]),
});

interface Rule {
  action: string;
  effect: z.output<typeof effect>;
}

/** In the order in which opencode applies them. It asks about an MCP tool with the resource `*`. */
export function rulesAt(document: ConfigDocument, path: KeyPath): Rule[] {
  const { tools, permission, permissions } = parseAt(document, path, rulesSchema);
  const byAction = typeof permission === "string" ? { "*": permission } : permission;
  return [
    ...Object.entries(tools).map(([action, isOn]): Rule => ({ action, effect: isOn ? "allow" : "deny" })),
    ...Object.entries(byAction).flatMap(([action, given]) => {
      const effect = typeof given === "string" ? given : given["*"];
      return effect ? { action, effect } : [];
    }),
    ...permissions.filter(({ resource }) => resource === "*"),
  ];
}

export const sanitised = (name: string) => name.replace(/[^\w-]/g, "_");

/** What is left of a pattern, in each way that it can match the start of a name. */
function afterPrefix(pattern: string, prefix: string): string[] {
  const orPastStar = (rest: string) => (rest.startsWith("*") ? [rest, rest.replace(/^\*+/, "")] : [rest]);
  const advance = (rests: string[], letter: string) =>
    rests.flatMap(orPastStar).flatMap((rest) => {
      if (rest.startsWith("*")) return rest;
      return rest[0] === letter || rest[0] === "?" ? rest.slice(1) : [];
    });
  return [...prefix].reduce((rests, letter) => [...new Set(advance(rests, letter))], [pattern]).filter(Boolean);
}

/** A tool is `SERVER_TOOL` to opencode, and the last rule that matches decides. */
function toolRules(all: Rule[], server: string): Pick<ClientEntry, "forbidsTool" | "confirmedTools"> {
  const rules = all.flatMap((rule) =>
    afterPrefix(rule.action, `${sanitised(server)}_`).map((tool) => {
      const pattern = new RegExp(wildcardPattern([tool]).source.replaceAll("\\?", "."), "s");
      return { ...rule, tool, pattern };
    }),
  );
  const deciding = (tool: string) => rules.findLast(({ pattern }) => pattern.test(tool));
  // A rule to ask about everything is the client's own prompt, which the client in front of the gateway has too.
  const asks = rules.filter(
    (rule) => rule.effect === "ask" && rule.action !== "*" && deciding(rule.tool)?.effect === "ask",
  );
  return {
    forbidsTool: (tool) => deciding(sanitised(tool))?.effect === "deny",
    confirmedTools: asks.map(({ tool }) => tool.replaceAll("?", "*")),
  };
}

/** Each `{file:PATH}` becomes a variable, so that its text is kept secret and is not expanded again. */
async function withOurVariables(entry: JsonObject, { folder, location }: ClientFile) {
  const paths = nestedStrings(entry).flatMap((text) => [...text.matchAll(FILE_REFERENCE)].map(([, path = ""]) => path));
  const fileAt = (path: string) => resolve(folder, expandHome(path, location.home));
  const variableFor = (path: string) => `OPENCODE_FILE_${fingerprintJson(fileAt(path)).slice(0, 6).toUpperCase()}`;
  // opencode reads a path before it parses the JSON, so a backslash would stay doubled.
  const references = paths.map((path) => [variableFor(path), `{file:${fileAt(path).replaceAll(sep, "/")}}`]);
  const variables: Record<string, string> = {};
  for (const path of paths) {
    try {
      variables[variableFor(path)] = (await readText(fileAt(path))).trim();
    } catch (error) {
      return { value: entry, fault: `its {file:${path}} can't be read: ${messageOf(error)}` };
    }
  }
  const value = mapStrings(entry, (text) =>
    text.replace(REFERENCE, (written, kind: string | undefined, name: string) => {
      if (kind === "file") return `\${${variableFor(name)}}`;
      return kind ? `\${${name}:-}` : `$${written}`;
    }),
  );
  return { value, variables, references: Object.fromEntries(references) };
}

function ourKeys({ command, environment, timeout, ...rest }: JsonObject, root: JsonObject, isVersion2: boolean) {
  const [program, ...args] = [command].flat();
  const { startup, execution = isVersion2 ? VERSION_2_CALL_TIMEOUT_MS : undefined } = {
    ...asObject(valueAt(root, ["mcp", "timeout"])),
    ...asObject(timeout),
  };
  const single = isJsonObject(timeout) ? undefined : (timeout ?? valueAt(root, ["experimental", "mcp_timeout"]));
  return {
    command: program,
    args,
    env: environment,
    startup_timeout_ms: startup ?? (Number(single) > STARTUP_TIMEOUT_MS ? single : undefined),
    call_timeout_ms: single ?? execution,
    ...rest,
  };
}

const isEntry = (value: unknown) => ["type", "command", "url", "enabled"].some((key) => key in asObject(value));

function serverPaths(root: JsonObject): string[][] {
  const mcp = asObject(root.mcp);
  const nested = isEntry(mcp.servers) ? [] : Object.keys(asObject(mcp.servers));
  const direct = Object.keys(mcp).filter((name) => isEntry(mcp[name]) || !/^(servers|timeout)$/.test(name));
  return [...direct.map((name) => ["mcp", name]), ...nested.map((name) => ["mcp", "servers", name])];
}

export const opencode: ClientForm & WritableForm = {
  label: "opencode",
  ownKeys: ["agents"],
  recognises(root, fileName) {
    if (root.mcpServers || root.servers || root.mcp_servers) return false;
    if (/^opencode\.jsonc?$/.test(fileName) || String(root.$schema).includes("opencode")) return true;
    // VS Code's settings have `mcp.servers` too.
    return serverPaths(root).some((path) => {
      const { type, command } = asObject(valueAt(root, path));
      return Array.isArray(command) || (path.length === 2 && (type === "local" || type === "remote"));
    });
  },
  entries(file) {
    const { root } = file.document;
    const agent = String(root.default_agent ?? "build");
    const holders = [[], ["mode", agent], ["agent", agent], ["agents", agent]];
    const rules = holders.flatMap((path) => rulesAt(file.document, path));
    const read = async (path: string[]): Promise<ClientEntry> => {
      const [name, value] = [String(path.at(-1)), valueAt(root, path)];
      if (!isJsonObject(value)) return { name, path, value };
      const entry = await withOurVariables(ourKeys(value, root, path.length > 2), file);
      return { name, path, ...entry, ...toolRules(rules, name) };
    };
    return Promise.all(serverPaths(root).map(read));
  },
  launching(entry, { command, args, env, timeoutMs }, path) {
    const timeout = path.length > 2 ? { ...asObject(entry.timeout), execution: timeoutMs } : timeoutMs;
    return {
      ...without(entry, "url", "headers", "oauth"),
      type: "local",
      command: [command, ...args],
      environment: withVariables(entry.environment, env, (name) => `{env:${name}}`),
      ...(timeoutMs && { timeout }),
    };
  },
  async hasRule({ document }) {
    const agents = ["mode", "agent", "agents"].flatMap((key) =>
      Object.keys(asObject(document.root[key])).map((name) => [key, name]),
    );
    // A gateway can't tell which agent calls, opencode can't be asked to confirm, and denying `*` denies the wrappers.
    const rules = [
      ...agents.flatMap((path) => rulesAt(document, path)).filter(({ action }) => action !== "*"),
      ...rulesAt(document, []).filter(({ action, effect }) => effect === (action === "*" ? "deny" : "ask")),
    ];
    return (server) => rules.some(({ action }) => afterPrefix(action, `${sanitised(server)}_`).length > 0);
  },
};
