import type { ServerConfig } from "../../config/config.js";
import type { Origin } from "../../config/origin.js";
import { EntryProblem } from "../../config/problems.js";
import { secretsOf } from "../../config/secrets.js";
import { readAccess, readOptions } from "../../config/server.js";
import { Variables } from "../../config/variables.js";
import type { JsonObject } from "../../lib/json/values.js";

const NOWHERE: Origin = {
  env: {},
  home: "",
  workingFolder: "",
  projectFolder: "",
  workspaceFolder: "",
  gemini: false,
  registered: true,
};

class PlainText extends Variables {
  override expand = (text: string) => text;
  override expandValue = (text: string) => text;
}

/** A server's entry as the config would have it, but given through the API. Rejects with an `EntryProblem`. */
export async function readRegisteredEntry(name: string, entry: JsonObject): Promise<ServerConfig> {
  const endpoint = await readAccess(entry, new PlainText(NOWHERE), NOWHERE);
  const direct = endpoint.kind === "pool" ? endpoint.instances.map((instance) => instance.endpoint) : [endpoint];
  if (direct.some(({ kind }) => kind === "stdio")) throw new EntryProblem("only the config file may name a command");
  return {
    ...serverWith(name, "api", endpoint, entry),
    held: entry.type === "rest",
    secrets: secretsOf(endpoint),
  };
}

/** A server that has the options given, and the defaults for the rest. */
export function serverWith(
  name: string,
  origin: ServerConfig["origin"],
  endpoint: ServerConfig["endpoint"],
  options: JsonObject = {},
): ServerConfig {
  return { name, origin, endpoint, ...readOptions(name, options), admitsTool: () => true, namedTools: [], secrets: [] };
}
