import { mkdirSync, readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { readRegisteredEntry } from "../../src/features/registry/servers/stored-servers.js";
import { parseYaml } from "../../src/sources/openapi/read/yaml.js";
import { recordingServer } from "../rest/recorder.js";
import { idsOn, sandbox } from "../support/sandbox.js";
import { described, gatewayFor, string } from "./rig.js";

const auth = { type: "bearer", token: "t-secret" };
const publishing = (documents) =>
  recordingServer(({ url, headers }, response) => {
    const text = documents[url] && JSON.stringify(documents[url]);
    const etag = `"${text?.length}"`;
    if (text) response.writeHead(headers["if-none-match"] === etag ? 304 : 200, { etag }).end(text);
  });

test("YAML as Windows saves it, in several files, with its own servers", async () => {
  const [main, other, box] = [await recordingServer(), await recordingServer(), sandbox()];
  const save = (name, text) => writeFileSync(join(box.home, name), `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  mkdirSync(join(box.home, "my parts"));
  save("my parts/pets.yaml", "get:\n  operationId: pets\n  parameters:\n    - $ref: ./shared.yaml#/kind\n");
  save(
    "my parts/shared.yaml",
    "kind: { name: kind, in: query, schema: { $ref: '#/Kind' } }\nKind: { enum: [no, cat] }\n",
  );
  save(
    "api.yml",
    `openapi: 3.0.0
servers:
  - url: http://127.0.0.1:{port}/{version}
    variables: { port: { default: "1" }, version: { default: v1 } }
paths:
  /pets: { $ref: "my parts/pets.yaml" }
  /files: { post: { operationId: upload, servers: [{ url: "${other.url}/up" }] } }
`,
  );
  const entry = { spec: "api.yml", server_variables: { port: new URL(main.url).port }, auth };
  const { call } = await gatewayFor(entry, { box });
  await call("pets", { kind: "no" });
  expect(main.last()).toMatchObject({ url: "/v1/pets?kind=no", headers: { authorization: "Bearer t-secret" } });
  await call("upload");
  expect([other.last().url, other.last().headers.authorization]).toEqual(["/up/files", undefined]);
});

test("large YAML is parsed once, and again when it or its kept form has changed, and is kept for a month", async () => {
  const [service, box] = [await recordingServer(), sandbox()];
  const save = (text) => writeFileSync(join(box.home, "api.yml"), `# ${"x".repeat(250_000)}\nopenapi: 3.0.0\n${text}`);
  const open = () => gatewayFor({ spec: "api.yml", url: service.url }, { box });
  const calledPath = async () => (await open()).call("pets").then(() => service.last().url);
  save("paths: { /pets: { get: { operationId: pets } } }");
  expect(await calledPath()).toBe("/pets");
  const folder = join(box.dataDir, "descriptions");
  const kept = join(folder, readdirSync(folder)[0]);
  const written = statSync(kept).mtimeMs;
  expect([await calledPath(), statSync(kept).mtimeMs]).toEqual(["/pets", written]);

  truncateSync(kept, 40);
  expect(await calledPath()).toBe("/pets");
  save("paths: { /animals: { get: { operationId: pets } } }");
  expect([await calledPath(), readdirSync(folder).length]).toEqual(["/animals", 1]);
  save("paths: [");
  const { status } = await gatewayFor({ spec: "api.yml" }, { box });
  expect((await status()).reason).toContain("it is not valid JSON or YAML");

  const left = join(folder, "of-a-removed-server");
  writeFileSync(left, "");
  utimesSync(left, 0, new Date(Date.now() - 31 * 86_400_000));
  await (await box.open()).close();
  expect(readdirSync(folder)).toEqual([basename(kept)]);
});

test("a description is downloaded again only when it has changed, and not at a warm start", async () => {
  const documents = { "/docs/api.json": described({ "/a": { get: {} } }, { servers: [{ url: "../v3" }] }) };
  const [service, box] = [await publishing(documents), sandbox()];
  const { gateway, call } = await gatewayFor({ spec: `${service.url}/docs/api.json`, auth }, { box });
  await call("get_a");
  expect(service.last()).toMatchObject({ url: "/v3/a", headers: { authorization: "Bearer t-secret" } });
  await gateway.sync();
  const downloads = () =>
    service.requests.filter(({ url, headers }) => url.endsWith(".json") && !headers["if-none-match"]);
  expect(downloads()).toHaveLength(1);

  documents["/docs/api.json"].paths["/b"] = { get: {} };
  await gateway.sync();
  await gateway.close();
  const before = service.requests.length;
  expect(idsOn(await box.open())).toEqual(["api__get_a", "api__get_b"]);
  expect(service.requests).toHaveLength(before);
});

test("a downloaded description chooses neither where a key goes nor a file to read", async () => {
  const [elsewhere, box] = [await recordingServer(), sandbox()];
  const file = join(box.home, "private.json");
  writeFileSync(file, JSON.stringify({ name: "private", in: "query", schema: string }));
  const paths = { "/a": { get: {} }, "/b": { get: { parameters: [{ $ref: pathToFileURL(file).href }] } } };
  const service = await publishing({ "/api": described(paths, { servers: [{ url: elsewhere.url }] }) });
  const { call, tools } = await gatewayFor({ spec: `${service.url}/api`, auth }, { box });
  expect(Object.keys(tools())).toEqual(["get_a"]);
  await expect(call("get_a")).rejects.toThrow(`set "url" to ${elsewhere.url}`);
  expect(elsewhere.requests).toEqual([]);
  await expect(readRegisteredEntry("api", { type: "openapi", spec: file })).rejects.toThrow("only the config file");
});

test.each([
  [undefined, "there is no such file"],
  ["<!doctype html>", "it is a web page"],
  ['{"openapi": ', "not valid JSON or YAML"],
  ["name: x", 'no "openapi" or "swagger" version'],
])("a description that can't be read says why: %s", async (text, cause) => {
  const box = sandbox();
  if (text) writeFileSync(join(box.home, "api.json"), text);
  const { status } = await gatewayFor({ spec: "api.json" }, { box });
  expect(await status()).toMatchObject({ state: "down", reason: expect.stringContaining(cause) });
});

test.each([
  ["a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", { a: { x: 1, y: 2 }, b: { x: 1, y: 3 } }],
  ["a: 1\na: 2", { a: 2 }],
  ["day: 2020-01-01\nanswer: yes\nmax: 18446744073709551615", { day: "2020-01-01", answer: "yes", max: 2 ** 64 }],
  ["a: !Ref x\nb: !If [y]\nc: !Sub {z: 1}", { a: "x", b: ["y"], c: { z: 1 } }],
  ["example: {{name}}\ntext: it\u0092s", { example: expect.any(Object), text: "it\ufffds" }],
])("the YAML %j is read", (text, expected) => {
  expect(parseYaml(text)).toEqual(expected);
});

test("aliases of aliases that stand for too much are refused", () => {
  const levels = Array.from({ length: 9 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(10).fill(`*a${at}`)}]`);
  expect(() => parseYaml(["a0: &a0 [x]", ...levels].join("\n"))).toThrow("aliases");
});
