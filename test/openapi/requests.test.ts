import { expect, test } from "vitest";
import { parseJson } from "../../src/lib/json/exact.js";
import { described, formOf, json, serviceFor, string } from "./rig.js";

const VALUES = ["a b", ["x", "y,z"], { r: 1, g: 2 }];
const STYLES = [
  ["path", "simple", false, "a%20b", "x,y%2Cz", "r,1,g,2"],
  ["path", "simple", true, "a%20b", "x,y%2Cz", "r=1,g=2"],
  ["path", "label", false, ".a%20b", ".x,y%2Cz", ".r,1,g,2"],
  ["path", "label", true, ".a%20b", ".x.y%2Cz", ".r=1.g=2"],
  ["path", "matrix", false, ";v=a%20b", ";v=x,y%2Cz", ";v=r,1,g,2"],
  ["path", "matrix", true, ";v=a%20b", ";v=x;v=y%2Cz", ";r=1;g=2"],
  ["query", undefined, undefined, "v=a%20b", "v=x&v=y%2Cz", "r=1&g=2"],
  ["query", "form", false, "v=a%20b", "v=x,y%2Cz", "v=r,1,g,2"],
  ["query", "spaceDelimited", undefined, "v=a%20b", "v=x%20y%2Cz", "v=r%201%20g%202"],
  ["query", "pipeDelimited", undefined, "v=a%20b", "v=x%7Cy%2Cz", "v=r%7C1%7Cg%7C2"],
  ["query", "deepObject", true, "v=a%20b", "v%5B%5D=x&v%5B%5D=y%2Cz", "v%5Br%5D=1&v%5Bg%5D=2"],
  ["header", undefined, false, "a b", "x,y,z", "r,1,g,2"],
  ["header", undefined, true, "a b", "x,y,z", "r=1,g=2"],
  ["cookie", undefined, false, "v=a%20b", "v=x,y%2Cz", "v=r,1,g,2"],
];

test("each style writes a text, a list and an object", async () => {
  const paths = STYLES.map(([place, style, explode], at) => [
    place === "path" ? `/${at}/{v}` : `/${at}`,
    { get: { operationId: `s${at}`, parameters: [{ name: "v", in: place, style, explode, schema: {} }] } },
  ]);
  const { sent } = await serviceFor(described(Object.fromEntries(paths)));
  for (const [at, [place, style, explode, ...expected]] of STYLES.entries()) {
    const written = [];
    for (const v of VALUES) {
      const { url, headers } = await sent(`s${at}`, { v });
      written.push({ header: headers.v, cookie: headers.cookie }[place] ?? url.replace(/^\/\d+./, ""));
    }
    expect([place, style, explode, ...written]).toEqual([place, style, explode, ...expected]);
  }
});

test("a name that several locations use reaches each of them", async () => {
  const parameters = [
    { name: "id", in: "query", schema: string },
    { name: "id", in: "header", schema: string },
    { name: "$filter", in: "query", content: { "application/json": { schema: { type: "object" } } } },
    { name: "to", in: "query", allowReserved: true, schema: string },
  ];
  const requestBody = json({ properties: { id: { type: "integer" }, note: { ...string, nullable: true } } });
  const { sent, call } = await serviceFor(
    described({ "/a/{id}": { put: { operationId: "put", parameters, requestBody } } }),
  );
  const args =
    '{"id":"p","query_id":"q","header_id":"h","filter":{"a":1},"to":"/x&y","body_id":9007199254740993,"note":null}';
  expect(await sent("put", parseJson(args))).toMatchObject({
    method: "PUT",
    url: "/a/p?id=q&%24filter=%7B%22a%22%3A1%7D&to=/x%26y",
    headers: { id: "h", "content-type": "application/json" },
    body: '{"id":9007199254740993,"note":null}',
  });
  expect((await sent("put", { id: "p" })).headers["content-type"]).toBeUndefined();
  for (const bad of [{ id: ".." }, { id: "p", header_id: "a\r\nX: y" }, { id: "p", nte: "typo" }]) {
    await expect(call("put", bad)).rejects.toMatchObject({ code: "arguments_invalid" });
  }
});

test("forms, files, text and lists are sent as their media types want", async () => {
  const post = (operationId, type, schema, encoding) => ({
    post: { operationId, requestBody: { required: true, content: { [type]: { schema, encoding } } } },
  });
  const binary = { type: "string", format: "binary" };
  const fields = { name: string, tags: { type: "array" }, meta: { type: "object" } };
  const files = { ...fields, photo: binary, more: { type: "array", items: binary } };
  const { sent, call } = await serviceFor(
    described({
      "/f": post(
        "form",
        "application/x-www-form-urlencoded",
        { properties: fields },
        { meta: { style: "deepObject" } },
      ),
      "/m": post("multi", "multipart/form-data", { properties: files }, { photo: { contentType: "image/png" } }),
      "/b": post("raw", "application/octet-stream", binary),
      "/t": post("xml", "application/xml", { type: "object" }),
      "/l": post("list", "application/json-patch+json", { type: "array" }),
    }),
  );
  const args = { name: "é&", tags: ["a", "b"], meta: { k: [{ n: 1 }] } };
  const form = await sent("form", args);
  expect(decodeURI(form.body)).toBe("name=é%26&tags=a&tags=b&meta[k][0][n]=1");

  const parts = await formOf(
    await sent("multi", { ...args, photo: "AP8=", more: [{ text: "hi", filename: "a.txt" }] }),
  );
  expect([parts.get("name"), parts.getAll("tags"), parts.get("meta")]).toEqual(["é&", ["a", "b"], '{"k":[{"n":1}]}']);
  expect([parts.get("photo").type, ...new Uint8Array(await parts.get("photo").arrayBuffer())]).toEqual([
    "image/png",
    0,
    255,
  ]);
  expect([parts.get("more").name, await parts.get("more").text()]).toEqual(["a.txt", "hi"]);

  expect([...(await sent("raw", { body: "AP8=" })).bytes]).toEqual([0, 255]);
  await expect(call("raw", { body: "plain words." })).rejects.toThrow("is not base64");
  expect(await sent("xml", { body: "<a/>" })).toMatchObject({
    body: "<a/>",
    headers: { "content-type": "application/xml" },
  });
  expect((await sent("list", { body: [{ op: "add" }] })).body).toBe('[{"op":"add"}]');
});

test("OpenAPI 2: collection formats, a body, form data and a key", async () => {
  const list = (name, collectionFormat) => ({ name, in: "query", type: "array", items: string, collectionFormat });
  const field = { name: "note", in: "formData", type: "string", required: true };
  const { sent, tools } = await serviceFor(
    {
      swagger: "2.0",
      basePath: "/v2",
      securityDefinitions: { key: { type: "apiKey", in: "query", name: "api_key" } },
      security: [{ key: [] }],
      definitions: { Pet: { required: ["name"], properties: { name: { ...string, "x-nullable": true } } } },
      paths: {
        "/pets": {
          get: { parameters: [list("c"), list("s", "ssv"), list("t", "tsv"), list("p", "pipes"), list("m", "multi")] },
          post: { parameters: [{ name: "pet", in: "body", required: true, schema: { $ref: "#/definitions/Pet" } }] },
          put: { parameters: [field] },
          patch: { parameters: [field, { name: "file", in: "formData", type: "file" }] },
        },
      },
    },
    { auth: { type: "api_key", key: "k-123" } },
  );
  const two = ["1", "2"];
  expect((await sent("get_pets", { c: two, s: two, t: two, p: two, m: two })).url).toBe(
    "/v2/pets?c=1,2&s=1%202&t=1%092&p=1%7C2&m=1&m=2&api_key=k-123",
  );
  expect(tools().get_pets.inputSchema.properties.c).toEqual({ type: "array", items: string });
  expect((await sent("post_pets", { name: null })).body).toBe('{"name":null}');
  expect((await sent("put_pets", { note: "a b" })).body).toBe("note=a%20b");
  const parts = await formOf(await sent("patch_pets", { note: "n", file: { text: "hi" } }));
  expect([parts.get("note"), await parts.get("file").text()]).toEqual(["n", "hi"]);
});

test("the description says where the configured key goes", async () => {
  const securitySchemes = {
    header: { type: "apiKey", in: "header", name: "X-Token" },
    cookie: { type: "apiKey", in: "cookie", name: "sid" },
    bearer: { type: "http", scheme: "bearer" },
  };
  const parameters = [
    { name: "theme", in: "cookie" },
    { name: "sid", in: "cookie", required: true },
  ];
  const needing = (name, rest) => ({
    get: { operationId: name, security: name === "open" ? [] : [{ [name]: [] }], ...rest },
  });
  const paths = {
    "/h": needing("header"),
    "/c": needing("cookie", { parameters }),
    "/b": needing("bearer"),
    "/o": needing("open"),
  };
  const { sent } = await serviceFor(described(paths, { components: { securitySchemes } }), {
    auth: { type: "api_key", key: "k-123" },
  });
  const keyed = async (name, args) =>
    Object.entries((await sent(name, args)).headers).filter(([, value]) => value.includes("k-123"));
  expect(await keyed("header")).toEqual([["x-token", "k-123"]]);
  expect(await keyed("cookie", { theme: "dark" })).toEqual([["cookie", "sid=k-123; theme=dark"]]);
  expect(await keyed("bearer")).toEqual([["authorization", "Bearer k-123"]]);
  expect(await keyed("open")).toEqual([]);
});
