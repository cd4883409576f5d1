/** Recognises a client's file by its form, and splits it into servers and the settings that are ours. */
import { basename, dirname } from "node:path";
import { keyNames } from "../../domain/keys.js";
import { GatewayError } from "../../lib/errors.js";
import type { JsonObject } from "../../lib/json/values.js";
import type { ConfigDocument } from "../document.js";
import { GATEWAY_ITSELF, isGatewayEntry, type ServerEntry } from "../entries.js";
import type { ConfigLocation } from "../location.js";
import { describePath } from "../problems.js";
import { settingsSchema } from "../settings.js";
import { bareMap, pluginManifest } from "./claude-plugin.js";
import { continueDev } from "./continue.js";
import type { ClientEntry } from "./form.js";
import { goose } from "./goose.js";
import { opencode } from "./opencode.js";
import { zed } from "./zed.js";

const FORMS = [pluginManifest, continueDev, zed, opencode, goose, bareMap];

const formOf = (root: JsonObject, path: string) => FORMS.find((form) => form.recognises(root, basename(path)));

/** Our edits would write keys that these clients ignore or refuse. */
export function assertEditable({ root }: ConfigDocument, path: string): void {
  const form = formOf(root, path);
  if (!form) return;
  throw new GatewayError("request_invalid", `${path} is in the form of ${form.label}, which Toolcaddy only reads.`, {
    hint: "Edit it by hand or in that client, or name another file with --config.",
  });
}

function confirmationPolicy(entries: ClientEntry[]): JsonObject | undefined {
  const ids = entries.flatMap(({ name, confirmedTools = [] }) => confirmedTools.map((tool) => `${name}__${tool}`));
  return ids.length > 0 ? { tools: Object.fromEntries(ids.map((id) => [id, "confirm"])) } : undefined;
}

/** Undefined for a file that keeps its servers as ours does. */
export async function readClientForm(
  document: ConfigDocument,
  path: string,
  location: ConfigLocation,
  warnings: string[],
): Promise<{ settings: ConfigDocument; entries: ServerEntry[] } | undefined> {
  const form = formOf(document.root, path);
  if (!form) return undefined;
  const found = await form.entries({ document, location, folder: dirname(path) });
  const entries = new Map<string, ServerEntry>();
  for (const entry of found) {
    const { name, value } = entry;
    if (entries.has(name))
      warnings.push(`${document.locate(entry.path)}: ${describePath([name])} is defined twice, and the last is used.`);
    entries.set(name, {
      ...entry,
      deniedTools: [],
      excluded: isGatewayEntry(name, value) ? GATEWAY_ITSELF : entry.excluded,
    });
  }
  const theirs = [...(form.ownKeys ?? []), ...found.map((entry) => entry.path[0])];
  const ours = keyNames(settingsSchema).filter((key) => key in document.root && !theirs.includes(key));
  const root = {
    policy: confirmationPolicy(found),
    ...Object.fromEntries(ours.map((key) => [key, document.root[key]])),
  };
  return { settings: { ...document, root }, entries: [...entries.values()] };
}
