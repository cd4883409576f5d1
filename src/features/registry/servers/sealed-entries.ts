/** An entry is stored as it may be shown. The keys in which that hides anything go beside it, encrypted. */
import { isDeepStrictEqual } from "node:util";
import type { Sealer } from "../../../access/credentials/sealer.js";
import { GatewayError } from "../../../lib/errors.js";
import { parseJson, stringifyJson } from "../../../lib/json/exact.js";
import type { JsonObject } from "../../../lib/json/values.js";
import { entryBinding } from "../../../store/sealed.js";
import { ADDRESS_KEYS, mapSettings } from "./entry-walk.js";

export const HIDDEN = "[redacted]";
const CREDENTIAL_KEYS = new Set(["key", "token", "password", "client_secret"]);
/** A part of a URL's path that is long and has a digit, as the keys in hosted servers' addresses do. */
const KEY_IN_PATH = /(?<=[^/]\/)(?=[^/?]*\d)[^/?]{20,}/g;

/** Names say too little of what a header or a query holds, so all their values are hidden. */
export function masked(entry: JsonObject): JsonObject {
  return mapSettings(entry, (text, key, parent) => {
    if (parent === "headers" || CREDENTIAL_KEYS.has(key)) return HIDDEN;
    const address = key === "url" ? text.replace(KEY_IN_PATH, HIDDEN) : text;
    return ADDRESS_KEYS.has(key) ? address.replace(/\?.*/s, `?${HIDDEN}`) : text;
  });
}

export const holdsCredentials = (entry: JsonObject) => !isDeepStrictEqual(masked(entry), entry);

export function shown({ sealed: _, ...entry }: JsonObject): JsonObject {
  return entry;
}

export class SealedEntries {
  constructor(
    private readonly sealer: Pick<Sealer, "seal" | "open">,
    private readonly workspace: string,
  ) {}

  async seal(server: string, entry: JsonObject): Promise<JsonObject> {
    const visible = masked(entry);
    const hidden = Object.entries(entry).filter(([key, value]) => !isDeepStrictEqual(value, visible[key]));
    if (hidden.length === 0) return entry;
    const sealed = await this.sealer.seal(
      stringifyJson(Object.fromEntries(hidden)),
      entryBinding(this.workspace, server),
    );
    return { ...visible, sealed };
  }

  async open(server: string, stored: JsonObject): Promise<JsonObject> {
    if (typeof stored.sealed !== "string") return stored;
    const text = await this.sealer
      .open(stored.sealed, entryBinding(this.workspace, server), "They")
      .catch((cause: unknown) => {
        throw new GatewayError("config_invalid", `The credentials of server "${server}" can't be decrypted.`, {
          hint: "Set TOOLCADDY_ENCRYPTION_KEY to the key that they were stored under, or register the server again.",
          cause,
        });
      });
    return { ...shown(stored), ...(parseJson(text) as JsonObject) };
  }
}
