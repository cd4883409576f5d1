/** Reads a Claude Code plugin's servers, from its `.mcp.json` or its manifest, and supplies the plugin's variables. */

import { basename, dirname, join, resolve } from "node:path";
import { keyNames } from "../../domain/keys.js";
import { asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { parseDocument, readConfigText } from "../document.js";
import { isCommentKey, SECTIONS, type ServerEntry, valueAt } from "../entries.js";
import { exists } from "../inputs.js";
import type { ConfigLocation } from "../location.js";
import { settingsSchema } from "../settings.js";
import { nestedStrings } from "../variables.js";
import { type ClientEntry, type ClientForm, mapStrings, readOptionalDocument } from "./form.js";

const MANIFEST_FOLDER = ".claude-plugin";
const PLUGIN_REFERENCE = /\$\{(CLAUDE_PLUGIN_|CLAUDE_PROJECT_DIR|user_config\.)/;
const INSTALLED = /^(.*[\\/]plugins)[\\/]cache[\\/]([^\\/]+)[\\/]([^\\/]+)[\\/][^\\/]+$/;

const pluginRoot = (folder: string) => (basename(folder) === MANIFEST_FOLDER ? dirname(folder) : folder);
const optionVariable = (key: string) => `CLAUDE_PLUGIN_OPTION_${key.toUpperCase()}`;

/** Our `chat` and `embeddings` have a `url` too, so under a setting's name that is not enough. */
function isServer([name, value]: [string, unknown]): boolean {
  const { command, url, type } = asObject(value);
  return Boolean(command || (url && (type || !keyNames(settingsSchema).includes(name))));
}

export const bareMap: ClientForm = {
  label: "a Claude Code plugin",
  recognises: (root) =>
    !root.projects && !SECTIONS.some((path) => valueAt(root, path)) && Object.entries(root).some(isServer),
  entries: ({ document }) =>
    Object.entries(document.root)
      .filter(
        ([name, value]) => isServer([name, value]) || !(isCommentKey(name) || keyNames(settingsSchema).includes(name)),
      )
      .map(([name, value]) => ({ name, value, path: [name] })),
};

export const pluginManifest: ClientForm = {
  label: bareMap.label,
  ownKeys: ["agents"],
  recognises: (root, fileName) => fileName === "plugin.json" && "name" in root,
  /** `mcpServers` holds servers, the path of a file of them, or a list of either. They add to those in `.mcp.json`. */
  async entries({ document, folder }) {
    const root = pluginRoot(folder);
    const declared = [document.root.mcpServers ?? []].flat();
    const sources = [...(exists(join(root, ".mcp.json")) ? [".mcp.json"] : []), ...declared];
    const servers: JsonObject = {};
    for (const source of sources) {
      const file = resolve(root, String(source));
      const held = isJsonObject(source) ? source : (await parseDocument(file, await readConfigText(file))).root;
      Object.assign(servers, held.mcpServers ?? held);
    }
    return Object.entries(servers).map(([name, value]): ClientEntry => ({ name, value, path: ["mcpServers", name] }));
  },
};

/** Gives the entries of a file the variables that Claude Code would, if they name one or the file is in a plugin. */
export async function withPluginVariables(
  entries: ServerEntry[],
  path: string,
  location: ConfigLocation,
): Promise<ServerEntry[]> {
  const root = pluginRoot(dirname(path));
  const manifest = join(root, MANIFEST_FOLDER, "plugin.json");
  const isPlugin = exists(manifest);
  const needsThem = (value: unknown): value is JsonObject =>
    isJsonObject(value) && (isPlugin || PLUGIN_REFERENCE.test(nestedStrings(value).join()));
  if (!entries.some(({ value }) => needsThem(value))) return entries;

  const options = Object.entries(asObject((await readOptionalDocument(manifest)).root.userConfig));
  const defaults = options.flatMap(([key, option]) => {
    const value = asObject(option).default;
    return value === undefined ? [] : [[optionVariable(key), String(value)]];
  });
  const [, plugins, marketplace, plugin] = INSTALLED.exec(root) ?? [];
  const own = {
    CLAUDE_PLUGIN_ROOT: root,
    ...(plugins && { CLAUDE_PLUGIN_DATA: join(plugins, "data", `${plugin}-${marketplace}`.replace(/[^\w-]/g, "-")) }),
  };
  const variables = {
    CLAUDE_PROJECT_DIR: location.workingFolder,
    ...Object.fromEntries(defaults),
    ...own,
    ...location.env,
    // The gateway may itself have been started by another plugin.
    ...(isPlugin && own),
  };
  const exported = Object.fromEntries(Object.keys(own).map((name) => [name, `\${${name}}`]));
  const asVariable = (text: string) =>
    text.replace(/\$\{user_config\.(\w+)\}/g, (_, key) => `\${${optionVariable(key)}}`);
  return entries.map((entry) => {
    if (!needsThem(entry.value)) return entry;
    const { command, env = {} } = entry.value;
    const value = { ...entry.value, ...(command && isJsonObject(env) ? { env: { ...exported, ...env } } : {}) };
    return { ...entry, variables: { ...variables, ...entry.variables }, value: mapStrings(value, asVariable) };
  });
}
