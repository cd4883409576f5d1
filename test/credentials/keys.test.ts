import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { listen, mcp } from "../secrets/rig.js";
import { connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { run } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { callOn, referenceServer, sandbox } from "../support/sandbox.js";
import { ask, failureOf, person, storedBytes } from "./rig.js";

const KEY = "canary/0f3a+9c1d key";
const says = (text) => ({ result: { content: [{ type: "text", text }] } });
const echo = mcp(({ url, headers }) => says(JSON.stringify({ url, headers }).replaceAll("/", "\\/")));

/** A result that lost a credential ends with a note. */
const parseFirstBlock = (text) => JSON.parse(text.split("\nNote: ")[0]);

test.each([
  [{ type: "api_key", key: KEY }, { headers: { "x-api-key": KEY } }],
  [
    { type: "api_key", key: KEY, header: "Authorization", prefix: "Token " },
    { headers: { authorization: `Token ${KEY}` } },
  ],
  [{ type: "api_key", key: KEY, query: "key" }, { url: "/mcp?v=1&key=canary%2F0f3a%2B9c1d+key" }],
  [{ type: "bearer", token: KEY }, { headers: { authorization: `Bearer ${KEY}` } }],
  [{ type: "basic", username: "ada", password: KEY }, { headers: { authorization: `Basic ${btoa(`ada:${KEY}`)}` } }],
])("%j is on every request, and blanked from a result", async (auth, sent) => {
  const up = await listen(echo);
  const gateway = await sandbox().open({ mcpServers: { up: { url: `${up.url}/mcp?v=1`, auth } } });
  const answer = await ask(gateway, "up__get");
  for (const request of up.received) expect(request).toMatchObject(sent);
  expect(answer).toContain("[redacted]");
  expect(answer).not.toMatch(/canary|Basic \w/);
});

test("a key that is refused is read again, and if it is the same, the call is not repeated", async () => {
  const box = sandbox();
  const file = join(box.home, "key");
  let accepted = "first-key";
  writeFileSync(file, `${accepted}\n`);
  const up = await listen((request, response) =>
    request.headers["x-api-key"] === accepted ? echo(request, response) : response.writeHead(401).end(),
  );
  const gateway = await box.open({
    secrets: { key: { file, ttl_ms: 600_000 } },
    mcpServers: { up: { url: up.url, auth: { type: "api_key", key: { secret: "key" } } } },
  });
  await callOn(gateway, "up__get");
  accepted = "second-key";
  expect((await failureOf(callOn(gateway, "up__get"))).code).toBe("login_required");
  writeFileSync(file, accepted);
  await callOn(gateway, "up__get");
  const calls = up.received.filter(({ body }) => body.includes("tools/call"));
  expect(calls.map(({ headers }) => headers["x-api-key"])).toEqual([...Array(3).fill("first-key"), "second-key"]);
});

test("an SSE server gets the key on its stream and its posts, and a refusal is named", async () => {
  let stream;
  const up = await listen((request, response) => {
    if (request.headers["x-api-key"] !== KEY) return response.writeHead(401).end();
    if (request.method === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return stream.write("event: endpoint\ndata: /messages\n\n");
    }
    response.writeHead(202).end();
    const ontoStream = { writeHead: () => ontoStream, end: (event) => event && stream.write(event) };
    return echo(request, ontoStream);
  });
  const entry = (key) => ({ type: "sse", url: up.url, auth: { type: "api_key", key } });
  const gateway = await sandbox().open({ mcpServers: { up: entry(KEY), wrong: entry("another-key") } });
  await gateway.catalog.waitForListings();
  expect(parseFirstBlock(await ask(gateway, "up__get"))).toMatchObject({ url: "/messages" });
  expect(gateway.servers.list().find(({ name }) => name === "wrong").reason).toContain("refused the credentials");
});

test("a key follows a redirect within the server's origin, and no other", async () => {
  const elsewhere = await listen(echo);
  const up = await listen((request, response) => {
    const location = { "/mcp": "/mcp/", "/moved": elsewhere.url }[request.url];
    return location ? response.writeHead(307, { location }).end() : echo(request, response);
  });
  const entry = (path) => ({ url: up.url + path, auth: { type: "api_key", key: KEY } });
  const gateway = await sandbox().open({ mcpServers: { near: entry("/mcp"), far: entry("/moved") } });
  await gateway.catalog.waitForListings();
  expect(parseFirstBlock(await ask(gateway, "near__get"))).toMatchObject({
    url: "/mcp/",
    headers: { "x-api-key": "[redacted]" },
  });
  expect(gateway.servers.list().find(({ name }) => name === "far").state).toBe("down");
  expect(elsewhere.received).toEqual([]);
});

test("each tenant's program gets that tenant's variables alone", async () => {
  const account = (name) => ({
    auth: { type: "env", env: { CRM: `canary-of-${name}` } },
    env: { REGION: `${name}-west` },
  });
  const accounts = { acme: account("acme"), globex: account("globex") };
  const gateway = await sandbox().open({
    mcpServers: { up: { ...referenceServer("everything"), credentials: "per_tenant", accounts } },
  });
  await gateway.catalog.waitForListings();
  for (const tenant of ["globex", "acme"]) {
    const env = parseFirstBlock(await ask(gateway, "up__get-env", person("ada", tenant)));
    expect(env).toMatchObject({ CRM: "[redacted]", REGION: `${tenant}-west` });
  }
  expect((await failureOf(ask(gateway, "up__get-env"))).code).toBe("login_required");
});

test("an account that is taken out of the config stops working at once", async () => {
  const box = sandbox();
  const up = await listen(mcp(({ headers }) => says(headers["x-user"])));
  const configure = (accounts) =>
    box.writeConfig({ mcpServers: { up: { url: up.url, credentials: "per_caller", accounts } } });
  const first = { "profile:ci": { headers: { "X-User": "ci" } } };
  configure({ ...first, local: { headers: { "X-User": "me" } } });
  const { call } = await connectClient(box);
  expect(textOf(await call("up__get"))).toBe("me");
  configure(first);
  await expect.poll(async () => errorCodeOf(await call("up__get"))).toBe("login_required");
});

test("a key that a server quotes in every way appears in no reply, report or stored file", async () => {
  const box = sandbox();
  const up = await listen((request, response) => {
    const quote = `Bad request ${request.url}`;
    if (request.url.startsWith("/down")) return response.writeHead(500).end(quote);
    const answers = {
      result: () => ({ result: { ...says(quote).result, isError: true, structuredContent: { [KEY]: btoa(KEY) } } }),
      rpc: () => ({ error: { code: -32000, message: quote, data: { key: KEY } } }),
      http: () => response.writeHead(500).end(quote),
    };
    return mcp((_request, { how }) => answers[how]())(request, response);
  });
  const entry = (path) => ({ url: up.url + path, retries: 0, auth: { type: "api_key", query: "key", key: KEY } });
  const { gateway, url, post, get } = await serve(box, { mcpServers: { up: entry("/mcp"), down: entry("/down") } });
  const shown = [];
  for (const how of ["result", "rpc", "http"]) shown.push((await post("execute/up__get", { parameters: { how } })).raw);
  shown.push(JSON.stringify(await gateway.health.status()));
  for (const text of shown) expect(text).toContain("key=[redacted]");
  shown.push((await send(`${url}/api/v1/credentials`)).raw, (await get("registry")).raw);
  await gateway.close();
  for (const output of await Promise.all(["status", "activity", "log"].map((name) => run(box, [name, "--json"])))) {
    expect(output.stdout).toMatch(/up__get|\[redacted]/);
    shown.push(output.stdout, output.stderr);
  }
  expect(shown.join() + storedBytes(box)).not.toMatch(new RegExp(`canary|${btoa(KEY).slice(0, 12)}`));
});

const url = "https://crm.example.com/mcp";
const bearer = { type: "bearer", token: KEY };
test.each([
  [{ url, auth: bearer, credentials: "per_caller" }, "would be shared"],
  [{ url, headers: { Authorization: KEY }, credentials: "per_tenant" }, "would be shared"],
  [{ url, accounts: { acme: { auth: bearer } } }, 'need "credentials"'],
  [{ url, credentials: "per-caller" }, "per_caller"],
  [{ url, auth: { type: "api_key", key: KEY, header: "K", query: "k" } }, "not both"],
  [{ url, auth: { type: "bearer", tokn: KEY } }, "token"],
  [{ url, auth: { type: "client_credentials", client_id: "c" } }, '"issuer" or a "token_url"'],
  [{ url, auth: { type: "oauth", issuer: "http://id.example.com" } }, "https"],
  [{ url, auth: { type: "token_exchange", client_id: "c", issuer: url }, credentials: "shared" }, "per_caller"],
  [{ command: "crm", auth: bearer }, 'only "env"'],
])("%j is refused", async (entry, why) => {
  const [{ endpoint }] = (await loadConfig({ mcpServers: { crm: entry } })).servers;
  expect(endpoint).toMatchObject({ kind: "broken", reason: expect.stringContaining(why) });
  expect(endpoint.reason).not.toContain("canary");
});

test("a key in the entry's headers or URL that is refused is not taken for a missing login", async () => {
  const plain = await listen((_request, response) => response.writeHead(401).end());
  const gateway = await sandbox().open({
    mcpServers: {
      header: { url: plain.url, headers: { "X-Key": "expired-key" } },
      query: { url: `${plain.url}/?api_key=expired-key` },
      region: { url: plain.url, headers: { "X-Region": "europe" } },
    },
  });
  await gateway.catalog.waitForListings();
  const reasons = Object.fromEntries(gateway.servers.list().map(({ name, reason }) => [name, reason]));
  expect(reasons.header).toContain('refused the credentials in its "headers"');
  expect(reasons.header).toContain("toolcaddy login header");
  expect(reasons.query).toContain('refused the credentials in its "url"');
  expect(reasons.region).toContain("needs a login");
});

test("no part of a long key is left in the last words of a server that printed it many times", async () => {
  const script = `for (let i = 0; i < 20; i++) console.error("bad key " + process.env.API_KEY); process.exitCode = 1`;
  const env = { API_KEY: "canary".repeat(200) };
  const gateway = await sandbox().open({
    mcpServers: { up: { command: process.execPath, args: ["-e", script], env } },
  });
  await gateway.catalog.waitForListings();
  const [{ reason }] = gateway.servers.list();
  expect(reason).toContain("bad key [redacted]");
  expect(reason).not.toContain("canary");
});
