import { expect, test } from "vitest";
import { send, serve } from "../support/http.js";
import { owner } from "../support/sandbox.js";
import { CLIENT, EXCHANGE, GATEWAY_AUDIENCE } from "./issuer.js";
import { ask, failureOf, logIn, person, withIssuer } from "./rig.js";

const USER = "crm__get_user";

test("each caller acts through their own login, and one without is refused", async () => {
  const { box, config, issuer } = await withIssuer(() => ({ auth: "oauth", credentials: "per_caller" }));
  const { gateway, url } = await serve(box, config);
  expect(gateway.servers.list()[0].reason).toContain("toolcaddy login crm --caller NAME");
  expect((await failureOf(logIn(gateway, "ada"))).message).toContain("give --caller");
  await logIn(gateway, "ada", { principal: "a" });
  await logIn(gateway, "grace", { principal: "g", tenant: "acme" });
  await expect.poll(() => gateway.servers.list()[0].state).toBe("ready");

  const [ada, grace] = [person("a"), person("g", "acme")];
  const answers = await Promise.all([ada, grace, grace, ada].map((caller) => ask(gateway, USER, caller)));
  expect(answers).toEqual(["ada", "grace", "grace", "ada"]);
  for (const stranger of [owner, person("g"), person("a", "acme")])
    expect((await failureOf(ask(gateway, USER, stranger))).code).toBe("login_required");
  expect((await failureOf(ask(gateway, USER, person("b", "acme")))).message).toMatch(/--tenant acme --caller b$/);
  expect(gateway.servers.list()[0].state).toBe("ready");

  const listed = await send(`${url}/api/v1/credentials`);
  expect(listed.json.accounts).toEqual(
    [ada, grace].map(({ tenant, principal }) => ({
      server: "crm",
      tenant,
      caller: principal,
      origin: "login",
      issuer: issuer.url,
      logged_in_at: expect.any(String),
    })),
  );
  const remove = () =>
    send(`${url}/api/v1/credentials/crm?caller=a`, { method: "DELETE", headers: { "content-type": undefined } });
  expect((await remove()).json).toEqual({ revoked: true });
  expect((await remove()).status).toBe(404);
  expect((await failureOf(ask(gateway, USER, ada))).code).toBe("login_required");
  expect(await ask(gateway, USER, grace)).toBe("grace");
});

test("a tenant's callers share its login", async () => {
  const { box } = await withIssuer(() => ({ credentials: "per_tenant" }));
  const gateway = await box.open();
  await logIn(gateway, "acme-robot", { tenant: "acme" });
  await gateway.sync();
  for (const name of ["a", "b"]) expect(await ask(gateway, USER, person(name, "acme"))).toBe("acme-robot");
  expect((await failureOf(ask(gateway, USER, person("a", "other")))).message).toMatch(/--tenant other$/);
});

test("client credentials are got once for many calls, and again when the token ends", async () => {
  const { box, issuer } = await withIssuer((issuer) => ({ auth: { type: "client_credentials", issuer, ...CLIENT } }));
  const gateway = await box.open();
  const callThree = () => Promise.all([1, 2, 3].map(() => ask(gateway, USER)));
  expect(await callThree()).toEqual(Array(3).fill("gateway"));
  expect(issuer.grants).toEqual(["client_credentials"]);
  await issuer.endAccessTokens();
  expect(await callThree()).toEqual(Array(3).fill("gateway"));
  expect(issuer.grants).toEqual(["client_credentials", "client_credentials"]);
});

test("a wrong client secret is named as the cause", async () => {
  const { box } = await withIssuer((issuer) => ({
    auth: { type: "client_credentials", token_url: `${issuer}/token`, ...CLIENT, client_secret: "not-the-secret" },
  }));
  expect((await (await box.open()).sync())[0].server.reason).toContain("invalid_client");
});

test("a caller's JWT is exchanged, and never reaches the server", async () => {
  const { box, config, issuer, crm } = await withIssuer((issuer) => ({
    auth: { type: "token_exchange", issuer, ...CLIENT },
  }));
  const oidc = { issuer: issuer.url, audience: GATEWAY_AUDIENCE, default_profile: "staff" };
  const { url, post } = await serve(box, { ...config, oidc, profiles: { staff: {} } });
  const jwts = await Promise.all([
    issuer.jwtOf("ada", "read"),
    issuer.jwtOf("ada", "write"),
    issuer.jwtOf("grace", "read"),
  ]);
  const as = (jwt) => ({ headers: { authorization: `Bearer ${jwt}` } });
  const callAll = (tool) =>
    Promise.all(
      jwts.map(async (jwt) => {
        const { json } = await post(`execute/${tool}`, { parameters: {} }, as(jwt));
        return json.result?.content[0].text ?? json;
      }),
    );
  expect(await callAll("crm__get_scopes")).toEqual(["read", "write", "read"]);
  expect(await callAll(USER)).toEqual(["ada", "ada", "grace"]);
  expect(issuer.grants).toEqual(["client_credentials", EXCHANGE, EXCHANGE, EXCHANGE]);
  expect(crm.tokens.filter((token) => !issuer.issued.includes(token))).toEqual([]);

  // The admin token is no JWT, and must not fall back on the account that lists.
  expect(await post(`execute/${USER}`, { parameters: {} })).toMatchObject({
    status: 403,
    json: { code: "login_required" },
  });
  expect((await send(`${url}/api/v1/credentials`, as(jwts[0]))).json.code).toBe("forbidden");
  const removal = { method: "DELETE", headers: { ...as(jwts[0]).headers, "content-type": undefined } };
  expect((await send(`${url}/api/v1/credentials/crm`, removal)).json.code).toBe("forbidden");
});
