import { randomUUID } from "node:crypto";
import { stringifyJson } from "../../../lib/json/exact.js";
import { isJsonObject, type JsonObject, objectOf } from "../../../lib/json/values.js";
import { decodeBase64, readsAsText } from "../../base64.js";
import { badArgument, encode, textOf } from "../../rest/url-parts.js";
import type { Body, BodyField } from "../plan.js";
import { textAt } from "../read/description.js";
import { pairsOf, verbatim } from "./styles.js";

export interface Payload {
  type: string;
  content: string | Uint8Array<ArrayBuffer>;
}

interface Part extends Partial<Payload> {
  name: string;
  filename?: string;
}

/** A short file is seldom sent unpadded or URL-safe, and names such as INV-2026-001 and LICENSE are both. */
const mayBeName = (text: string) => /^[\w/-]{1,63}$/.test(text) && (text.length % 4 > 0 || /[_-]/.test(text));

function contentOf(argument: string, value: unknown): Payload["content"] {
  const { text, base64 } = isJsonObject(value) ? value : ({ base64: value } as JsonObject);
  if (typeof text === "string" && !base64) return text;
  if (typeof base64 !== "string" || text) throw badArgument(argument, 'needs its content in either "text" or "base64"');
  const bytes = decodeBase64(base64);
  const isDoubtful = !isJsonObject(value) && (readsAsText(base64) || mayBeName(base64));
  if (bytes && !isDoubtful) return new Uint8Array(bytes);
  const problem = bytes ? "reads as a path, a name or plain text" : "is not base64";
  throw badArgument(argument, `${problem}; give the file's content, as { "text": "..." } or { "base64": "..." }`);
}

function fileIn(argument: string, value: unknown): Omit<Part, "name"> & Pick<Payload, "content"> {
  const { filename, content_type } = objectOf(value);
  const type = textAt(content_type);
  if (type && !/^[\x20-\x7e]+$/.test(type)) throw badArgument(argument, 'has a "content_type" that is no media type');
  return { content: contentOf(argument, value), type, filename: textAt(filename) };
}

function partsOf(field: BodyField, value: unknown): Part[] {
  const { name, argument, contentType } = field;
  if (field.isFile) {
    return [value].flat().map((item) => {
      const { content, filename = name, type = contentType ?? "application/octet-stream" } = fileIn(argument, item);
      return { name, content, filename, type };
    });
  }
  if (field.json) return [{ name, content: stringifyJson(value), type: contentType ?? "application/json" }];
  if (!field.explode || field.style === "deepObject") {
    return pairsOf(field, value, verbatim).map(([key, content]) => ({ name: key, content }));
  }
  return [value]
    .flat()
    .map((item) => ({ name, content: textOf(item), type: isJsonObject(item) ? "application/json" : contentType }));
}

/** `FormData` can't give a part a type without making it a file, and rewrites the line breaks of text. */
function multipart(parts: Part[]): Payload {
  const boundary = randomUUID();
  const quoted = (text: string) => `"${text.replace(/["\r\n\\]/g, encodeURIComponent)}"`;
  const chunks = parts.flatMap(({ name, filename, type, content = "" }) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
    filename ? `; filename=${quoted(filename)}` : "",
    type ? `\r\nContent-Type: ${type}\r\n\r\n` : "\r\n\r\n",
    content,
    "\r\n",
  ]);
  const content = Buffer.concat([...chunks, `--${boundary}--\r\n`].map((chunk) => Buffer.from(chunk)));
  return { type: `multipart/form-data; boundary=${boundary}`, content };
}

function fieldsIn({ fields }: Body, values: Iterable<[string, unknown]>): [BodyField, unknown][] {
  const known = new Map(fields.map((field) => [field.argument, field]));
  return [...values].map(([name, value]) => [
    known.get(name) ?? { name, argument: name, style: "form", explode: true, json: isJsonObject(value) },
    value,
  ]);
}

/** `left` has the arguments that are no parameters. */
export function payloadOf(body: Body, left: ReadonlyMap<string, unknown>): Payload | undefined {
  const { kind, argument, mediaType: type } = body;
  if (argument ? !left.has(argument) : left.size === 0 && !body.required) return undefined;
  const whole = argument && left.get(argument);
  if (argument && kind === "json") return { type, content: stringifyJson(whole) };
  if (argument && kind === "binary") {
    const file = fileIn(argument, whole);
    return { type: file.type ?? type, content: file.content };
  }
  if (argument && !isJsonObject(whole)) return { type, content: textOf(whole) };

  const fields = fieldsIn(body, isJsonObject(whole) ? Object.entries(whole) : left);
  if (kind === "json") {
    return { type, content: stringifyJson(Object.fromEntries(fields.map(([{ name }, value]) => [name, value]))) };
  }
  const given = fields.filter(([, value]) => value !== null);
  if (kind === "multipart") return multipart(given.flatMap(([field, value]) => partsOf(field, value)));
  const pairs = given.flatMap(([field, value]) => pairsOf(field, value, encode));
  return { type, content: pairs.map((pair) => pair.join("=")).join("&") };
}
