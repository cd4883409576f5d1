/** Reads Continue's list of servers, from `config.yaml`, a block in `.continue/mcpServers`, or the older `config.json`. */
import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { z } from "zod";
import { asArray, asObject, type JsonObject } from "../../lib/json/values.js";
import { wildcardPattern } from "../../lib/text.js";
import { parseAt, readConfigText } from "../document.js";
import { valueAt } from "../entries.js";
import type { Environment } from "../location.js";
import { type ClientFile, type ClientForm, mapStrings, readOptionalDocument } from "./form.js";

const LISTS = [["mcpServers"], ["experimental", "modelContextProtocolServers"]];
const TEMPLATE = /\$\{\{\s*(?:secrets|inputs)\.(\w+)\s*\}\}/g;

/** A rule may name arguments in brackets. Those can't be checked here, so it covers the whole tool. */
const names = z.array(z.string().transform((rule) => rule.replace(/\(.*\)$/, ""))).nullish();
const permissionsSchema = z.object({ exclude: names, ask: names });

const userFolder = ({ location }: ClientFile) => location.env.CONTINUE_GLOBAL_DIR || join(location.home, ".continue");

/** The project's files come before the user's, and the environment is the last resort. */
async function readSecrets(file: ClientFile): Promise<Environment> {
  const [above = "", inside] = `${file.folder}${sep}`.split(`${sep}.continue${sep}`);
  const project = inside === undefined || above === file.location.home ? file.location.workingFolder : above;
  const files = [userFolder(file), join(project, ".continue"), project].map((folder) => join(folder, ".env"));
  const { parse } = await import("dotenv");
  const texts = await Promise.all(files.filter((path) => existsSync(path)).map((path) => readConfigText(path)));
  return Object.assign({}, ...texts.map((text) => parse(text)));
}

function ourKeys({ requestOptions, apiKey, connectionTimeout, ...rest }: JsonObject): unknown {
  const headers = {
    ...(apiKey ? { Authorization: `Bearer ${apiKey}` } : {}),
    ...asObject(asObject(requestOptions).headers),
  };
  const entry = { headers, startup_timeout_ms: connectionTimeout, ...rest };
  return mapStrings(entry, (text) => text.replace(TEMPLATE, (_, name) => `\${env:${name}}`));
}

export const continueDev: ClientForm = {
  label: "Continue",
  recognises: (root) =>
    LISTS.some((path) =>
      asArray(valueAt(root, path)).some((item) => ["name", "uses", "transport"].some((key) => key in asObject(item))),
    ),
  async entries(file) {
    const permissions = await readOptionalDocument(join(userFolder(file), "permissions.yaml"));
    const { exclude, ask } = parseAt(permissions, [], permissionsSchema);
    const excluded = wildcardPattern(exclude ?? []);
    const variables = await readSecrets(file);
    return LISTS.flatMap((list) =>
      asArray(valueAt(file.document.root, list)).map((item, at) => {
        const value = asObject(item);
        const name = String(value.name ?? value.uses ?? `server-${at + 1}`);
        return {
          name,
          path: [...list, name],
          value: ourKeys(value),
          fault: value.uses
            ? 'only Continue can fetch the block that it "uses"; write out its command or URL'
            : undefined,
          variables,
          forbidsTool: (tool: string) => excluded.test(tool),
          confirmedTools: ask?.filter((tool) => tool !== "*"),
        };
      }),
    );
  },
};
