/** A registered entry is stored with its credentials masked, and the keys that had any are stored beside it, encrypted. */

import { isDeepStrictEqual } from "node:util";
import type { Encrypter } from "../../../access/credentials/encrypter.js";
import { GatewayError } from "../../../lib/errors.js";
import { parseJson, stringifyJson } from "../../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import { entryBinding } from "../../../store/sealed.js";

/** The keys, at any depth of an entry, whose value may be a URL that the gateway would go to. */
export const ADDRESS_KEYS = new Set(["url", "spec", "issuer", "token_url"]);
/** Documents given whole. What they name is checked when it is used. */
const DOCUMENT_KEYS = new Set(["spec", "proto"]);

type Change = (text: string, key: string, parent: string | undefined) => string;

/** A copy of an entry, with each text in its settings changed. */
export function mapSettings(entry: JsonObject, change: Change, parent?: string): JsonObject {
  const mapped = Object.entries(entry).map(([key, value]) => {
    if (typeof value === "string") return [key, change(value, key, parent)];
    const isDocument = parent === undefined && DOCUMENT_KEYS.has(key);
    return [key, isJsonObject(value) && !isDocument ? mapSettings(value, change, key) : value];
  });
  return Object.fromEntries(mapped);
}

export function settingsOf(entry: JsonObject): { text: string; key: string; parent?: string }[] {
  const found: ReturnType<typeof settingsOf> = [];
  mapSettings(entry, (text, key, parent) => {
    found.push({ text, key, parent });
    return text;
  });
  return found;
}

export const HIDDEN = "[redacted]";
const CREDENTIAL_KEYS = new Set(["key", "token", "password", "client_secret"]);
/** A part of a URL's path that is long and has a digit, as the keys in hosted servers' addresses do. */
const KEY_IN_PATH = /(?<=[^/]\/)(?=[^/?]*\d)[^/?]{20,}/g;

/** Every header and query is hidden, since a name doesn't tell whether its value is a credential. */
export function masked(entry: JsonObject): JsonObject {
  return mapSettings(entry, (text, key, parent) => {
    if (parent === "headers" || CREDENTIAL_KEYS.has(key)) return HIDDEN;
    const address = key === "url" ? text.replace(KEY_IN_PATH, HIDDEN) : text;
    return ADDRESS_KEYS.has(key) ? address.replace(/\?.*/s, `?${HIDDEN}`) : text;
  });
}

export const holdsCredentials = (entry: JsonObject) => !isDeepStrictEqual(masked(entry), entry);

export function withoutSealed({ sealed: _, ...entry }: JsonObject): JsonObject {
  return entry;
}

export class SealedEntries {
  constructor(
    private readonly encrypter: Pick<Encrypter, "seal" | "open">,
    private readonly workspace: string,
  ) {}

  async seal(server: string, entry: JsonObject): Promise<JsonObject> {
    const visible = masked(entry);
    const hidden = Object.entries(entry).filter(([key, value]) => !isDeepStrictEqual(value, visible[key]));
    if (hidden.length === 0) return entry;
    const sealed = await this.encrypter.seal(
      stringifyJson(Object.fromEntries(hidden)),
      entryBinding(this.workspace, server),
    );
    return { ...visible, sealed };
  }

  async open(server: string, stored: JsonObject): Promise<JsonObject> {
    if (typeof stored.sealed !== "string") return stored;
    const text = await this.encrypter
      .open(stored.sealed, entryBinding(this.workspace, server), "They")
      .catch((cause: unknown) => {
        throw new GatewayError("config_invalid", `The credentials of server "${server}" can't be decrypted.`, {
          hint: "Set TOOLCADDY_ENCRYPTION_KEY to the key that they were stored under, or register the server again.",
          cause,
        });
      });
    return { ...withoutSealed(stored), ...(parseJson(text) as JsonObject) };
  }
}
