/** Reads and writes Continue's list of servers, from `config.yaml`, a block in `.continue/mcpServers`, or the older `config.json`. */

import { join, sep } from "node:path";
import { z } from "zod";
import { asArray, asObject, type JsonObject } from "../../lib/json/values.js";
import { wildcardPattern } from "../../lib/text.js";
import { parseAt, readConfigText } from "../document.js";
import { valueAt } from "../entries.js";
import { exists } from "../inputs.js";
import type { Environment } from "../location.js";
import {
  type ClientFile,
  type ClientForm,
  mapStrings,
  readOptionalDocument,
  type WritableForm,
  without,
  withVariables,
} from "./form.js";

const LISTS = [["mcpServers"], ["experimental", "modelContextProtocolServers"]];
const TEMPLATE = /\$\{\{\s*(?:secrets|inputs)\.(\w+)\s*\}\}/g;

/** A rule may name arguments in brackets. Those can't be checked here, so it covers the whole tool. */
const names = z.array(z.string().transform((rule) => rule.replace(/\(.*\)$/, ""))).nullish();
const permissionsSchema = z.object({ allow: names, exclude: names, ask: names });
/** Continue's own tools are capitalised words, such as `MultiEdit`. A rule names an MCP tool without its server. */
const OWN_TOOL = /^([A-Z][a-z]+)+$/;

export const continueFolder = (home: string, env: Environment) => env.CONTINUE_GLOBAL_DIR || join(home, ".continue");
const userFolder = ({ location }: ClientFile) => continueFolder(location.home, location.env);

const readPermissions = async (file: ClientFile) =>
  parseAt(await readOptionalDocument(join(userFolder(file), "permissions.yaml")), [], permissionsSchema);

/** The project's files come before the user's, and the environment is the last resort. */
async function readSecrets(file: ClientFile): Promise<Environment> {
  const [above = "", inside] = `${file.folder}${sep}`.split(`${sep}.continue${sep}`);
  const project = inside === undefined || above === file.location.home ? file.location.workingFolder : above;
  const files = [userFolder(file), join(project, ".continue"), project].map((folder) => join(folder, ".env"));
  const { parse } = await import("dotenv");
  const texts = await Promise.all(files.filter((path) => exists(path)).map((path) => readConfigText(path)));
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

export const continueDev: ClientForm & WritableForm = {
  label: "Continue",
  recognises: (root) =>
    LISTS.some((path) =>
      asArray(valueAt(root, path)).some((item) => ["name", "uses", "transport"].some((key) => key in asObject(item))),
    ),
  async entries(file) {
    const { exclude, ask } = await readPermissions(file);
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
  launching: (entry, { command, args, env }, path) => ({
    name: path.at(-1),
    ...without(entry, "url", "apiKey", "requestOptions"),
    ...("type" in entry && { type: "stdio" }),
    command,
    args,
    env: withVariables(entry.env, env, (name) => `\${{ secrets.${name} }}`),
  }),
  async hasRule(file) {
    const rules = Object.values(await readPermissions(file)).flatMap((list) => list ?? []);
    return () => rules.some((rule) => rule !== "*" && !OWN_TOOL.test(rule));
  },
};
