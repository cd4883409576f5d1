/** Requests for a route, generated from its OpenAPI description: some that fit it, and some that don't. */
import fc from "fast-check";

const ODD_TEXT = ["", " ", "a", "\0", "é😀", "__proto__", "constructor", "*", "a/b", "%", "'", "-1", "x".repeat(3_000)];
const ODD_NUMBERS = [0, -1, 1.5, 2 ** 31, Number.MAX_SAFE_INTEGER, 1e300];
const ODD_TIMES = ["2090-01-01T00:00:00Z", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z"];
const junk = fc.constantFrom(null, true, [], {}, [null], { a: 1 }, ...ODD_NUMBERS, ...ODD_TEXT);
const MEDIA_TYPES = [
  "text/plain",
  "application/yaml",
  "application/x-ndjson",
  "application/json; charset=x",
  "x",
  undefined,
];
const BROKEN_BODIES = ["", "{", "[]", "null", "1", '"a"', '{"__proto__":{"a":1}}', Buffer.from([0xff, 0xfe])];

const mostly = (usual, rare, weight = 6) => fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const sometimes = (value, times) => mostly(fc.constant(undefined), value, times);

/** `known` has real values by key, so that requests get past the look-up. With `odd`, any part may be junk. */
function valueFor(schema, key, known, odd) {
  const inner = (part, name = key) => valueFor(part ?? {}, name, known, odd);
  function fitting() {
    const { type, anyOf = schema.oneOf, properties = {}, required = [] } = schema;
    if (anyOf) return fc.oneof(...anyOf.map((part) => inner(part)));
    if (Array.isArray(type)) return fc.oneof(...type.map((one) => inner({ ...schema, type: one })));
    if (schema.enum || "const" in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
    if (type === "null") return fc.constant(null);
    if (type === "boolean") return fc.boolean();
    if (type === "array") return fc.array(inner(schema.items), { maxLength: 2 });
    if (type === "integer" || type === "number") {
      return mostly(
        fc.constantFrom(1, 2, schema.minimum ?? 1),
        fc.constantFrom(schema.maximum ?? 1, ...ODD_NUMBERS),
        3,
      );
    }
    if (schema.format?.startsWith("date")) return fc.constantFrom(...ODD_TIMES);
    if (type === "string")
      return mostly(fc.constantFrom(...(known[key] ?? ["a", "b"])), fc.constantFrom(...ODD_TEXT), 3);
    const fields = Object.entries(properties).map(([name, part]) => {
      const value = inner(part, name);
      return [name, required.includes(name) ? value : sometimes(value, Object.keys(properties).length >> 1 || 1)];
    });
    return fc.record({ ...Object.fromEntries(fields), ...(odd && { typo: sometimes(junk, 8) }) });
  }
  return odd ? mostly(fitting(), junk) : fitting();
}

/** No request may have the gateway reach for anything but the test's own service. */
const withAddress = (address) => (key, value) =>
  typeof value === "string" && /url$|endpoint$|^(spec|issuer)$/.test(key) ? address : value;

export function requestsFor({ method, path, parameters = [], requestBody }, known, address) {
  const schema = requestBody?.content["application/json"].schema;
  const encoded = (value) => encodeURIComponent(typeof value === "object" ? JSON.stringify(value) : value);
  const kind = (odd) => {
    const values = parameters.map(({ name, required, schema }) => {
      const value = valueFor(schema ?? {}, name, known, odd);
      return required ? value : sometimes(value, 2);
    });
    const json = (schema ? valueFor(schema, "", known, odd) : fc.constant(undefined)).map((body) =>
      JSON.stringify(body, withAddress(address)),
    );
    const body = odd && method !== "GET" ? mostly(json, fc.constantFrom(...BROKEN_BODIES), 3) : json;
    const type = odd
      ? mostly(fc.constant("application/json"), fc.constantFrom(...MEDIA_TYPES))
      : fc.constant("application/json");
    return fc.tuple(fc.tuple(...values), body, type);
  };
  return fc.oneof(kind(false), kind(true)).map(([values, body, type]) => {
    const headers = type ? { "content-type": type } : {};
    const query = [];
    let target = path;
    for (const [at, { name, in: place }] of parameters.entries()) {
      const value = values[at];
      // An empty part would name another route.
      if (place === "path") target = target.replace(`{${name}}`, encoded(value) || "x");
      else if (value !== undefined && place === "header") headers[name] = encoded(value);
      else if (value !== undefined) query.push(...[value].flat().map((item) => `${name}=${encoded(item)}`));
    }
    return {
      method,
      target: query.length > 0 ? `${target}?${query.join("&")}` : target,
      headers,
      body: body && Buffer.from(body),
    };
  });
}
