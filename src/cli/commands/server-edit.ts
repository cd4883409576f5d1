import { editServer, type ServerEdit } from "../../config/edit/servers.js";
import { configPath } from "../../config/load.js";
import { readJournal } from "../../features/init/journal.js";
import { GatewayError } from "../../lib/errors.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { GlobalOptions } from "../session.js";
import { dataFolder, io } from "../surroundings.js";
import { createMessages } from "../terminal/messages.js";
import { printJson, printLines } from "../terminal/output.js";
import { oneLine } from "../terminal/text.js";

interface EditOptions extends GlobalOptions {
  url?: string;
  env?: string[];
  header?: string[];
}

const DONE = { add: "added", remove: "removed", enable: "enabled", disable: "disabled" } as const;

function misuse(message: string): GatewayError {
  return new GatewayError("request_invalid", message, {
    hint: "Write: server add NAME [--env K=V] -- COMMAND ARGS, or: server add NAME [--header K:V] --url URL",
  });
}

export function pairsOf(option: string, pairs: readonly string[], separator: string): JsonObject {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [name = "", ...value] = pair.split(separator);
      if (!name.trim() || value.length === 0) throw misuse(`${option} takes a name, "${separator}" and a value.`);
      return [name.trim(), separator === ":" ? value.join(separator).trim() : value.join(separator)];
    }),
  );
}

function entryOf({ url, env, header }: EditOptions, [command, ...args]: string[]): JsonObject {
  if (url && command !== undefined) throw misuse("Give either --url or a command, not both.");
  if (url) {
    if (env) throw misuse("--env is for a command, and a remote server takes --header.");
    return { url, ...(header && { headers: pairsOf("--header", header, ":") }) };
  }
  if (!command) throw misuse("Give the command that starts the server, or its --url.");
  if (/^https?:\/\//i.test(command)) throw misuse("An address goes after --url.");
  if (header) throw misuse("--header is for --url, and a command takes --env.");
  return { command, ...(args.length > 0 && { args }), ...(env && { env: pairsOf("--env", env, "=") }) };
}

async function apply({ config, dataDir, json }: GlobalOptions, edit: ServerEdit): Promise<void> {
  const file = configPath(config, io());
  const endpoint = (await editServer(file, edit))?.endpoint;
  const unusable = endpoint && "reason" in endpoint && edit.action !== "disable" ? endpoint : undefined;
  const warning = unusable && `Server "${edit.name}" is ${unusable.kind}: ${unusable.reason}`;
  const messages = createMessages({ oneShot: true });
  if (warning) messages.warn(warning);
  const { memberships } = await readJournal({ configFile: file, dataDir: dataFolder(dataDir) });
  const profiles = Object.keys(memberships);
  if (edit.action === "add" && profiles.length > 0) {
    messages.info(
      `For a client to see it, add it to "allow.servers" in that client's profile: ${profiles.join(", ")}.`,
    );
  }
  if (json) return printJson({ server: edit.name, change: DONE[edit.action], config_file: file, warning });
  printLines([oneLine(`Server "${edit.name}" is ${DONE[edit.action]}, in ${file}.`)]);
}

type Run = (options: EditOptions, name: string, command: string[]) => Promise<void>;

export const edits: Record<ServerEdit["action"], Run> = {
  add: (options, name, command) => apply(options, { action: "add", name, entry: entryOf(options, command) }),
  remove: (options, name) => apply(options, { action: "remove", name }),
  enable: (options, name) => apply(options, { action: "enable", name }),
  disable: (options, name) => apply(options, { action: "disable", name }),
};
