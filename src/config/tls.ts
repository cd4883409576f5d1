/** Reads a server's `tls`: a client certificate, or a private authority to trust. */

import { z } from "zod";
import { key } from "../domain/keys.js";
import type { JsonObject } from "../lib/json/values.js";
import type { EntryContext } from "./addresses.js";
import { resolvePath } from "./location.js";
import { EntryProblem, parseEntry } from "./problems.js";
import type { DirectEndpoint } from "./source-kinds.js";
import { text } from "./values.js";

/** PEM text: in a file, in a named secret, or as a variable supplied it. */
type Pem = { file: string } | { secret: string } | string;

export interface TlsConfig {
  cert?: Pem;
  key?: Pem;
  ca?: Pem;
  passphrase?: string | { secret: string };
}

const part = z.union([text, z.strictObject({ secret: text })], 'expected text or { "secret": "NAME" }').optional();
const tlsSchema = z.strictObject({
  ca: key(part, "The authorities to trust for this server, in place of the usual ones. The file may hold several."),
  cert: key(part, "The gateway's certificate, followed by any intermediates."),
  key: key(part, "Its private key. It may be the same file as `cert`."),
  passphrase: key(part, "The passphrase of an encrypted key."),
});
export const tlsKeys = z.object({
  tls: key(
    tlsSchema.optional(),
    'A client certificate or a private authority. Each part is the path of a PEM file, or `{ "secret": "NAME" }`.',
  ),
});

export function readTls(raw: JsonObject, endpoint: DirectEndpoint, context: EntryContext): TlsConfig | undefined {
  const { variables, location } = context;
  const { tls } = parseEntry(tlsKeys, raw);
  if (!tls) return undefined;
  if (endpoint.kind === "stdio" || !endpoint.url?.startsWith("https:")) {
    throw new EntryProblem('"tls" needs a "url" that starts with https://');
  }
  if (!tls.cert !== !tls.key) throw new EntryProblem('"tls" needs both "cert" and "key", which may name one file');

  const pem = (written: z.output<typeof part>): Pem | undefined => {
    if (typeof written !== "string") return written;
    const value = variables.expand(written);
    return value.includes("-----BEGIN ") ? value : { file: resolvePath(value, location) };
  };
  const passphrase = typeof tls.passphrase === "string" ? variables.expandValue(tls.passphrase) : tls.passphrase;
  return { cert: pem(tls.cert), key: pem(tls.key), ca: pem(tls.ca), passphrase };
}
