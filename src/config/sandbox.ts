import { z } from "zod";
import { isJsonObject, type JsonObject } from "../lib/json/values.js";
import type { DirectEndpoint } from "./endpoints.js";
import { type ConfigLocation, resolvePath } from "./location.js";
import { EntryProblem, nearMiss, normalizeKey, parseEntry } from "./problems.js";
import type { Variables } from "./variables.js";

const text = z.string().min(1);
const sandboxSchema = z.strictObject({
  type: z.enum(["bubblewrap", "docker", "podman"]).default("bubblewrap"),
  image: text.optional(),
  user: text.optional(),
  writable: z.array(text).default([]),
  readable: z.array(text).default([]),
  network: z.boolean().default(false),
});

interface Grants {
  /** Absolute paths. */
  writable: string[];
  readable: string[];
  network: boolean;
}

export interface BubblewrapSandbox extends Grants {
  type: "bubblewrap";
}

export interface ContainerSandbox extends Grants {
  type: "docker" | "podman";
  image: string;
  user?: string;
}

export type SandboxConfig = BubblewrapSandbox | ContainerSandbox;
export type SandboxInput = boolean | z.input<typeof sandboxSchema>;

const FORM = 'Write it as "sandbox": { "writable": ["FOLDER"], "readable": [], "network": false }';
/** VS Code's switch. Its rules, which name domains and denied paths, can't be kept here. */
const EDITOR_SWITCH = "sandboxEnabled";

/** Another stray key is only warned of. This one would leave a server loose that its owner thinks is confined. */
function assertNoneMeant(raw: JsonObject): void {
  for (const [key, value] of Object.entries(raw)) {
    if (key === "sandbox" || value === false || (key === EDITOR_SWITCH && raw.sandbox)) continue;
    if (/^(use|enable)?sandbox/.test(normalizeKey(key)) || nearMiss(key, ["sandbox"])) {
      throw new EntryProblem(`${JSON.stringify(key)} is not read, and would leave the server unsandboxed. ${FORM}`);
    }
  }
}

function parse(value: unknown) {
  try {
    if (value !== true && !isJsonObject(value)) throw new EntryProblem('"sandbox" must be true, false or an object');
    return parseEntry(z.object({ sandbox: sandboxSchema }), { sandbox: value === true ? {} : value }).sandbox;
  } catch (error) {
    throw error instanceof EntryProblem ? new EntryProblem(`${error.message}. ${FORM}`) : error;
  }
}

export function readSandbox(
  raw: JsonObject,
  endpoint: DirectEndpoint,
  variables: Variables,
  origin: ConfigLocation,
): SandboxConfig | undefined {
  assertNoneMeant(raw);
  if (raw.sandbox === undefined || raw.sandbox === false) return undefined;
  if (endpoint.kind !== "stdio") {
    throw new EntryProblem('a server at a "url" runs elsewhere, so it can\'t have a "sandbox"; remove the key');
  }
  const { type, image, user, writable, readable, network } = parse(raw.sandbox);
  const expand = (written: string) => {
    const value = variables.expand(written);
    variables.assertAllSet();
    // An empty path would mean the whole project.
    if (value.trim() === "") throw new EntryProblem(`${JSON.stringify(written)} in its "sandbox" is empty`);
    return value;
  };
  const paths = (list: string[]) => list.map((path) => resolvePath(expand(path), origin));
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
