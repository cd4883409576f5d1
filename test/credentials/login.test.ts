import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { owner } from "../support/sandbox.js";
import { CLIENT } from "./issuer.js";
import { ask, failureOf, logIn, startProtected, storedBytes, withIssuer } from "./rig.js";

const USER = "crm__get_user";

async function loggedIn(entryFor = undefined) {
  const rig = await withIssuer(entryFor);
  const gateway = await rig.box.open();
  await logIn(gateway, "ada");
  await gateway.sync();
  return { ...rig, gateway };
}

function useKey(key) {
  vi.stubEnv("TOOLCADDY_ENCRYPTION_KEY", key);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("a bare URL says how to log in, works after it, and stops at logout", async () => {
  const { box, issuer, crm } = await withIssuer();
  const gateway = await box.open();
  await gateway.catalog.waitForListings();
  expect(gateway.servers.list()).toMatchObject([
    { state: "down", reason: expect.stringContaining("toolcaddy login crm") },
  ]);

  expect(await logIn(gateway, "ada")).toMatchObject({ server: "crm", origin: "login", issuer: issuer.url });
  await expect.poll(() => gateway.servers.list()[0].state).toBe("ready");
  expect(await ask(gateway, USER)).toBe("ada");
  expect(await ask(gateway, "crm__get_token")).toMatch(/^You sent \[redacted]\nNote: /);
  expect(issuer.issued).toHaveLength(2);
  for (const token of issuer.issued) expect(storedBytes(box)).not.toContain(token);
  if (process.platform !== "win32") expect(statSync(join(box.dataDir, "encryption-key")).mode & 0o777).toBe(0o600);

  expect(await gateway.credentials.logout(owner, { server: "crm" })).toEqual({ revoked: true });
  expect(await issuer.check(issuer.issued[0], crm.url)).toBeUndefined();
  expect(await failureOf(ask(gateway, USER))).toMatchObject({ code: "login_required" });
  expect(await failureOf(gateway.credentials.logout(owner, { server: "crm" }))).toMatchObject({ code: "not_found" });
});

test("a refresh outlasts an issuer that is down, and one that is refused asks for a login once", async () => {
  const { gateway, issuer } = await loggedIn(() => ({ auth: { type: "oauth", ...CLIENT } }));
  await issuer.endAccessTokens();
  issuer.state.down = true;
  expect(await failureOf(ask(gateway, USER))).toMatchObject({ code: "upstream_unavailable" });
  issuer.state.down = false;
  expect(await ask(gateway, USER)).toBe("ada");

  await Promise.all([issuer.endAccessTokens(), issuer.endRefreshTokens()]);
  for (const _ of [1, 2]) {
    const { code, message } = await failureOf(ask(gateway, USER));
    expect([code, message]).toEqual(["login_required", 'Server "crm" needs a new login. Run: toolcaddy login crm']);
  }
  expect(issuer.grants).toEqual(["authorization_code", "refresh_token", "!refresh_token"]);
  await logIn(gateway, "grace");
  expect(await ask(gateway, USER)).toBe("grace");
});

test("a server that wants another scope gets a command that keeps the earlier ones", async () => {
  const { gateway, crm } = await loggedIn();
  crm.state.scope = "write";
  expect((await failureOf(ask(gateway, USER))).message).toMatch(/toolcaddy login crm --scope write$/);
  await logIn(gateway, "ada", { scopes: ["write"] });
  expect(await ask(gateway, "crm__get_scopes")).toBe("read write");
  crm.state.scope = "share";
  expect((await failureOf(ask(gateway, USER))).message).toMatch(/--scope write --scope share$/);
});

test("a login is not sent to the server's new URL", async () => {
  const { box, gateway, issuer } = await loggedIn();
  await gateway.close();
  const other = await startProtected(issuer);
  const moved = await box.open({ mcpServers: { crm: { url: other.url } } });
  expect((await moved.sync())[0].server.reason).toContain("needs a login");
  expect(other.tokens).toEqual([]);
  expect(await moved.credentials.list(owner)).toMatchObject([{ origin: "stale" }]);
});

test("a login opens under its key alone, and survives a wrong one", async () => {
  const key = "a-key-that-every-node-is-given-0123456789";
  useKey(key);
  const { box, gateway } = await loggedIn();
  await gateway.close();
  expect(() => rmSync(join(box.dataDir, "encryption-key"))).toThrow("ENOENT");
  for (const [wrong, why] of [
    [`${key}!`, "can't be decrypted"],
    ["", "TOOLCADDY_ENCRYPTION_KEY is not set"],
  ]) {
    useKey(wrong);
    const node = await box.open();
    expect(await failureOf(ask(node, USER))).toMatchObject({ message: expect.stringContaining(why) });
    await node.close();
  }
  useKey(key);
  expect(await ask(await box.open(), USER)).toBe("ada");
});

test("a key that is too short is refused before anyone logs in", async () => {
  useKey("short");
  const { box, issuer } = await withIssuer();
  expect((await failureOf(logIn(await box.open(), "ada"))).message).toContain("shorter than 32");
  expect(issuer.grants).toEqual([]);
});

test("a login that is declined, cancelled or answered by another issuer stores nothing", async () => {
  const { box, issuer, crm } = await withIssuer();
  const gateway = await box.open();
  expect((await failureOf(logIn(gateway, undefined))).message).toContain("access_denied");

  const stop = new AbortController();
  const options = { signal: stop.signal, onUrl: () => stop.abort() };
  expect((await failureOf(gateway.credentials.login(owner, { server: "crm" }, options))).code).toBe("cancelled");

  const alter = (url) => url.href.replace(/iss=[^&]*/, `iss=${encodeURIComponent(crm.url)}`);
  expect((await failureOf(logIn(gateway, "ada", { alter }))).message).toMatch(/issuer/i);

  crm.state.metadata = { resource: issuer.url };
  expect((await failureOf(logIn(gateway, "ada"))).message).toContain("another resource");
  expect(issuer.grants).toEqual([]);
  expect(await gateway.credentials.list(owner)).toEqual([]);
});

test("a redirect from an older attempt is refused, and the login goes on", async () => {
  const gateway = await (await withIssuer()).box.open();
  let stray;
  const alter = async (url) => {
    stray = await fetch(url.href.replace(/state=[^&]*/, "state=older"));
    return url;
  };
  expect(await logIn(gateway, "ada", { alter })).toMatchObject({ origin: "login" });
  expect(stray.status).toBe(400);
});
