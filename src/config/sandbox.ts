/** Reads a stdio server's `sandbox`. */

import { z } from "zod";
import { type DeepReadonly, key } from "../domain/keys.js";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import type { EntryContext } from "./addresses.js";
import { resolvePath } from "./location.js";
import { EntryProblem, nearMiss, normalizeKey, parseEntry } from "./problems.js";
import type { DirectEndpoint } from "./source-kinds.js";
import { text, texts } from "./values.js";

const sandboxSchema = z.strictObject({
  type: key(
    z.enum(["bubblewrap", "docker", "podman"]).default("bubblewrap"),
    "Bubblewrap needs Linux, and `bwrap` on the gateway's `PATH`.",
  ),
  writable: key(texts.default([]), "Folders or files that it may change. They must exist.", { restricts: true }),
  readable: key(texts.default([]), "Folders or files that it may read. One inside a writable folder is read-only.", {
    restricts: true,
  }),
  network: key(z.boolean().default(false), "`true` opens all of the network.", { restricts: true }),
  image: key(text.optional(), "The image of a container, which needs one."),
  user: key(text.optional(), 'A container\'s `--user`. Under rootless Docker, give `"0:0"`.', {
    default: "Your own ids",
  }),
});

export const sandboxKeys = z.object({
  sandbox: key(
    z
      .preprocess((value: boolean | z.input<typeof sandboxSchema>) => (value === true ? {} : value), sandboxSchema)
      .optional(),
    "Runs a program in a sandbox. `true` takes the defaults.",
    { restricts: "access" },
  ),
});

/** Its paths are absolute. */
type Grants = DeepReadonly<Omit<z.output<typeof sandboxSchema>, "type" | "image" | "user">>;
export type BubblewrapSandbox = Grants & { type: "bubblewrap" };
export type ContainerSandbox = Grants & { type: "docker" | "podman"; image: string; user?: string };
export type SandboxConfig = BubblewrapSandbox | ContainerSandbox;

const FORM = 'Write it as "sandbox": { "writable": ["FOLDER"], "readable": [], "network": false }';
/** VS Code's switch. Its rules, which name domains and denied paths, can't be kept here. */
const EDITOR_SWITCH = "sandboxEnabled";

/** Most unknown keys only draw a warning. Ignoring this one would leave unconfined a server that its owner confined. */
function refuseMisspeltSandbox(raw: JsonObject): void {
  for (const [name, value] of Object.entries(raw)) {
    if (name === "sandbox" || value === false || (name === EDITOR_SWITCH && raw.sandbox)) continue;
    if (/^(use|enable)?sandbox/.test(normalizeKey(name)) || nearMiss(name, ["sandbox"])) {
      throw new EntryProblem(`${JSON.stringify(name)} is not read, and would leave the server unsandboxed. ${FORM}`);
    }
  }
}

function parseSandbox(value: unknown) {
  try {
    if (value !== true && !isJsonObject(value)) throw new EntryProblem('"sandbox" must be true, false or an object');
    return parseEntry(sandboxKeys.required(), { sandbox: value }).sandbox;
  } catch (error) {
    throw error instanceof EntryProblem ? new EntryProblem(`${error.message}. ${FORM}`) : error;
  }
}

export function readSandbox(
  raw: JsonObject,
  endpoint: DirectEndpoint,
  { variables, location }: EntryContext,
): SandboxConfig | undefined {
  refuseMisspeltSandbox(raw);
  if (raw.sandbox === undefined || raw.sandbox === false) return undefined;
  if (endpoint.kind !== "stdio") {
    throw new EntryProblem('a server at a "url" runs elsewhere, so it can\'t have a "sandbox"; remove the key');
  }
  const { type, image, user, writable, readable, network } = parseSandbox(raw.sandbox);
  const expand = (written: string) => {
    const value = variables.expand(written);
    variables.assertAllSet();
    // An empty path would mean the whole project.
    if (value.trim() === "") throw new EntryProblem(`${JSON.stringify(written)} in its "sandbox" is empty`);
    return value;
  };
  const paths = (list: string[]) => list.map((path) => resolvePath(expand(path), location));
  const grants = { writable: paths(writable), readable: paths(readable), network };
  if (type === "bubblewrap") {
    if (image || user) throw new EntryProblem('"image" and "user" need a "sandbox.type" of "docker" or "podman"');
    return { type, ...grants };
  }
  const name = image && expand(image);
  if (!name || !/^\w\S*$/.test(name)) {
    throw new EntryProblem(`a ${type} sandbox needs the name of an "image", such as "node:24-slim"`);
  }
  return { type, image: name, ...(user && { user: expand(user) }), ...grants };
}
