/**
 * A process for each principal keeps them apart only in memory. Playwright's server also keeps a browser profile, with
 * its cookies, on disk, in one place for each OS user and working folder. Moving the home, cache or working folder would
 * hide installed browsers or break relative paths, so its own variables give each principal a private place.
 */
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { StdioEndpoint } from "../../config/source-kinds.js";
import { accountId } from "../../domain/accounts.js";
import { type Caller, ownerCaller } from "../../domain/caller.js";
import { fingerprintJson } from "../../lib/json/fingerprint.js";
import type { McpContext } from "./mcp-source.js";

/** Each matches the option, the variable and the key of Playwright's config file. */
const CHOOSES_PROFILE = /^(--|PLAYWRIGHT_MCP_|\W*(browser\.)?)(isolated|extension|user[-_]?data[-_]?dir)\b/i;
const CHOOSES_OUTPUT = /^(--|PLAYWRIGHT_MCP_|\W*)output[-_]?dir\b/i;

/** The words with which an entry configures its server, those in Playwright's config file included. */
function settingWords({ args, env }: StdioEndpoint, folder: string): string[] {
  const words = args.flatMap((arg) => arg.split(/=|\s+(?=--)/));
  const named = words.includes("--config") ? words[words.indexOf("--config") + 1] : env.PLAYWRIGHT_MCP_CONFIG;
  const file = named && resolve(folder, named);
  const inFile = file && existsSync(file) ? readFileSync(file, "utf8").split(/[\n,{]/) : [];
  return [...words.filter((word) => word.startsWith("--")), ...Object.keys(env), ...inFile];
}

/** The variables for this caller's process, if it needs any. Whoever runs the gateway keeps their usual profile. */
export function privateProfile(context: McpContext, caller: Caller): Record<string, string> | undefined {
  const { endpoint, host, dataDir } = context;
  const { name, connection } = context.server();
  // A sandbox has a fresh home and cache for each process.
  if (endpoint.kind !== "stdio" || endpoint.sandbox || connection === "shared") return undefined;
  if (![endpoint.command, ...endpoint.args].some((word) => /playwright/i.test(word))) return undefined;
  const principal = accountId("per_caller", caller);
  if (principal === accountId("per_caller", ownerCaller(caller.surface))) return undefined;

  const words = settingWords(endpoint, endpoint.cwd ?? host.cwd ?? ".");
  const folder = resolve(dataDir, "profiles", fingerprintJson([name, principal]).slice(0, 32));
  // Two browsers can't open one profile, so a principal's several processes each keep theirs in memory.
  const profile: Record<string, string> =
    connection === "per_caller"
      ? { PLAYWRIGHT_MCP_ISOLATED: "true" }
      : { PLAYWRIGHT_MCP_USER_DATA_DIR: join(folder, "browser") };
  return {
    ...(!words.some((word) => CHOOSES_PROFILE.test(word)) && profile),
    ...(!words.some((word) => CHOOSES_OUTPUT.test(word)) && { PLAYWRIGHT_MCP_OUTPUT_DIR: join(folder, "output") }),
  };
}
