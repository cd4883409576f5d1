import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/lib/json/exact.js";
import { callOn, owner, sandbox } from "../support/sandbox.js";
import { recordingServer } from "./recorder.js";

const get = (name, endpoint, rest = {}) => ({ name, endpoint, method: "GET", ...rest });
const open = (url, http_tools, entry = {}, config = {}) =>
  sandbox().open({ mcpServers: { crm: { type: "rest", url, http_tools, retries: 1, ...entry } }, ...config });
const failureOf = (call) => call.then(expect.unreachable, (error) => error);

test("arguments fill the path, and the rest go in the body or the query", async () => {
  const api = await recordingServer();
  const gateway = await open(`${api.url}/v1?tenant=a`, [
    { name: "add_note", endpoint: "/leads/{id}/notes" },
    get("find", "/leads?kind=open"),
    { name: "zap", endpoint: "/leads/{id}", method: "DELETE" },
    { name: "planned" },
  ]);
  await callOn(gateway, "crm__add_note", parseJson('{"id":"a/b?c#d","ref":9007199254740993}'));
  expect(api.last()).toMatchObject({
    method: "POST",
    url: "/v1/leads/a%2Fb%3Fc%23d/notes?tenant=a",
    body: '{"ref":9007199254740993}',
  });
  await callOn(gateway, "crm__find", { q: "a&b c", tag: [1, 2], none: null, tenant: "b" });
  expect(api.last().url).toBe("/v1/leads?tenant=a&kind=open&q=a%26b%20c&tag=1&tag=2");

  for (const id of ["..", ".", "", "a/../b", undefined]) {
    await expect(callOn(gateway, "crm__zap", { id })).rejects.toMatchObject({ code: "arguments_invalid" });
  }
  await expect(callOn(gateway, "crm__planned")).rejects.toMatchObject({ code: "not_executable" });
  expect(api.requests).toHaveLength(2);
  const classes = Object.fromEntries(gateway.catalog.view(owner).tools.map(({ name, safety }) => [name, safety]));
  expect(classes).toMatchObject({ find: "read", add_note: "write", zap: "destructive" });
});

test("the credential goes where a tool says, and never to another origin", async () => {
  const other = await recordingServer();
  const api = await recordingServer(({ url, headers }, response) => {
    if (url.startsWith("/away")) response.writeHead(302, { location: `${other.url}${url}` }).end();
    if (url === "/echo") response.end(`you sent ${headers.authorization}`);
  });
  process.env.REST_TEST_SECRET = "other-secret";
  const inQuery = { security: { scheme: "api_key", in: "query", name: "key" } };
  const gateway = await open(
    api.url,
    [
      get("echo", "/echo"),
      get("query", "/q", inQuery),
      get("open", "/o", { security: { scheme: "none" } }),
      get("away", "/away", inQuery),
      get("foreign", `${other.url}/f`),
      get("own", `${other.url}/own`, { security: { scheme: "api_key", name: "X-Key", secret: "other" } }),
    ],
    { auth: { type: "bearer", token: "crm-secret" }, headers: { "X-Team": "blue" } },
    { secrets: { other: { env: "REST_TEST_SECRET" } } },
  );
  expect(JSON.stringify(await callOn(gateway, "crm__echo"))).not.toContain("crm-secret");
  expect(api.last().headers).toMatchObject({ authorization: "Bearer crm-secret", "x-team": "blue" });
  await callOn(gateway, "crm__query", { key: "mine" });
  expect([api.last().url, api.last().headers.authorization]).toEqual(["/q?key=crm-secret", undefined]);
  await callOn(gateway, "crm__open");
  expect(api.last().headers.authorization).toBeUndefined();

  for (const name of ["away", "foreign", "own"]) await callOn(gateway, `crm__${name}`);
  expect(other.requests).toHaveLength(3);
  expect(JSON.stringify(other.requests)).not.toMatch(/crm-secret|blue/);
  expect(other.last().headers["x-key"]).toBe("other-secret");
});

test("a reply becomes the result that suits its type", async () => {
  const replies = {
    json: [200, { "content-type": "application/json", link: "</p2>; rel=next" }, '{ "id": 9007199254740993 }'],
    latin: [200, { "content-type": "text/plain; charset=iso-8859-1" }, Buffer.from([0x63, 0xe9])],
    png: [200, { "content-type": "image/png" }, Buffer.from([0x89, 0x50])],
    zip: [200, { "content-type": "application/zip" }, Buffer.from([0x50, 0, 0xff])],
    empty: [204, {}, ""],
    missing: [404, { "content-type": "application/json" }, '{"message":"No lead"}'],
    huge: [200, {}, Buffer.alloc(33 * 1024 * 1024)],
  };
  const api = await recordingServer(({ url }, response) => {
    const [status, headers, body] = replies[url.slice(1)];
    response.writeHead(status, headers).end(body);
  });
  const gateway = await open(api.url, [get("get", "/{kind}")]);
  const call = (kind) => callOn(gateway, "crm__get", { kind });

  const json = await call("json");
  expect(json.content.map(({ text }) => text)).toEqual(['{"id":9007199254740993}', "Link: </p2>; rel=next"]);
  expect(stringifyJson(json.structuredContent)).toBe('{"id":9007199254740993}');
  expect((await call("latin")).content).toEqual([{ type: "text", text: "cé" }]);
  expect((await call("png")).content).toEqual([{ type: "image", mimeType: "image/png", data: "iVA=" }]);
  expect((await call("zip")).content[0].resource).toMatchObject({ mimeType: "application/zip", blob: "UAD/" });
  expect((await call("empty")).content).toEqual([{ type: "text", text: "HTTP 204 No Content" }]);
  expect(await call("missing")).toEqual({
    isError: true,
    content: [{ type: "text", text: 'HTTP 404 Not Found\n{"message":"No lead"}' }],
  });
  await expect(call("huge")).rejects.toThrow("over the limit of 32 MB");
});

test("a failure says whether the call may have run, and only a read is repeated", async () => {
  const gone = await recordingServer();
  gone.close();
  const api = await recordingServer(({ url }, response) => {
    if (url === "/drop") response.destroy();
    else if (url === "/done") response.writeHead(303, { location: gone.url }).end();
    else response.writeHead(Number(url.slice(1)), { "retry-after": "7" }).end("later");
  });
  const tools = [get("get", "/{to}"), { name: "add", endpoint: "/{to}" }, { name: "add_gone", endpoint: gone.url }];
  const gateway = await open(api.url, tools, { circuit_breaker: { failures: 100 } });
  async function outcome(name, to) {
    const before = api.requests.length;
    const { code, details } = await failureOf(callOn(gateway, `crm__${name}`, { to }));
    return [code, details.may_have_run, api.requests.length - before];
  }
  expect(await outcome("get", "503")).toEqual(["upstream_unavailable", true, 2]);
  expect(await outcome("add", "500")).toEqual(["upstream_failed", true, 1]);
  expect(await outcome("add", "drop")).toEqual(["upstream_unavailable", true, 1]);
  expect(await outcome("add", "done")).toEqual(["upstream_unavailable", true, 1]);
  expect(await outcome("add_gone")).toEqual(["upstream_unavailable", false, 0]);
  expect(await outcome("add", "429")).toEqual(["rate_limited", false, 1]);
  expect((await failureOf(callOn(gateway, "crm__get", { to: 429 }))).details.retry_after_ms).toBe(7000);
});

test("a POST that a redirect turned into a GET says so", async () => {
  const api = await recordingServer(({ url }, response) => {
    if (url === "/old") response.writeHead(301, { location: "/new" }).end();
  });
  const { content } = await callOn(await open(api.url, [{ name: "add", endpoint: "/old" }]), "crm__add");
  expect(content.at(-1).text).toBe("The POST was redirected, so this is the reply to a GET.");
});

test("a registered tool reaches only allowed hosts, with only granted secrets", async () => {
  const [api, other] = [await recordingServer(), await recordingServer()];
  const hosts = [new URL(api.url).host];
  process.env.REST_TEST_SECRET = "other-secret";
  const env = "REST_TEST_SECRET";
  const secrets = { granted: { env, grant: { servers: ["team"], hosts } }, kept: { env } };
  const gateway = await open(api.url, [get("get", "/own")], {}, { registry: { allowed_hosts: hosts }, secrets });
  const register = (name, endpoint, secret) => {
    const tool = get(name, endpoint, { description: name, inputSchema: { type: "object" } });
    return gateway.registry.create(owner, [{ server: "team", ...tool, security: { scheme: "bearer", secret } }]);
  };
  const attempt = async (...tool) => register(...tool).then(() => callOn(gateway, `team__${tool[0]}`));

  await attempt("good", api.url, "granted");
  expect(api.last().headers.authorization).toBe("Bearer other-secret");
  await expect(attempt("greedy", api.url, "kept")).rejects.toMatchObject({ code: "forbidden" });
  await expect(attempt("astray", other.url)).rejects.toMatchObject({ code: "address_forbidden" });

  await gateway.catalog.waitForListings();
  await gateway.registry.update(owner, "crm__get", { endpoint: other.url }).catch(() => {});
  await callOn(gateway, "crm__get");
  expect([api.last().url, other.requests]).toEqual(["/own", []]);
});
