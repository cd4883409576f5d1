import { z } from "zod";
import type { JsonObject } from "../lib/json/values.js";
import type { GrpcEndpoint, Remote } from "./endpoints.js";
import { type ConfigLocation, resolvePath } from "./location.js";
import { EntryProblem, parseEntry } from "./problems.js";
import type { TlsInput } from "./tls.js";
import type { Variables } from "./variables.js";

export interface GrpcInput {
  type: "grpc";
  /** `http://` is plaintext, and `https://` is TLS. */
  url: string;
  /** A path, a list of paths, the text of one file, or texts by file name. */
  proto: string | readonly string[] | Record<string, string>;
  /** Where imports are looked for first. */
  include_dirs?: string | readonly string[];
  headers?: Record<string, string>;
  tls?: TlsInput;
}

const text = z.string().min(1);
const grpcSchema = z
  .object({
    proto: z.union([text, z.array(text), z.record(text, z.string())], "expected paths, text, or texts by file name"),
    include_dirs: z.union([text, z.array(text)], "expected a list of folders"),
  })
  .partial();

export const GRPC_KEYS = Object.keys(grpcSchema.shape);

const isProtoText = (written: string) => /[\n;]/.test(written) && !written.endsWith(".proto");

export function readGrpc(
  raw: JsonObject,
  { url, headers }: Remote,
  variables: Variables,
  origin: ConfigLocation,
): GrpcEndpoint {
  const { proto = [], include_dirs = [] } = parseEntry(grpcSchema, raw);
  if (!url) throw new EntryProblem('a gRPC server needs a "url"');
  if (url !== `${new URL(url).origin}/`) throw new EntryProblem('the "url" of a gRPC server is only a host and a port');
  if (Object.keys(proto).length === 0) throw new EntryProblem('a gRPC server needs a "proto"');

  const resolve = (paths: string | string[]) =>
    [paths].flat().map((path) => resolvePath(variables.expand(path), origin));
  const given = typeof proto === "string" && isProtoText(proto) ? { "inline.proto": proto } : proto;
  const files =
    typeof given === "string" || Array.isArray(given)
      ? { paths: resolve(given), texts: {} }
      : { paths: [], texts: given };
  return { kind: "grpc", url, headers, protos: { ...files, includeDirs: resolve(include_dirs) } };
}
