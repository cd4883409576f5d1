/** What it takes to read the file of a client whose form is not ours, and what such readers share. */

import { asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { type ConfigDocument, parseDocument, readConfigText } from "../document.js";
import type { ServerEntry } from "../entries.js";
import { exists } from "../inputs.js";
import type { ConfigLocation } from "../location.js";

/** A server's entry, rewritten in our keys and our syntax for variables. */
export interface ClientEntry extends Omit<ServerEntry, "deniedTools"> {
  /** Patterns of its tools that the client was told to ask about. */
  confirmedTools?: string[];
  /** The variables that only the client can supply, each with the text by which an entry asks it to. */
  references?: Record<string, string>;
}

export interface ClientFile {
  document: ConfigDocument;
  location: ConfigLocation;
  /** The file's own folder. */
  folder: string;
}

export interface ClientForm {
  label: string;
  recognises(root: JsonObject, fileName: string): boolean;
  /** The client's top-level settings that have the name of one of ours. */
  ownKeys?: string[];
  entries(file: ClientFile): ClientEntry[] | Promise<ClientEntry[]>;
}

/** A program for a client to launch. `env` holds only the variables to add or change. `${NAME}` is the client's variable. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Set if the client must wait longer for a call than the entry says. */
  timeoutMs?: number;
}

/** A form that `init` can write too. */
export interface WritableForm extends Pick<ClientForm, "entries"> {
  /** The entry at `path` with another program, and its other keys as they were. A new entry starts empty. */
  launching(entry: JsonObject, launch: Launch, path: string[]): JsonObject;
  /** Tells whether a file has a rule for a server that would not have the same effect behind search. */
  hasRule?(file: ClientFile): Promise<(server: string) => boolean>;
}

export const without = (entry: JsonObject, ...keys: string[]): JsonObject =>
  Object.fromEntries(Object.entries(entry).filter(([key]) => !keys.includes(key)));

/** The variables of an entry with more added. `reference` is how the client names one of its own. */
export function withVariables(present: unknown, added: Launch["env"], reference?: (name: string) => string): unknown {
  if (Object.keys(added).length === 0) return present;
  const written = (text: string) => text.replace(/^\$\{(\w+)\}$/, (whole, name) => reference?.(name) ?? whole);
  return { ...asObject(present), ...asObject(mapStrings(added, written)) };
}

export const msToSeconds = (ms: number | undefined) => ms && Math.ceil(ms / 1000);

export function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, map));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, map)]));
}

/** A file that the client keeps beside its config. One that is missing or empty has no keys. */
export async function readOptionalDocument(file: string): Promise<ConfigDocument> {
  const text = exists(file) ? await readConfigText(file) : "";
  return text.replace(/^\s*#.*/gm, "").trim()
    ? parseDocument(file, text)
    : { root: {}, locate: () => file, repeats: [] };
}

export const secondsToMs = (seconds: unknown) => (Number(seconds) > 0 ? Number(seconds) * 1000 : undefined);
