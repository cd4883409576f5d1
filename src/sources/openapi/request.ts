/** Builds the HTTP request for a call to an operation. Most of OpenAPI's styles for a value come from RFC 6570. */
import { randomUUID } from "node:crypto";
import { HEADER_VALUE } from "../../access/credentials/credential.js";
import { stringifyJson } from "../../lib/json/exact.js";
import { asObject, isJsonObject, type JsonObject } from "../../lib/json/values.js";
import { decodeBase64, readsAsText } from "../base64.js";
import type { HttpRequest } from "../rest/exchange.js";
import { badArgument, encode, fillPath, urlUnder, valueText } from "../rest/url-parts.js";
import type { Body, BodyField, Field, Location, Parameter, Plan } from "./plan.js";
import { trimmedText } from "./read/description.js";

type Escape = (text: string) => string;
type Pair = [name: string, value: string];

const DELIMITERS = new Map([
  ["spaceDelimited", " "],
  ["tabDelimited", "\t"],
  ["pipeDelimited", "|"],
]);
/** The reserved characters that can't end a value in a query, or be read as a space. */
const HARMLESS_RESERVED = /%(2F|3A|3F|40|24|2C|3B|3D|5B|5D)/g;

const verbatim: Escape = (text) => text;
const keepingReserved: Escape = (text) => encode(text).replace(HARMLESS_RESERVED, decodeURIComponent);

const present = (value: unknown) => value !== null && value !== undefined;
const presentEntries = (value: object) => Object.entries(value).filter(([, item]) => present(item));

function joined({ style }: Field, value: unknown, escaped: Escape): string {
  const items = isJsonObject(value) ? presentEntries(value).flat() : [value].flat().filter(present);
  const delimiter = DELIMITERS.get(style);
  return items.map((item) => escaped(valueText(item))).join(delimiter ? escaped(delimiter) : ",");
}

function bracketed(name: string, value: unknown): Pair[] {
  if (typeof value !== "object" || value === null) return [[name, valueText(value)]];
  const isPlainList = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return presentEntries(value).flatMap(([key, item]) => bracketed(`${name}[${isPlainList ? "" : key}]`, item));
}

/** For a query, a cookie or a form. */
function toPairs(field: Field, given: unknown, escaped: Escape): Pair[] {
  const { name, style, explode } = field;
  const value = field.json ? stringifyJson(given) : given;
  if (typeof value === "object" && value && presentEntries(value).length === 0) return [];
  if (!explode && style !== "deepObject") return [[escaped(name), joined(field, value, escaped)]];
  const members: [string, unknown][] =
    style === "deepObject" ? bracketed(name, value) : isJsonObject(value) ? presentEntries(value) : [[name, value]];
  return members.flatMap(([key, items]) =>
    [items].flat().flatMap((item): Pair[] => (present(item) ? [[escaped(key), escaped(valueText(item))]] : [])),
  );
}

/** For a path or a header. */
function toStyledText(field: Field, given: unknown, escaped: Escape): string {
  if (field.style === "matrix") {
    return toPairs(field, given, escaped)
      .map(([name, value]) => (value ? `;${name}=${value}` : `;${name}`))
      .join("");
  }
  const value = field.json ? stringifyJson(given) : given;
  const prefix = field.style === "label" ? "." : "";
  if (!field.explode || field.json) return prefix + joined(field, value, escaped);
  const parts = toPairs(field, value, escaped).map((pair) => (isJsonObject(value) ? pair.join("=") : pair[1]));
  return prefix + parts.join(prefix || ",");
}

interface Payload {
  type: string;
  content: string | Uint8Array<ArrayBuffer>;
}

interface Part extends Partial<Payload> {
  name: string;
  filename?: string;
}

/** A short file is seldom sent unpadded or URL-safe, and names such as INV-2026-001 and LICENSE are both. */
const mayBeName = (text: string) => /^[\w/-]{1,63}$/.test(text) && (text.length % 4 > 0 || /[_-]/.test(text));

const PATH_LIKE = /[a-z]{3}\/|\/[a-z]{3}/;

function fileContent(argument: string, value: unknown): Payload["content"] {
  const { text, base64 } = isJsonObject(value) ? value : ({ base64: value } as JsonObject);
  if (typeof text === "string" && !base64) return text;
  if (typeof base64 !== "string" || text) throw badArgument(argument, 'needs its content in either "text" or "base64"');
  const bytes = decodeBase64(base64);
  // Text that is declared to be base64 is refused only if it is plainly a path.
  const isDoubtful = isJsonObject(value)
    ? PATH_LIKE.test(base64) && readsAsText(base64)
    : readsAsText(base64) || mayBeName(base64);
  if (bytes && !isDoubtful) return new Uint8Array(bytes);
  const problem = bytes ? "reads as a path, a name or plain text" : "is not base64";
  throw badArgument(argument, `${problem}; give the file's content, as { "text": "..." } or { "base64": "..." }`);
}

function readFileArgument(argument: string, value: unknown): Omit<Part, "name"> & Pick<Payload, "content"> {
  const { filename, content_type } = asObject(value);
  const type = trimmedText(content_type);
  if (type && !/^[\x20-\x7e]+$/.test(type)) throw badArgument(argument, 'has a "content_type" that is no media type');
  return { content: fileContent(argument, value), type, filename: trimmedText(filename) };
}

function toParts(field: BodyField, value: unknown): Part[] {
  const { name, argument, contentType } = field;
  if (field.isFile) {
    return [value].flat().map((item) => {
      const {
        content,
        filename = name,
        type = contentType ?? "application/octet-stream",
      } = readFileArgument(argument, item);
      return { name, content, filename, type };
    });
  }
  if (field.json) return [{ name, content: stringifyJson(value), type: contentType ?? "application/json" }];
  if (!field.explode || field.style === "deepObject") {
    return toPairs(field, value, verbatim).map(([key, content]) => ({ name: key, content }));
  }
  return [value]
    .flat()
    .map((item) => ({ name, content: valueText(item), type: isJsonObject(item) ? "application/json" : contentType }));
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

function matchFields({ fields }: Body, values: Iterable<[string, unknown]>): [BodyField, unknown][] {
  const known = new Map(fields.map((field) => [field.argument, field]));
  return [...values].map(([name, value]) => [
    known.get(name) ?? { name, argument: name, style: "form", explode: true, json: isJsonObject(value) },
    value,
  ]);
}

/** `remaining` has the arguments that are not parameters. */
function buildPayload(body: Body, remaining: ReadonlyMap<string, unknown>): Payload | undefined {
  const { kind, argument, mediaType: type } = body;
  if (argument ? !remaining.has(argument) : remaining.size === 0 && !body.required) return undefined;
  const whole = argument && remaining.get(argument);
  if (argument && kind === "json") return { type, content: stringifyJson(whole) };
  if (argument && kind === "binary") {
    const file = readFileArgument(argument, whole);
    return { type: file.type ?? type, content: file.content };
  }
  if (argument && !isJsonObject(whole)) return { type, content: valueText(whole) };

  const fields = matchFields(body, isJsonObject(whole) ? Object.entries(whole) : remaining);
  if (kind === "json") {
    return { type, content: stringifyJson(Object.fromEntries(fields.map(([{ name }, value]) => [name, value]))) };
  }
  const given = fields.filter(([, value]) => value !== null);
  if (kind === "multipart") return multipart(given.flatMap(([field, value]) => toParts(field, value)));
  const pairs = given.flatMap(([field, value]) => toPairs(field, value, encode));
  return { type, content: pairs.map((pair) => pair.join("=")).join("&") };
}

export function buildRequest(plan: Plan, base: string, args: JsonObject): HttpRequest {
  const remaining = new Map(Object.entries(args).filter(([, value]) => value !== undefined));
  const given = plan.parameters.flatMap((parameter): [Parameter, unknown][] => {
    const value = remaining.get(parameter.argument) ?? undefined;
    remaining.delete(parameter.argument);
    return value === undefined ? [] : [[parameter, value]];
  });
  const within = (location: Location) => given.filter(([parameter]) => parameter.in === location);
  const pairsWithin = (location: Location) =>
    within(location)
      .flatMap(([one, value]) => toPairs(one, value, one.allowReserved ? keepingReserved : encode))
      .map((pair) => pair.join("="));

  const steps = new Map(within("path").map(([one, value]) => [one.name, toStyledText(one, value, encode)]));
  const path = fillPath(plan.path, (name) => steps.get(name));

  const headers = new Headers(plan.accept ? { accept: plan.accept } : {});
  for (const [parameter, value] of within("header")) {
    const text = toStyledText(parameter, value, verbatim);
    if (!HEADER_VALUE.test(text)) throw badArgument(parameter.argument, "holds a character that a header can't");
    headers.set(parameter.name, text);
  }
  const cookies = pairsWithin("cookie");
  if (cookies.length > 0) headers.set("cookie", cookies.join("; "));
  const payload = plan.body && buildPayload(plan.body, remaining);
  if (payload) headers.set("content-type", payload.type);
  return { method: plan.method, url: urlUnder(base, path, pairsWithin("query")), headers, body: payload?.content };
}
