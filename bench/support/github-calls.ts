/** Makes up calls, and judges what arrives by the description itself, with none of the gateway's reading of it. */
import type { IncomingHttpHeaders } from "node:http";
import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type JsonObject } from "../../src/lib/json/values.js";

export interface Received {
  method?: string;
  url?: string;
  headers: IncomingHttpHeaders;
  body: string;
}

interface Operation {
  id: string;
  method: string;
  path: string;
  query: string[];
  mediaTypes: string[];
}

const object = (value: unknown) => (isJsonObject(value) ? value : {});
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const TEXTS = ["a b/é&", "abc", "https://example.com", "0".repeat(40), "refs/heads/a", "ssh-rsa A", "1.0.0", "ns:a"];

export function operationsIn(document: JsonObject): Operation[] {
  const shared = object(object(document.components).parameters);
  const resolved = (one: unknown) => object(shared[String(object(one).$ref).replace(/.*\//, "")] ?? one);
  return Object.entries(object(document.paths)).flatMap(([path, item]) =>
    Object.entries(object(item)).map(([method, written]) => {
      const { operationId, parameters, requestBody } = object(written);
      const query = list(parameters)
        .map(resolved)
        .flatMap((one) => (one.in === "query" ? String(one.name) : []));
      const mediaTypes = Object.keys(object(object(requestBody).content));
      return { id: String(operationId), method: method.toUpperCase(), path, query, mediaTypes };
    }),
  );
}

function sample(written: unknown, root: JsonObject, whole: boolean): unknown {
  const { $ref, anyOf, allOf, ...own } = object(written);
  const parts = [$ref && object(root.$defs)[String($ref).replace(/.*\//, "")], list(anyOf)[0], ...list(allOf)];
  if (parts.some(Boolean)) {
    const all = [own, ...parts.filter(Boolean).map(object)];
    const properties = Object.assign({}, ...all.map((part) => part.properties));
    return sample(
      Object.assign({}, ...all, { properties, required: all.flatMap((part) => list(part.required)) }),
      root,
      whole,
    );
  }
  const type = [own.type].flat()[0] ?? (own.properties ? "object" : "string");
  if (own.enum) return list(own.enum)[0];
  if (own.contentEncoding) return "aGk=";
  if (type === "boolean") return true;
  if (type === "integer" || type === "number") return own.minimum ?? 1;
  if (type === "array") return Array.from({ length: Number(own.minItems) || 1 }, () => sample(own.items, root, false));
  if (type === "object") {
    const properties = object(own.properties);
    const names = whole ? Object.keys(properties) : list(own.required).map(String);
    const filled = names.length === 0 && own.minProperties ? [Object.keys(properties)[0] ?? "key"] : names;
    return Object.fromEntries(
      filled.map((name) => [name, sample(properties[name] ?? own.additionalProperties, root, false)]),
    );
  }
  const fits = (text: string) =>
    new RegExp(String(own.pattern ?? "")).test(text) && text.length >= Number(own.minLength ?? 0);
  return [...TEXTS, ...list(own.examples).map(String), "aGk=", `sha256:${"0".repeat(64)}`].find(fits);
}

/** Every argument, optional ones too. */
export const argumentsFor = (schema: JsonObject) => object(sample(schema, schema, true));

export function faultIn(received: Received | undefined, operation: Operation, args: JsonObject, token: string) {
  if (!received) return "nothing arrived";
  const left = new Map(Object.entries(args));
  const take = (name: string) => {
    const key = left.has(name) ? name : name.replace(/\W+$/, "");
    const value = left.get(key);
    left.delete(key);
    return value;
  };
  const path = operation.path.replace(/\{(.+?)\}/g, (_, name) => encodeURIComponent(String(take(name))));
  const query = operation.query.flatMap((name) => [take(name)].flat().map((value) => [name, String(value)]));
  const fields = Object.fromEntries(
    [...left].map(([name, value]) => [name.replace(/^body_(name|owner|repo|org|ref|branch|path)$/, "$1"), value]),
  );
  const [type] = operation.mediaTypes;
  const isJson = type === "application/json";
  const body = isJson && received.body ? JSON.parse(received.body) : received.body;
  const bodies = isJson
    ? [fields, left.size === 1 && fields.body]
    : [type === "application/octet-stream" ? "hi" : (fields.body ?? "")];

  const url = new URL(received.url ?? "", "http://loopback");
  const got = [
    received.method,
    url.pathname,
    [...url.searchParams],
    received.headers["content-type"],
    received.headers.authorization,
  ];
  const wanted = [operation.method, path, query, type, `Bearer ${token}`];
  if (!isDeepStrictEqual(got, wanted)) return `got ${JSON.stringify(got)}, not ${JSON.stringify(wanted)}`;
  return bodies.some((one) => isDeepStrictEqual(one, body)) ? undefined : `its body is ${received.body}`;
}
