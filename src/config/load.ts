import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import type { Config } from "./config.js";
import { type ConfigDocument, inlineDocument, parseDocument, readConfigText } from "./document.js";
import { findEntries } from "./entries.js";
import { defaultConfigFile, type Environment, expandHome, homeFolder, locateConfig } from "./location.js";
import { describePath } from "./problems.js";
import { SecretReader } from "./secret-reader.js";
import { readServer } from "./server.js";
import { readSettings } from "./settings.js";

export type { ConfigInput } from "./config.js";

interface LoadOptions {
  /** Where variables come from. The default is the process's environment. */
  env?: Environment;
  cwd?: string;
  /** Given to each load of one file, it spares running a vault's command again. */
  secretReader?: SecretReader;
}

/** The file that a command means, whether or not it exists. */
export function configPath(
  given: string | undefined,
  { env = process.env, cwd = process.cwd() }: LoadOptions = {},
): string {
  return resolve(cwd, expandHome(given ?? (env.TOOLCADDY_CONFIG || defaultConfigFile()), homeFolder(env)));
}

/** Reads a file, an inline config or, given neither, TOOLCADDY_CONFIG or the default file if there is one. */
export async function loadConfig(source: string | JsonObject | undefined, options: LoadOptions = {}): Promise<Config> {
  const { env = process.env } = options;
  const hasFile =
    source === undefined ? env.TOOLCADDY_CONFIG || existsSync(defaultConfigFile()) : typeof source === "string";
  if (!hasFile) return readConfig(inlineDocument(source ?? {}), {}, options);
  const path = configPath(typeof source === "string" ? source : undefined, options);
  const document = await parseDocument(path, await readConfigText(path));
  return readConfig(document, { path, file: await realpath(path) }, options);
}

/** `path` is as it was given, and `file` is the real path. */
export async function readConfig(
  document: ConfigDocument,
  { path, file }: { path?: string; file?: string },
  { env = process.env, cwd = process.cwd(), secretReader = new SecretReader(env) }: LoadOptions = {},
): Promise<Config> {
  // The path as given, not the real one: a file linked from a dotfiles repository belongs where its link is.
  const origin = locateConfig(path, env, resolve(cwd));

  const warnings = document.repeats.map(
    (key) => `${document.locate(key)}: ${describePath(key)} appears again further down, and only the last is used.`,
  );
  const settings = readSettings(document, origin, warnings);
  const readSecret = (name: string) => secretReader.read(settings.secrets, name);
  const entries = findEntries(document, origin.workingFolder, warnings);
  const servers = await Promise.all(
    entries.map((entry) => readServer(entry, { document, origin, warnings, readSecret })),
  );
  if (path && servers.length === 0) warnings.push(`${path}: no servers were found. List them under "mcpServers".`);
  const fingerprints = Object.fromEntries(entries.map(({ name, value }) => [name, fingerprintJson(value ?? null)]));
  const named = settings.workspace !== undefined;
  const identity = path && file ? { path, file, entries: fingerprints, named } : undefined;
  return { ...settings, file, identity, workspace: settings.workspace ?? file ?? "default", servers, warnings };
}
