import { messageOf } from "../../../lib/errors.js";
import { parseJson } from "../../../lib/json/exact.js";
import { isJsonObject, type JsonObject } from "../../../lib/json/values.js";
import { INLINE } from "./description.js";

/** Far above what real descriptions use, and far below what would exhaust memory. */
const MAX_ALIASES = 10_000;

/** Windows PowerShell saves a download as UTF-16. */
function decode(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}

/** JSON or YAML, whatever its name or type says. */
export async function parseDocument(bytes: Uint8Array): Promise<unknown> {
  const text = decode(bytes);
  if (/^\s*</.test(text)) throw new Error("it is a web page; name the JSON or YAML document that the page shows");
  try {
    if (/^\s*[{[]/.test(text)) return parseJson(text);
    const { parse } = await import("yaml");
    return parse(text, { merge: true, uniqueKeys: false, maxAliasCount: MAX_ALIASES, logLevel: "error" });
  } catch (error) {
    // The lines after the first quote the document.
    throw new Error(`it is not valid JSON or YAML: ${messageOf(error).split(/:?\n/)[0]}`);
  }
}

export function asOpenApi(document: unknown): JsonObject {
  const version = isJsonObject(document) ? (document.openapi ?? document.swagger) : undefined;
  if (!isJsonObject(document) || version === undefined) throw new Error('it has no "openapi" or "swagger" version');
  if (!/^[23](\.|$)/.test(String(version))) throw new Error(`its version is ${version}, and only 2 and 3 are read`);
  return document;
}

/** Makes each reference absolute, so that a part means the same wherever it is used. */
export function anchorReferences(document: unknown, address: string): unknown {
  const mayNameFiles = address.startsWith("file:");
  const nodes = new Set([document]);
  for (const node of nodes) {
    if (typeof node !== "object" || node === null) continue;
    for (const item of Object.values(node)) if (typeof item === "object") nodes.add(item);
    if (isJsonObject(node) && typeof node.$ref === "string" && URL.canParse(node.$ref, address)) {
      const { protocol, href } = new URL(node.$ref, address);
      node.$ref = protocol === "file:" && !mayNameFiles ? INLINE : href;
    }
  }
  return document;
}
