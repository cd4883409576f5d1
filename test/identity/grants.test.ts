import { expect, test } from "vitest";
import { isPerson } from "../../src/domain/caller.js";
import { send } from "../support/http.js";
import { AUDIENCE, startIssuer } from "./issuer.js";
import { bearer, legacySession, rig } from "./rig.js";

const look = (url, token) => send(`${url}/api/v1/tools/execute/open__look`, { method: "POST", headers: bearer(token) });
const toolsOf = async (url, token) => (await legacySession(url, token)).tools(token);

test("a token for registering has only the tools that it is granted", async () => {
  const { url, create, open } = await rig({ profiles: { staff: {} } }, { withTools: true });
  const tokenWith = async (name, terms = {}) => (await create({ name, register: ["crm"], ...terms })).token;
  const bare = await tokenWith("bare");
  expect(await toolsOf(url, bare)).toEqual([]);
  expect((await look(url, bare)).json).toMatchObject({
    code: "tool_unknown",
    hint: expect.stringContaining("--allow"),
  });
  expect(open.received("tools/call")).toEqual([]);

  for (const [name, terms, tools] of [
    ["denies", { deny: { classes: ["destructive"] }, allow: {} }, []],
    ["scoped", { scopes: ["pay"] }, ["pay__send"]],
    ["allowed", { allow: { servers: ["open"] } }, ["open__look"]],
    ["profiled", { profile: "staff" }, ["open__look"]],
  ]) {
    expect(await toolsOf(url, await tokenWith(name, terms)), name).toEqual(tools);
  }
});

test("an OIDC caller without a profile has no tools, whatever their scopes, and may still be an admin", async () => {
  const issuer = await startIssuer();
  const oidc = { issuer: issuer.url, audience: AUDIENCE, admin: { groups: ["platform"] } };
  const { url, tokens } = await rig({ oidc }, { withTools: true });
  const jwt = await issuer.token({ scope: "pay", groups: ["platform"] });
  expect(await toolsOf(url, jwt)).toEqual([]);
  expect((await look(url, jwt)).json).toMatchObject({
    code: "tool_unknown",
    hint: expect.stringContaining("oidc.profiles"),
  });
  expect((await tokens({ headers: bearer(jwt) })).status).toBe(200);
});

test("a user's JWT and an admin's token are a person's, and a service's JWT and an API token are not", async () => {
  const issuer = await startIssuer();
  const { gateway, create } = await rig({ oidc: { issuer: issuer.url, audience: AUDIENCE } });
  const personal = async (token) => isPerson((await gateway.identity.authenticate(await token)).caller);
  expect(await personal(issuer.sign({ sub: "ada", client_id: "editor" }))).toBe(true);
  expect(await personal((await create({ name: "ops", admin: true })).token)).toBe(true);
  expect(await personal((await create({ name: "ci" })).token)).toBe(false);
  expect(await personal(issuer.token())).toBe(false);
  for (const claims of [
    { gty: "client-credentials" },
    { idtyp: "app" },
    { preferred_username: "service-account-ci" },
  ]) {
    expect(await personal(issuer.sign(claims)), JSON.stringify(claims)).toBe(false);
  }
});
