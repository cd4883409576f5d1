import { z } from "zod";
import type { JsonObject } from "../lib/json/values.js";
import type { DirectEndpoint } from "./endpoints.js";
import { type ConfigLocation, resolvePath } from "./location.js";
import { EntryProblem, parseEntry } from "./problems.js";
import type { Variables } from "./variables.js";

/** PEM text: in a file, in a named secret, or as a variable supplied it. */
export type Pem = { file: string } | { secret: string } | string;

export interface TlsConfig {
  cert?: Pem;
  key?: Pem;
  ca?: Pem;
  passphrase?: string | { secret: string };
}

/** `cert`, `key` and `ca` are paths of PEM files, or named secrets that hold PEM. */
export type TlsInput = { [Key in keyof TlsConfig]?: string | { secret: string } };

const part = z.union(
  [z.string().min(1), z.strictObject({ secret: z.string().min(1) })],
  'expected text or { "secret": "NAME" }',
);
const tlsSchema = z.object({
  tls: z.strictObject({ cert: part, key: part, ca: part, passphrase: part }).partial().optional(),
});

export function readTls(
  raw: JsonObject,
  endpoint: DirectEndpoint,
  variables: Variables,
  origin: ConfigLocation,
): TlsConfig | undefined {
  const { tls } = parseEntry(tlsSchema, raw);
  if (!tls) return undefined;
  if (endpoint.kind === "stdio" || !endpoint.url?.startsWith("https:")) {
    throw new EntryProblem('"tls" needs a "url" that starts with https://');
  }
  if (!tls.cert !== !tls.key) throw new EntryProblem('"tls" needs both "cert" and "key", which may name one file');

  const pem = (written: TlsInput["cert"]): Pem | undefined => {
    if (typeof written !== "string") return written;
    const text = variables.expand(written);
    return text.includes("-----BEGIN ") ? text : { file: resolvePath(text, origin) };
  };
  const passphrase = typeof tls.passphrase === "string" ? variables.expandValue(tls.passphrase) : tls.passphrase;
  return { cert: pem(tls.cert), key: pem(tls.key), ca: pem(tls.ca), passphrase };
}
