import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { connectClient, errorCodeOf, textOf } from "../support/clients.js";
import { runJson, start } from "../support/commands.js";
import { CLI } from "../support/sandbox.js";
import { browse } from "./issuer.js";
import { storedBytes, withIssuer } from "./rig.js";

test("two processes share a login, and five calls that meet an expired token cause one refresh", async () => {
  const { box, issuer } = await withIssuer();
  const login = start(box, ["login", "crm", "--no-browser"]);
  await expect.poll(() => login.output.stderr).toMatch(/^http.*\n/m);
  const page = await browse(/^http.*$/m.exec(login.output.stderr)[0], "ada");
  expect(page).toMatchObject({ status: 200, text: expect.stringContaining("is logged in") });
  const loggedIn = await login.ended;
  expect(loggedIn).toMatchObject({ status: 0, stdout: 'Logged in to "crm", which has 3 tools.\n' });

  const own = { command: { args: [CLI, "serve", "--no-daemon"] } };
  const [one, two] = await Promise.all([connectClient(box), connectClient(box, own)]);
  expect(one.transport.pid).not.toBe(two.transport.pid);
  const callFive = async () =>
    (await Promise.all([one, two, one, two, one].map(({ call }) => call("crm__get_user")))).map(textOf);
  const five = Array(5).fill("ada");
  expect(await callFive()).toEqual(five);
  expect(issuer.grants).toEqual(["authorization_code"]);

  // Slow, so that the second process arrives while the first is refreshing.
  Object.assign(issuer.state, { slowMs: 300, lifetime: 3 });
  await issuer.endAccessTokens();
  expect(await callFive()).toEqual(five);
  expect(issuer.grants).toEqual(["authorization_code", "refresh_token"]);

  // That one was ended early, which a 401 told. This one runs out by the clock.
  issuer.state.lifetime = 600;
  await delay(3_000);
  expect(await callFive()).toEqual(five);
  expect(issuer.grants).toEqual(["authorization_code", "refresh_token", "refresh_token"]);

  const listed = await runJson(box, ["login"]);
  expect(listed.json.accounts).toMatchObject([{ server: "crm", origin: "login", issuer: issuer.url }]);
  const shown = JSON.stringify([loggedIn, listed]) + storedBytes(box);
  for (const token of issuer.issued) expect(shown).not.toContain(token);

  expect((await runJson(box, ["logout", "crm"])).json).toEqual({ revoked: true });
  for (const { call } of [one, two]) expect(errorCodeOf(await call("crm__get_user"))).toBe("login_required");
});
