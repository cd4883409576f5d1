/** What it takes to read the file of a client whose form is not ours, and what such readers share. */
import { existsSync } from "node:fs";
import { isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { type ConfigDocument, parseDocument, readConfigText } from "../document.js";
import type { ServerEntry } from "../entries.js";
import type { ConfigLocation } from "../location.js";

/** A server's entry, rewritten in our keys and our syntax for variables. */
export interface ClientEntry extends Omit<ServerEntry, "deniedTools"> {
  /** Patterns of its tools that the client was told to ask about. */
  confirmedTools?: string[];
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

export function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, map));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, map)]));
}

/** A file that the client keeps beside its config. One that is missing or empty has no keys. */
export async function readOptionalDocument(file: string): Promise<ConfigDocument> {
  const text = existsSync(file) ? await readConfigText(file) : "";
  return text.replace(/^\s*#.*/gm, "").trim()
    ? parseDocument(file, text)
    : { root: {}, locate: () => file, repeats: [] };
}

export const secondsToMs = (seconds: unknown) => (Number(seconds) > 0 ? Number(seconds) * 1000 : undefined);

/** The `auth` for a client that was registered beforehand. Without one, a login needs no setting. */
export function oauthClient(id: unknown, secret: unknown, scope?: unknown): JsonObject | undefined {
  const scopes = typeof scope === "string" ? scope.split(" ").filter(Boolean) : undefined;
  return id || scopes ? { type: "oauth", client_id: id, client_secret: secret, scopes } : undefined;
}
