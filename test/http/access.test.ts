import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { siteGuard } from "../../src/http/site-guard.js";
import { loadAdminToken } from "../../src/policy/identity/admin-token.js";
import { run, start } from "../support/commands.js";
import { send, serve } from "../support/http.js";
import { sandbox } from "../support/sandbox.js";

const NO_TOKEN = { authorization: undefined };
const INITIALIZE = {
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};

test("only /health answers without the token", async () => {
  const { url, get } = await serve(sandbox());
  expect(await send(`${url}/health`, { headers: NO_TOKEN })).toMatchObject({ status: 200, json: { status: "ok" } });
  for (const path of ["/mcp", "/api/v1/tools/registry", "/elsewhere"]) {
    expect(await send(url + path, { headers: NO_TOKEN })).toMatchObject({
      status: 401,
      headers: { "www-authenticate": 'Bearer realm="toolcaddy"' },
      json: { code: "unauthenticated" },
    });
  }
  expect((await get("registry", { headers: { authorization: "Bearer wrong" } })).status).toBe(401);
  expect((await get("registry")).status).toBe(200);
});

test("the first start makes a private token that later starts keep, and the log names only its file", async () => {
  const box = sandbox();
  box.writeConfig({});
  const file = join(box.dataDir, "admin-token");
  let token;
  for (const _start of ["first", "second"]) {
    const { child, output, ended } = start(box, ["serve", "--http", "--port", "0"], { TOOLCADDY_ADMIN_TOKEN: "" });
    await expect.poll(() => output.stderr).toContain(file);
    token ??= readFileSync(file, "utf8").trim();
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(output.stderr);
    expect((await send(`${url}/api/v1/tools/registry`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(
      200,
    );
    child.kill();
    expect((await ended).stderr).not.toContain(token);
  }
  if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("starts that race agree on one token", async () => {
  const { dataDir } = sandbox();
  const tokens = await Promise.all(Array.from({ length: 8 }, () => loadAdminToken(dataDir)));
  const stored = readFileSync(join(dataDir, "admin-token"), "utf8").trim();
  expect(tokens.map((token) => token.matches(stored))).toEqual(Array(8).fill(true));
  expect(readdirSync(dataDir)).toEqual(["admin-token"]);
});

test('auth "none" works on loopback, and is refused elsewhere', async () => {
  const box = sandbox();
  const { url, get } = await serve(box, { http: { auth: "none" } });
  expect((await get("registry", { headers: NO_TOKEN })).status).toBe(200);
  // The port is taken, so that a broken check would not open this machine to its network.
  const { status, stderr } = await run(box, ["serve", "--http", "--host", "0.0.0.0", "--port", new URL(url).port]);
  expect({ status, stderr }).toMatchObject({ status: 2, stderr: expect.stringContaining("http.auth") });
});

test("a port in use is named, with the way out", async () => {
  const box = sandbox();
  const { url } = await serve(box);
  const { status, stderr } = await run(box, ["serve", "--http", "--port", new URL(url).port]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/another program is using that port.*--port/s);
});

test("a foreign Host or Origin is refused on every route, unless the config allows it", async () => {
  const http = { allowed_hosts: ["https://Tools.example/"], allowed_origins: ["https://app.example/"] };
  const { url, get } = await serve(sandbox(), { http });
  const refused = [
    { host: "other.example" },
    { host: "127.0.0.1.example" },
    { origin: "https://other.example" },
    { origin: "null" },
  ];
  for (const path of ["/health", "/mcp", "/api/v1/tools/registry"]) {
    for (const headers of refused) {
      expect(await send(url + path, { headers })).toMatchObject({ status: 403, json: { code: "forbidden" } });
    }
  }
  const allowed = [
    { host: "localhost:1" },
    { host: "[::1]:1" },
    { host: "tools.example", origin: "https://tools.example" },
    { origin: url },
  ];
  for (const headers of allowed) expect((await get("registry", { headers })).status).toBe(200);
});

test("a page on an allowed origin passes the preflight and can read MCP's reply", async () => {
  const origin = "https://app.example";
  const { url } = await serve(sandbox(), { http: { allowed_origins: [origin] } });
  const asking = { ...NO_TOKEN, origin, "access-control-request-method": "POST" };
  const cors = { "access-control-allow-origin": origin };
  expect(await send(`${url}/mcp`, { method: "OPTIONS", headers: asking })).toMatchObject({
    status: 204,
    headers: cors,
  });
  const headers = { origin, accept: "application/json, text/event-stream" };
  expect(await send(`${url}/mcp`, { method: "POST", headers, body: INITIALIZE })).toMatchObject({
    status: 200,
    headers: cors,
  });
});

test("off loopback any name is answered, until allowed_hosts narrows it to those names and addresses", () => {
  const guard = (allowedHosts) => siteGuard("0.0.0.0", { auth: "token", allowedHosts, allowedOrigins: [] });
  expect(() => guard([])({ host: "gateway:7411" })).not.toThrow();
  expect(() => guard([])({ host: "gateway:7411", origin: "https://other.example" })).toThrow("may not use");
  expect(() => guard(["tools.example"])({ host: "gateway:7411" })).toThrow("does not answer");
  expect(() => guard(["tools.example"])({ host: "192.0.2.7:7411" })).not.toThrow();
});
