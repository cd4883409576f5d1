/** Loads a config: finds the file, then reads its settings and its servers. */

import { resolve } from "node:path";
import type { z } from "zod";
import { forEachInSlices } from "../lib/async.js";
import { fingerprintJson } from "../lib/json/fingerprint.js";
import type { JsonObject } from "../lib/json/values.js";
import { compileArgumentRules } from "./argument-rules.js";
import { withPluginVariables } from "./clients/claude-plugin.js";
import { readClientForm } from "./clients/forms.js";
import type { Config, EmbeddingsConfig, ServerConfig } from "./config.js";
import { resolveDatabaseUrl } from "./database.js";
import { type ConfigDocument, inlineDocument, invalidConfig, parseDocument, readConfigText } from "./document.js";
import { findEntries } from "./entries.js";
import { helperSecrets } from "./headers-helper.js";
import { exists, realPath } from "./inputs.js";
import type { ConfigLocation } from "./location.js";
import { defaultConfigFile, type Environment, expandHome, homeFolder, locateConfig } from "./location.js";
import { resolveChat, resolveEmbeddings } from "./models.js";
import { resolveNamedSecrets } from "./named-secrets.js";
import { describeIssue, describePath, EntryProblem, PARSED_ONCE } from "./problems.js";
import { ignoredSettings, requireRestrictionsRead, withoutClientSettings } from "./restricting-keys.js";
import { SecretReader } from "./secret-reader.js";
import { readServer } from "./server.js";
import { documentSchema } from "./settings.js";
import { resolveSignIn } from "./sign-in.js";
import { camelKeys, frozenCopy } from "./values.js";
import { resolveWebhooks } from "./webhooks.js";

export interface LoadOptions {
  /** Where variables come from. The default is the process's environment. */
  env?: Environment;
  cwd?: string;
  /** Pass the same one to each reload, so that a vault's command is not run again. */
  secretReader?: Pick<SecretReader, "read">;
}

/** Loads the file that a command means. */
export type LoadConfigFile = (given: string | undefined, options: LoadOptions) => Promise<Config>;

/** The file that a command means, whether or not it exists. */
export function configPath(
  given: string | undefined,
  { env = process.env, cwd = process.cwd() }: LoadOptions = {},
): string {
  return resolve(cwd, expandHome(given ?? (env.TOOLCADDY_CONFIG || defaultConfigFile(env)), homeFolder(env)));
}

/** Reads a file, an inline config or, given neither, TOOLCADDY_CONFIG or the default file if there is one. */
export async function loadConfig(source: string | JsonObject | undefined, options: LoadOptions = {}): Promise<Config> {
  const { env = process.env } = options;
  const hasFile =
    source === undefined ? env.TOOLCADDY_CONFIG || exists(defaultConfigFile(env)) : typeof source === "string";
  if (!hasFile) return readConfig(inlineDocument(source ?? {}), {}, options);
  const path = configPath(typeof source === "string" ? source : undefined, options);
  const document = await parseDocument(path, await readConfigText(path));
  return readConfig(document, { path, file: await realPath(path) }, options);
}

/** `path` is as it was given, and `file` is the real path. */
export async function readConfig(
  document: ConfigDocument,
  { path, file }: { path?: string; file?: string },
  { env = process.env, cwd = process.cwd(), secretReader = new SecretReader(env) }: LoadOptions = {},
): Promise<Config> {
  // The path as given, not the real one: a file linked from a dotfiles repository belongs where its link is.
  const location = locateConfig(path, env, resolve(cwd));

  const warnings = document.repeats.map(
    (key) => `${document.locate(key)}: ${describePath(key)} appears again further down, and only the last is used.`,
  );
  const client = path ? await readClientForm(document, path, location, warnings) : undefined;
  const settings = await readSettings(
    client?.settings ?? withoutClientSettings(document, location),
    location,
    warnings,
  );
  const readSecret = (name: string) => secretReader.read(settings.secrets, name);
  const entries = client?.entries ?? findEntries(document, location.workingFolder, warnings);
  const supplied = path ? await withPluginVariables(entries, path, location) : entries;
  const context = { document, file: path, location, warnings, readSecret };
  const reading: Promise<ServerConfig>[] = [];
  // Secrets are read side by side, so no entry waits for the one before. A failure is reported once all have begun.
  await forEachInSlices(supplied, (entry) => {
    const server = readServer(entry, context);
    server.catch(() => {});
    reading.push(server);
  });
  const servers = await Promise.all(reading);
  if (path && servers.length === 0) warnings.push(`${path}: no servers were found. List them under "mcpServers".`);
  const fingerprints = Object.fromEntries(entries.map(({ name, value }) => [name, fingerprintJson(value ?? null)]));
  const named = settings.workspace !== undefined;
  const identity = path && file ? { path, file, entries: fingerprints, named } : undefined;
  const workspace = settings.workspace ?? file ?? "default";
  const secrets = { ...settings.secrets, ...helperSecrets(servers) };
  const webhooks = await resolveWebhooks(settings.webhooks, location, readSecret);
  return frozenCopy({ ...settings, secrets, webhooks, file, identity, workspace, servers, warnings });
}

/** Reads all but the servers. A bad setting stops the load, as there is no safe guess at what it meant. */
export async function readSettings(document: ConfigDocument, location: ConfigLocation, warnings: string[]) {
  const { root, locate } = document;
  requireRestrictionsRead(document, location);
  const present = Object.fromEntries(Object.entries(root).filter(([, value]) => value !== null));
  const result = documentSchema.safeParse(present, PARSED_ONCE);
  if (!result.success) {
    const [issue] = result.error.issues as [z.core.$ZodIssue];
    throw invalidConfig(locate(issue.path), describeIssue(issue));
  }
  warnings.push(...ignoredSettings(document, location));
  const { mcp, allowTools: _allow, denyTools: _deny, ...settings } = camelKeys(result.data);

  let embeddings: EmbeddingsConfig = { provider: "none" };
  try {
    embeddings = resolveEmbeddings(settings.embeddings, location);
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    warnings.push(`${locate(["embeddings"])}: "embeddings": ${error.message}, so search is by keyword only.`);
  }
  if (embeddings.embedTools === false && !settings.databaseUrl) {
    const place = locate(["embeddings", "embed_tools"]);
    warnings.push(`${place}: "embed_tools" is ignored, since a worker needs a "database_url".`);
  }
  function readDatabaseUrl(name: string, written: string | undefined): string | undefined {
    try {
      return written && resolveDatabaseUrl(written, location);
    } catch (error) {
      if (!(error instanceof EntryProblem)) throw error;
      throw invalidConfig(locate([name]), `"${name}": ${error.message}`);
    }
  }
  const { oidc } = settings;
  try {
    if (oidc?.sign_in) oidc.sign_in = resolveSignIn(oidc.sign_in, location);
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    throw invalidConfig(locate(["oidc", "sign_in"]), `"oidc.sign_in": ${error.message}`);
  }
  const databaseUrl = readDatabaseUrl("database_url", settings.databaseUrl);
  return {
    ...settings,
    toolExposureMode: (!present.tool_exposure_mode && mcp?.tool_exposure_mode) || settings.toolExposureMode,
    workspace: settings.workspace ?? (databaseUrl && "default"),
    databaseUrl,
    handlerDatabaseUrl: readDatabaseUrl("handler_database_url", settings.handlerDatabaseUrl),
    embeddings,
    chat: settings.chat && resolveChat(settings.chat, location),
    secrets: resolveNamedSecrets(settings.secrets, location),
    argumentRules: await compileArgumentRules(settings.policy.rules, document),
  };
}
