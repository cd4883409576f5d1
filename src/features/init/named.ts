/** Serves a server under its own name: its entry stays in the client, and launches `serve --server` in its place. */
import { addressSchema } from "../../config/addresses.js";
import { cliFile } from "../../config/entries.js";
import { EntryProblem } from "../../config/problems.js";
import { isToolListKey } from "../../config/tool-filter.js";
import { asObject, type JsonObject } from "../../lib/json/values.js";
import type { Place } from "./discover.js";
import { type Edit, isSameValue } from "./edits.js";
import { listAt, objectAt } from "./files.js";
import { type GatewayPaths, isStale, sealingVariables, usesConfig } from "./gateway-entry.js";
import type { Setup } from "./prepare.js";
import { nodeProgram } from "./programs.js";
import type { FoundServer } from "./survey.js";
import { neededVariables, translate } from "./translate.js";

/** As long as any client waits, so that the client's own timeout is the one that ends a call. */
const CALL_TIMEOUT_MS = 100_000_000;
/** Keys that the client goes on applying itself. */
const CLIENT_KEYS = /^(timeout|tool_timeout_sec|default_tools_approval_mode|alwaysLoad|supports_parallel_tool_calls)$/;
/** Variables that would change how Toolcaddy's own command runs. */
const GATEWAY_VARIABLES = /^(NODE_OPTIONS$|TOOLCADDY_)/;
const REMOTE_KEYS = [...Object.keys(addressSchema.shape), "auth"];

/** The server's entry for our config. Throws an `EntryProblem` for what would not keep its meaning. */
export function namedEntry(value: unknown, place: Place): JsonObject {
  const given = Object.entries(asObject(value)).filter(([key]) => !CLIENT_KEYS.test(key) && !isToolListKey(key));
  const { entry } = translate(Object.fromEntries(given), place, { keepsCommand: true });
  const clash = Object.keys(objectAt(entry, ["env"])).find((name) => GATEWAY_VARIABLES.test(name));
  if (clash) throw new EntryProblem(`its ${clash} would apply to Toolcaddy too`);
  const launch = entry.command
    ? { from_client: true, ...(place.client.passesEnvironment && { inherit_env: true }) }
    : {};
  return { ...entry, ...launch, call_timeout_ms: CALL_TIMEOUT_MS };
}

/** What the client must add to an entry, so that the gateway has the variables that the config names. */
function variableKeys({ place: { client }, entry }: FoundServer, present: JsonObject, { root }: Setup): JsonObject {
  if (client.passesEnvironment) return {};
  const { database_url, embeddings, chat } = root;
  const own = entry.command ? { command: entry.command, args: entry.args } : entry;
  const env = objectAt(present, ["env"]);
  const needed = [...neededVariables({ ...own, database_url, embeddings, chat }), ...sealingVariables()];
  const missing = [...new Set(needed)].filter((name) => !(name in env));
  if (missing.length === 0) return {};
  const { reference } = client;
  if (reference) return { env: { ...env, ...Object.fromEntries(missing.map((name) => [name, reference(name)])) } };
  const variables = [...new Set([...listAt(present, ["env_vars"]), ...missing])];
  return client.extraKeys?.({ variables, timeoutMs: 0 }) ?? {};
}

const launchKeys = (serveArgs: string[]) => ({ command: nodeProgram(), args: [cliFile(), ...serveArgs] });

function wantedKeys(finding: FoundServer, present: JsonObject, setup: Setup): JsonObject {
  const { configFile, dataDir } = setup;
  const launch = launchKeys(["serve", "--server", finding.as, "--config", configFile, "--data-dir", dataDir]);
  const keys = { ...launch, ...variableKeys(finding, present, setup) };
  if (finding.entry.command) return keys;
  const withoutAddress = Object.fromEntries(REMOTE_KEYS.map((key) => [key, undefined]));
  return { ...withoutAddress, ...finding.place.client.extraKeys?.({ variables: [], timeoutMs: 0 }), ...keys };
}

/** An entry that init wrote gets new paths after an upgrade of Node or a move of the package. */
function repairedKeys(present: JsonObject, paths: GatewayPaths): JsonObject {
  const [script = "", ...serveArgs] = listAt(present, ["args"]);
  return script.endsWith("main.js") && usesConfig(present, paths) && isStale(present) ? launchKeys(serveArgs) : {};
}

/** One edit for each key, so that the rest of the entry keeps its text, and the user's later changes outlive an undo. */
export function namedEdits(setup: Setup): Edit[] {
  return setup.findings.flatMap((finding) => {
    const { section, name, named, stays, isRelayed, outOfScope } = finding;
    if (outOfScope || !(isRelayed || (named && !stays))) return [];
    const present = objectAt(section.entries, [name]);
    const wanted = isRelayed ? repairedKeys(present, setup) : wantedKeys(finding, present, setup);
    // Additions come first, so that the entry is never empty in between.
    return Object.entries(wanted)
      .filter(([key, after]) => !isSameValue(present[key], after))
      .sort(([, a], [, b]) => Number(a === undefined) - Number(b === undefined))
      .map(([key, after]) => ({
        file: section.file,
        path: [...section.path, name, key],
        before: present[key],
        after,
        relay: true,
      }));
  });
}
