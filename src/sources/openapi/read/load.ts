import pLimit from "p-limit";
import type { OpenApiEndpoint } from "../../../config/endpoints.js";
import { GatewayError, messageOf } from "../../../lib/errors.js";
import { LIMITS } from "../../../lib/limits.js";
import { notSent } from "../../guards/fault.js";
import { symptomOf } from "../../symptoms.js";
import { Description, INLINE } from "./description.js";
import { anchorReferences, asOpenApi, parseDocument } from "./parse.js";
import { nameOf, type Reader, type Version } from "./reader.js";

const AT_ONCE = 8;
/** How far a chain of documents, each referred to by the last, is followed. */
const MAX_ROUNDS = 32;

/** By address. A document that could not be read has no version. */
export type Versions = ReadonlyMap<string, Version | undefined>;

function unreadable(address: string, error: unknown): GatewayError {
  const what = address === INLINE ? 'in "spec"' : nameOf(address);
  const message = `The OpenAPI description ${what} can't be read: ${messageOf(error).replace(/\.$/, "")}.`;
  if (!(error instanceof GatewayError))
    return notSent("upstream_failed", message, 'Check the server\'s "spec".', symptomOf(error));
  return notSent(error.code, message, error.code === "upstream_unavailable" ? undefined : error.hint, error.symptom);
}

/** Rejects if a document that was read before can't be now, so that a passing failure changes no tool. */
export async function isUnchanged(versions: Versions, reader: Reader): Promise<boolean> {
  const same = await pLimit(AT_ONCE).map([...versions], async ([address, known]) => {
    const stamp = await reader.stampOf(address, known).catch((error: unknown) => {
      if (known && !address.startsWith("file:") && error instanceof GatewayError) throw unreadable(address, error);
    });
    return stamp === known?.stamp;
  });
  return same.every(Boolean);
}

/** Runs `build` until it wants no further document, so only those that an operation needs are read. */
export async function loadDescription<Built>(
  spec: OpenApiEndpoint["spec"],
  reader: Reader,
  build: (description: Description) => Built,
): Promise<{ built: Built; versions: Versions }> {
  const start = typeof spec === "string" ? spec : INLINE;
  const versions = new Map<string, Version | undefined>();

  async function read(address: string) {
    versions.set(address, undefined);
    const { bytes, stamp, etag, address: foundAt } = await reader.read(address);
    versions.set(address, { stamp, etag });
    return { document: await parseDocument(bytes), foundAt };
  }

  async function readRoot() {
    const { document, foundAt } = typeof spec === "string" ? await read(spec) : { document: spec, foundAt: INLINE };
    return { root: asOpenApi(document), address: foundAt };
  }

  async function readOther(address: string): Promise<unknown> {
    const isFile = address.startsWith("file:");
    if (!(isFile ? start.startsWith("file:") : /^https?:/.test(address))) {
      throw new Error("only a description in a file may refer to a file");
    }
    const { document, foundAt } = await read(address);
    return anchorReferences(document, foundAt);
  }

  const { root, address } = await readRoot().catch((error: unknown) => Promise.reject(unreadable(start, error)));
  const others = new Map<string, unknown>();
  for (let round = 0; ; round++) {
    const description = new Description(root, address, others);
    const built = build(description);
    const wanted = [...description.wanted].slice(0, LIMITS.descriptionDocuments - others.size);
    if (wanted.length === 0 || round === MAX_ROUNDS) return { built, versions };
    await pLimit(AT_ONCE).map(wanted, async (other) => {
      const failed = (error: unknown) => new Error(`${other.replace(/\?.*/s, "")} can't be read: ${messageOf(error)}`);
      others.set(other, await readOther(other).catch(failed));
    });
  }
}
