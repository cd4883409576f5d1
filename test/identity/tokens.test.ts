import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { ServerRegistry } from "../../src/catalog/server-registry.js";
import { silentLog } from "../../src/lib/log.js";
import { createIdentity } from "../../src/policy/identity/identity.js";
import { openStore } from "../../src/store/store.js";
import { run, runJson } from "../support/commands.js";
import { ON_POSTGRES, owner, sandbox } from "../support/sandbox.js";
import { bearer, legacySession, listen, rig } from "./rig.js";

const UNKNOWN = `tcy_${"0".repeat(48)}`;

function fakeDate() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
}

/** Identity over a real store, with its reads, writes and events in view. */
async function observed() {
  const store = await openStore(sandbox().dataDir, "default");
  onTestFinished(() => store.close());
  const events = [];
  const config = { profiles: { support: {} } };
  const recorder = { record: (event) => events.push(event) };
  const servers = new ServerRegistry([]);
  const identity = createIdentity({
    config,
    servers,
    catalog: new Catalog(servers),
    credentials: { logOutEndedTokens() {} },
    store,
    recorder,
    follow() {},
    assertStoreFresh() {},
    log: silentLog,
  });
  const [reads, marks] = [vi.spyOn(store.apiTokens, "byHash"), vi.spyOn(store.apiTokens, "markUsed")];
  return { identity, config, events, reads, marks };
}

test.skipIf(ON_POSTGRES)(
  "a token is shown once, stored only as a hash, and stands for a caller with its terms",
  async () => {
    const { box, gateway, tokens, use } = await rig();
    const rights = { scopes: ["pay"], deny: { classes: ["destructive"] }, quota: { calls: 5, per: "day" } };
    const made = await tokens({ method: "POST", body: { name: "ci", tenant: "north", register: ["ci-*"], ...rights } });
    const { token, ...entry } = made.json;
    expect([made.status, made.headers["cache-control"]]).toEqual([201, "no-store"]);
    expect(token).toMatch(/^tcy_[0-9a-f]{48}$/);
    expect((await tokens()).json).toEqual({ tokens: [entry] });

    expect((await use(token)).status).toBe(200);
    expect((await gateway.identity.authenticate(token)).caller).toEqual({
      principal: entry.principal,
      tenant: "north",
      surface: "http",
      admin: false,
      rights: { ...rights, allow: { scopes: rights.scopes } },
      roles: [{ role: "registrar", tenant: "north", servers: ["ci-*"] }],
    });
    await expect.poll(async () => (await tokens()).json.tokens[0].last_used_at).not.toBeNull();

    await gateway.close();
    const stored = readdirSync(box.dataDir).map((file) => readFileSync(join(box.dataDir, file), "latin1"));
    expect(stored.join()).toContain("token_created");
    expect(stored.join()).not.toContain(token.slice(4));
  },
);

test("only an admin manages tokens, and being one opens no tool", async () => {
  const { url, tokens, create } = await rig({ profiles: { payer: { scopes: ["pay"] } } }, { withTools: true });
  const plain = (await create({ name: "plain", profile: "payer" })).token;
  const boss = (await create({ name: "boss", admin: true })).token;
  const attempts = async (token) => [
    (await tokens({ headers: bearer(token) })).status,
    (await tokens({ headers: bearer(token), method: "POST", body: { name: "more" } })).status,
    (await tokens({ headers: bearer(token), method: "DELETE" }, "/more")).status,
  ];
  expect(await attempts(plain)).toEqual([403, 403, 403]);
  expect(await attempts(boss)).toEqual([200, 201, 200]);
  expect(await (await legacySession(url, boss)).tools(boss)).toEqual(["open__look"]);

  const session = await legacySession(url, plain);
  expect(await session.tools(plain)).toEqual(["open__look", "pay__send"]);
  expect((await session.ask(boss, "tools/list")).status).toBe(404);
});

test("bad requests are refused, and a name that is used again is another principal", async () => {
  const { tokens, create, use } = await rig({ profiles: { support: { tenant: "south" } } });
  const first = await create({ name: "admin", profile: "support" });
  expect(first).toMatchObject({ tenant: "south", principal: expect.stringMatching(/^token:admin:\w+$/) });
  expect((await create({ name: "admin" })).code).toBe("conflict");
  for (const bad of [{ name: "a:b" }, { profile: "toString" }, { expires_at: "2020-01-01T00:00:00Z" }, { scope: [] }]) {
    expect((await create({ name: "bad", ...bad })).code).toBe("request_invalid");
  }
  expect((await tokens({ method: "DELETE" }, "/bad")).status).toBe(404);

  await use(first.token);
  await tokens({ method: "DELETE" }, "/admin");
  expect((await create({ name: "admin" })).principal).not.toBe(first.principal);
  const refused = await use(first.token);
  expect(refused.status).toBe(401);
  expect(refused.headers["www-authenticate"]).toBe('Bearer realm="toolcaddy", error="invalid_token"');
});

test("the command's token works at once in a running gateway, and revoking it ends its streams and calls", async () => {
  const { box, open, gateway, url, create, use } = await rig({}, { withTools: true });
  const flags = "--scope a,b --allow server=open --deny tag=x --rate-limit 60/m --quota 9/day --expires 90d";
  const token = (await run(box, ["token", "create", "ci", ...flags.split(" ")])).stdout.trim();
  expect((await gateway.identity.authenticate(token)).caller.rights).toEqual({
    scopes: ["a", "b"],
    allow: { servers: ["open"] },
    deny: { tags: ["x"] },
    rate_limit: { calls: 60, per_seconds: 60 },
    quota: { calls: 9, per: "day" },
  });

  const release = vi.spyOn(gateway.servers, "release");
  const session = await legacySession(url, token);
  const streams = [await session.stream(token), await listen(url, token)];
  const bystander = await listen(url, (await create({ name: "other" })).token);
  session.ask(token, "tools/call", { name: "open__look", arguments: { sleepMs: 60_000 } }).catch(() => {});
  await expect.poll(() => open.received("tools/call")).toHaveLength(1);
  expect(streams).toEqual(Array(2).fill({ status: 200, ended: false }));

  expect((await runJson(box, ["token", "revoke", "ci"])).json.name).toBe("ci");
  await expect.poll(() => streams.map(({ ended }) => ended)).toEqual([true, true]);
  await expect.poll(() => open.received("notifications/cancelled")).toHaveLength(1);
  expect(release).toHaveBeenCalledOnce();
  expect((await use(token)).status).toBe(401);
  expect(bystander).toEqual({ status: 200, ended: false });
});

test("expiry ends a token's streams, and refuses it from then on", async () => {
  const { url, create, use } = await rig();
  fakeDate();
  const { token } = await create({ name: "brief", expires_at: new Date(Date.now() + 50).toISOString() });
  const streams = [await (await legacySession(url, token)).stream(token), await listen(url, token)];
  expect(streams).toEqual(Array(2).fill({ status: 200, ended: false }));
  vi.setSystemTime(Date.now() + 50);
  await expect.poll(() => streams.map(({ ended }) => ended)).toEqual([true, true]);
  expect((await use(token)).json).toMatchObject({ status: 401, detail: 'The token "brief" has expired.' });
});

test("a token costs one read of the store, and its use is written rarely", async () => {
  const { identity, reads, marks } = await observed();
  fakeDate();
  const { secret } = await identity.create(owner, { name: "busy" });
  for (let minute = 0; minute < 8; minute++) {
    await identity.authenticate(secret);
    await expect(identity.authenticate(UNKNOWN)).rejects.toMatchObject({ code: "unauthenticated" });
    vi.setSystemTime(Date.now() + 60_000);
  }
  expect(reads).toHaveBeenCalledTimes(2);
  await expect.poll(() => marks.mock.calls).toHaveLength(2);
});

test("a token that is revoked while it is being read is refused, as is one whose profile has gone", async () => {
  const { identity, config, reads } = await observed();
  const { token, secret } = await identity.create(owner, { name: "late" });
  reads.mockImplementationOnce(() => identity.revoke(owner, "late").then(() => token));
  await expect(identity.authenticate(secret)).rejects.toMatchObject({ code: "unauthenticated" });

  const orphan = await identity.create(owner, { name: "orphan", profile: "support" });
  config.profiles = {};
  await expect(identity.authenticate(orphan.secret)).rejects.toMatchObject({ code: "forbidden" });
});

test("changes and a bounded number of failures are recorded, without any token", async () => {
  const { identity, events } = await observed();
  fakeDate();
  const { secret } = await identity.create(owner, { name: "ci" });
  await identity.revoke(owner, "ci");
  const fail = () => identity.authenticate(secret, "127.0.0.1").catch(() => {});
  for (let attempt = 0; attempt < 100; attempt++) await fail();
  vi.setSystemTime(Date.now() + 600_000);
  await fail();

  expect(events.map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual([
    "access token_created",
    "access token_revoked",
    ...Array(21).fill("access unauthenticated"),
  ]);
  expect(events.at(-1).detail).toMatchObject({ address: "127.0.0.1", unrecorded: 80 });
  expect(JSON.stringify(events)).not.toContain(secret.slice(4));
});

test("an unknown key within a token's rules is answered with the keys that rules take", async () => {
  const { create } = await rig();
  expect((await create({ name: "ci", deny: { class: ["write"] } })).hint).toMatch(/^deny takes: .*classes/);
  expect((await create({ name: "ci", denied: {} })).hint).toMatch(/^It takes: .*deny/);
});
