/** Reads and writes Zed's `context_servers`, and what its agent's settings say of their tools. */

import { join } from "node:path";
import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { type ConfigDocument, parseAt } from "../document.js";
import { sectionAt } from "../entries.js";
import { exists } from "../inputs.js";
import type { Environment } from "../location.js";
import {
  type ClientEntry,
  type ClientForm,
  msToSeconds,
  secondsToMs,
  type WritableForm,
  without,
  withVariables,
} from "./form.js";

/** The user's settings. */
export function zedFile(home: string, env: Environment): string {
  const within = (...folders: string[]) => join(...folders, "settings.json");
  if (process.platform === "win32") return within(env.APPDATA || join(home, "AppData", "Roaming"), "Zed");
  if (process.platform === "darwin") return within(home, ".config", "zed");
  const usual = within(env.XDG_CONFIG_HOME || join(home, ".config"), "zed");
  const flatpak = within(home, ".var", "app", "dev.zed.Zed", "config", "zed");
  return !exists(usual) && exists(flatpak) ? flatpak : usual;
}

const mode = z.enum(["allow", "confirm", "deny"]).optional();
const patterns = z.array(z.object({ pattern: z.string() })).default([]);
const profileSchema = z.object({
  enable_all_context_servers: z.boolean().optional(),
  context_servers: z.record(z.string(), z.object({ tools: z.record(z.string(), z.boolean()).optional() })).optional(),
});
const permissionSchema = z.object({
  default: mode,
  default_mode: mode,
  always_deny: patterns,
  always_confirm: patterns,
});
export const agentSchema = z.object({
  default_profile: z.string().default("write"),
  profiles: z.record(z.string(), profileSchema).default({}),
  tool_permissions: z.object({ default: mode, tools: z.record(z.string(), permissionSchema).default({}) }).prefault({}),
});

/** Zed tries an MCP tool's patterns against empty text, and blocks a tool that has an invalid one. */
function matchesEveryCall({ pattern }: { pattern: string }): boolean {
  try {
    return new RegExp(pattern).test("");
  } catch {
    return true;
  }
}

export function modeOf(permission: z.output<typeof permissionSchema>) {
  if (permission.always_deny.some(matchesEveryCall)) return "deny";
  return permission.always_confirm.some(matchesEveryCall) ? "confirm" : (permission.default ?? permission.default_mode);
}

function toolRules(agent: z.output<typeof agentSchema>, server: string): Partial<ClientEntry> {
  const { default_profile, profiles, tool_permissions } = agent;
  const profile = profiles[default_profile];
  const switches = new Map(Object.entries(profile?.context_servers?.[server]?.tools ?? {}));
  const isOnByDefault = profile?.enable_all_context_servers ?? default_profile === "write";
  const prefix = `mcp:${server}:`;
  const own = Object.entries(tool_permissions.tools).filter(([key]) => key.startsWith(prefix));
  const modes = new Map(own.map(([key, permission]) => [key.slice(prefix.length), modeOf(permission)]));
  return {
    forbidsTool: (tool) =>
      !(switches.get(tool) ?? isOnByDefault) || (modes.get(tool) ?? tool_permissions.default) === "deny",
    confirmedTools: [...modes.keys()].filter((tool) => modes.get(tool) === "confirm"),
  };
}

function ourKeys({ command, timeout, ...rest }: JsonObject, root: JsonObject): JsonObject {
  // Older settings nest the program, as `command: { path, args, env }`.
  const { path, timeout: ownTimeout, ...program } = isJsonObject(command) ? command : { path: command, timeout };
  return {
    command: path,
    ...program,
    call_timeout_ms: secondsToMs(ownTimeout ?? timeout ?? root.context_server_timeout),
    ...rest,
  };
}

const agentOf = (document: ConfigDocument) =>
  parseAt(document, [document.root.agent ? "agent" : "assistant"], agentSchema);

export const zed: ClientForm & WritableForm = {
  label: "Zed",
  ownKeys: ["profiles"],
  recognises: (root) => "context_servers" in root && !root.mcpServers,
  entries({ document }) {
    const { root } = document;
    const agent = agentOf(document);
    return Object.entries(sectionAt(document, ["context_servers"])).map(([name, value]) => {
      const path = ["context_servers", name];
      if (!isJsonObject(value)) return { name, path, value };
      if (root.disable_ai === true) return { name, path, value, excluded: '"disable_ai" is true in the config' };
      if (!value.command && !value.url)
        return { name, path, value, excluded: "only its Zed extension knows how to start it" };
      return { name, path, value: ourKeys(value, root), ...toolRules(agent, name) };
    });
  },
  launching(entry, { command, args, env, timeoutMs }) {
    const nested = isJsonObject(entry.command) ? entry.command : undefined;
    const rest = {
      args,
      env: withVariables((nested ?? entry).env, env),
      ...(timeoutMs && { timeout: msToSeconds(timeoutMs) }),
    };
    if (nested) return { ...entry, command: { ...nested, path: command, ...rest } };
    return { ...without(entry, "url", "headers", "oauth"), command, ...rest };
  },
  async hasRule({ document }) {
    const { profiles, tool_permissions } = agentOf(document);
    return (server) =>
      Object.values(profiles).some(({ context_servers = {} }) => Object.hasOwn(context_servers, server)) ||
      tool_permissions.default === "deny" ||
      Object.entries(tool_permissions.tools).some(
        ([key, permission]) => key.startsWith(`mcp:${server}:`) && modeOf(permission) === "confirm",
      );
  },
};
