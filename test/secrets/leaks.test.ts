import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tokenCaller } from "../../src/domain/token.js";
import { CLIENT, startIssuer } from "../credentials/issuer.js";
import { ask, failureOf, logIn, storedBytes, withIssuer } from "../credentials/rig.js";
import { callOn, owner, referenceServer, sandbox, tool } from "../support/sandbox.js";

test("a server's results lose the secrets in its env, and nothing else", async () => {
  const box = sandbox();
  writeFileSync(join(box.home, "vault"), "plain words from a vault");
  writeFileSync(join(box.home, "vars"), "FILE_TOKEN=from-the-file\n");
  const settings = { STAGE: "production", NOTES: box.files, HTTP_PORT: "8080", MAX_TOKENS: "4096" };
  const env = { ...settings, DB_PASS: "tulip", ACME: "${secret:acme}" };
  const up = { ...referenceServer("everything"), env, envFile: join(box.home, "vars") };
  const gateway = await box.open({ secrets: { acme: { file: "vault" } }, mcpServers: { up }, policy: {} });
  const seen = JSON.parse((await callOn(gateway, "up__get-env")).content[0].text);
  expect(seen).toMatchObject({ ...settings, DB_PASS: "[redacted]", ACME: "[redacted]", FILE_TOKEN: "[redacted]" });
  const message = `password = "theirs" gh${"p"}_${"x1".repeat(18)}`;
  expect((await callOn(gateway, "up__echo", { message })).content[0].text).toBe(`Echo: ${message}`);
});

test("no query, lesson, server log or report is stored with a secret", async () => {
  const box = sandbox();
  const tools = [tool("get_note", { description: "Read a note" })];
  const up = box.fixture("up", { tools, stderr: "curl -u ada:canary-one https://example.com" }).entry;
  const gateway = await box.open({ mcpServers: { up } });
  await gateway.catalog.waitForListings();
  const { hits } = await gateway.find(owner, { query: "read a note, Cookie: a=b; note=canarytwo", limit: 5 });
  expect(hits.map((hit) => hit.tool.id)).toEqual(["up__get_note"]);
  await callOn(gateway, "up__get_note");
  expect(JSON.stringify(await gateway.learning.list(owner))).toContain("[redacted]");
  const id = await gateway.problemReports.record(owner, { summary: "x", details: 'password = "canary three"' });
  expect((await gateway.problemReports.get(owner, id)).issue.body).toContain('password = "[redacted]"');
  await expect
    .poll(async () => JSON.stringify(await gateway.servers.log("up", { limit: 9 })))
    .toContain("ada:[redacted]");
  await gateway.close();
  expect(storedBytes(box)).not.toContain("canary");
});

test("a token's login ends when the token is revoked or expires, and another's stays", async () => {
  const { box, issuer, crm } = await withIssuer(() => ({ credentials: "per_caller" }));
  const gateway = await box.open();
  const expires_at = new Date(Date.now() + 3_600_000).toISOString();
  const callers = {};
  for (const request of [{ name: "ada" }, { name: "bob", expires_at }, { name: "eve" }]) {
    callers[request.name] = tokenCaller((await gateway.identity.create(owner, request)).token);
    await logIn(gateway, request.name, { principal: callers[request.name].principal });
  }
  const holders = async () => (await gateway.credentials.list(owner)).map(({ principal }) => principal.split(":")[1]);
  await gateway.sync();
  expect(await ask(gateway, "crm__get_user", callers.ada)).toBe("ada");

  await gateway.identity.revoke(owner, "ada");
  expect(await holders()).toEqual(["bob", "eve"]);
  expect(await issuer.check(issuer.issued[0], crm.url)).toBeUndefined();
  expect(await failureOf(ask(gateway, "crm__get_user", callers.ada))).toMatchObject({ code: "login_required" });

  vi.setSystemTime(Date.parse(expires_at) + 1);
  onTestFinished(() => void vi.useRealTimers());
  await gateway.credentials.logOutEndedTokens();
  expect(await holders()).toEqual(["eve"]);
});

test("a client's secret does not follow a server to another issuer", async () => {
  const { box, issuer, crm } = await withIssuer(() => ({ auth: { type: "oauth", ...CLIENT } }));
  const gateway = await box.open();
  await logIn(gateway, "ada");
  const other = await startIssuer();
  crm.state.metadata = { authorization_servers: [other.url] };
  expect(await logIn(gateway, "ada")).toMatchObject({ issuer: issuer.url });
  expect(other.grants).toEqual([]);
});
