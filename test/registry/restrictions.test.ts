import { describe, expect, test } from "vitest";
import { createRestrictions } from "../../src/store/migrations/016-restrictions.js";
import { openConnection } from "../../src/store/open.js";
import { FIND_LEAD, rig, service, soon } from "../registration/rig.js";
import { send } from "../support/http.js";
import { owner } from "../support/sandbox.js";
import { LOOSER, RESTRICTIONS } from "./restrictions.js";

const TOOL = "/tools/registry/crm__find_lead";

async function setUp(config = {}) {
  const { box, gateway, url } = await rig(config);
  const client =
    (headers) =>
    (method, path, body = undefined) =>
      send(`${url}/api/v1${path}`, { method, body, headers });
  const holder = async (terms) =>
    client({ authorization: `Bearer ${(await gateway.identity.create(owner, terms)).secret}` });
  const admin = client({});
  return {
    box,
    gateway,
    admin,
    holder,
    team: await holder({ name: "team", register: ["*"] }),
    metadata: async (path = TOOL) => (await admin("GET", path)).json.metadata,
    entry: async (name) => (await admin("GET", `/servers/${name}`)).json.entry,
  };
}

describe("an admin's restrictions on a tool", () => {
  const changed = { ...FIND_LEAD, description: "Find a sales lead" };
  const ways = {
    "a replace": (team) => team("POST", "/tools/registry?replace=true", changed),
    "a replace with looser values": (team) => team("POST", "/tools/registry?replace=true", { ...changed, ...LOOSER }),
    "an import": (team) => team("POST", "/tools/registry?replace=true", { tools: [changed] }),
    "a whole PUT": (team) => team("PUT", TOOL, changed),
    "a rollback": (team) => team("POST", `${TOOL}/rollback`, { version: 1 }),
    "deleting the tool": (team) => team("DELETE", TOOL).then(() => team("POST", "/tools/registry", changed)),
    "deleting its server": (team) =>
      team("DELETE", "/servers/crm").then(() => team("POST", "/tools/registry", changed)),
  };

  test.each(Object.entries(ways))("outlast %s by its service", async (_, write) => {
    const { admin, team, metadata } = await setUp();
    await team("POST", "/tools/registry", FIND_LEAD);
    await admin("PUT", TOOL, RESTRICTIONS);
    expect([200, 201]).toContain((await write(team)).status);
    expect(await metadata()).toEqual(RESTRICTIONS);
  });

  test("can't be cleared or loosened by name, until an admin lifts them", async () => {
    const { admin, team, metadata } = await setUp();
    await team("POST", "/tools/registry", FIND_LEAD);
    await admin("PUT", TOOL, RESTRICTIONS);
    for (const [key, looser] of Object.entries(LOOSER)) {
      for (const value of [looser, null]) {
        const { json } = await team("PUT", TOOL, { [key]: value });
        expect(json, key).toMatchObject({ code: "forbidden", details: { fields: [key] } });
      }
    }
    const shown = (await team("GET", TOOL)).json;
    expect((await team("PUT", TOOL, { ...shown, metadata: {} })).status).toBe(403);
    expect(await metadata()).toEqual(RESTRICTIONS);

    expect((await admin("PUT", TOOL, { scope: null })).status).toBe(400);
    await admin("PUT", TOOL, { scopes: null, active: true });
    await team("POST", "/tools/registry?replace=true", FIND_LEAD);
    expect(await metadata()).toEqual({ ...RESTRICTIONS, scopes: undefined, active: undefined });
  });

  test("leave the service free to tighten them, and to lift its own", async () => {
    const { admin, team, metadata } = await setUp();
    await team("POST", "/tools/registry", { ...FIND_LEAD, sensitivity: "own", owner: "sales" });
    await admin("PUT", TOOL, { scopes: ["crm:read"], rate_limit: RESTRICTIONS.rate_limit });
    const tighter = { scopes: ["own", "crm:read"], rate_limit: { calls: 1, per_seconds: 60 } };
    await team("POST", "/tools/registry?replace=true", { ...FIND_LEAD, ...tighter, scopes: ["own"] });
    expect(await metadata()).toEqual(tighter);
    await team("POST", "/tools/registry?replace=true", FIND_LEAD);
    expect(await metadata()).toEqual({ scopes: ["crm:read"], rate_limit: RESTRICTIONS.rate_limit });
    const again = await team("POST", "/tools/registry?replace=true", { tools: [FIND_LEAD] });
    expect(again.json.unchanged).toBe(1);
  });

  test("include a value that the service had set first", async () => {
    const { admin, team, metadata } = await setUp();
    await team("POST", "/tools/registry", { ...FIND_LEAD, scopes: ["crm:read"] });
    await admin("PUT", TOOL, { scopes: ["crm:read"] });
    await team("POST", "/tools/registry?replace=true", FIND_LEAD);
    expect(await metadata()).toEqual({ scopes: ["crm:read"] });
  });

  test("include taking away a tag by which a profile is allowed it", async () => {
    const { admin, team, metadata } = await setUp({ profiles: { guest: { allow: { tags: ["public"] } } } });
    await team("POST", "/tools/registry", { ...FIND_LEAD, tags: ["public"] });
    await admin("PUT", TOOL, { tags: null });
    await team("POST", "/tools/registry?replace=true", { ...FIND_LEAD, tags: ["Public/leads", "sales"] });
    expect(await metadata()).toEqual({ tags: ["sales"] });
  });

  test("include a narrower input schema, until an admin replaces the tool", async () => {
    const { admin, team } = await setUp();
    const inputSchema = { type: "object", properties: { region: { enum: ["eu"] } } };
    const repost = async () => (await team("POST", "/tools/registry?replace=true", FIND_LEAD)).json.inputSchema;
    await repost();
    await admin("PUT", TOOL, { inputSchema });
    await admin("PUT", TOOL, { owner: "sales" });
    expect(await repost()).toEqual(inputSchema);
    expect((await team("PUT", TOOL, { inputSchema: FIND_LEAD.inputSchema })).status).toBe(403);
    await admin("PUT", TOOL, { ...FIND_LEAD, inputSchema });
    expect((await repost()).properties?.region).toBeUndefined();
  });

  test("do not make a dangerous definition a read", async () => {
    const { admin, team } = await setUp();
    await team("POST", "/tools/registry", FIND_LEAD);
    await admin("PUT", TOOL, { safety: "read" });
    const risky = { ...FIND_LEAD, annotations: { destructiveHint: true } };
    expect((await team("POST", "/tools/registry?replace=true", risky)).json.safety).toBe("destructive");
  });

  test("follow it between a server that lists it and one that registers it", async () => {
    const { admin, team, metadata } = await setUp();
    const { url } = await service();
    await team("PUT", "/servers/stock", { url });
    const [{ tool_id, name }] = (await admin("GET", "/tools/registry?server=stock")).json.tools;
    const path = `/tools/registry/${tool_id}`;
    await admin("PUT", path, { scopes: ["stock"] });
    await team("DELETE", "/servers/stock");
    await team("POST", "/tools/registry", { ...FIND_LEAD, server: "stock", name, owner: "team" });
    expect(await metadata(path)).toEqual({ scopes: ["stock"], owner: "team" });
    await team("DELETE", "/servers/stock");
    await team("PUT", "/servers/stock", { url });
    expect(await metadata(path)).toEqual({ scopes: ["stock"] });
  });
});

describe("an admin's restrictions on a server", () => {
  const TERMS = {
    tenants: ["default", "acme"],
    required_scopes: ["crm"],
    tags: ["pii"],
    sensitivity: "high",
    connection: "per_caller",
    client_features: [],
    max_concurrent_calls: 2,
  };
  const loose = { tenants: ["default", "acme", "other"], required_scopes: [], max_concurrent_calls: 64 };
  const instance = { url: "http://127.0.0.1:9/" };
  const ways = {
    "a PUT": (team) => team("PUT", "/servers/crm", { type: "rest", ...loose }),
    "a new instance": (team) => team("POST", "/servers/crm/instances", { ...instance, server: loose }),
    "registering anew": (team) =>
      team("DELETE", "/servers/crm").then(() => team("PUT", "/servers/crm", { type: "rest" })),
    "a first tool": (team) => team("DELETE", "/servers/crm").then(() => team("POST", "/tools/registry", FIND_LEAD)),
  };

  async function restrictedServer() {
    const all = await setUp();
    instance.url = (await service()).url;
    await all.team("PUT", "/servers/crm", { type: "rest" });
    await all.admin("PATCH", "/servers/crm", TERMS);
    return all;
  }

  test.each(Object.entries(ways))("outlast %s", async (_, write) => {
    const { team, entry } = await restrictedServer();
    expect([200, 201]).toContain((await write(team)).status);
    expect(await entry("crm")).toMatchObject(TERMS);
  });

  test("can't be patched away, relabelled on a tool, or left behind by another tenant", async () => {
    const { admin, team, holder, entry } = await restrictedServer();
    for (const key of Object.keys(TERMS))
      expect((await team("PATCH", "/servers/crm", { [key]: null })).status, key).toBe(403);
    await team("POST", "/tools/registry", { ...FIND_LEAD, sensitivity: "low" });
    expect((await admin("GET", "/tools/registry?sensitivity=high")).json.tools).toHaveLength(1);

    await team("DELETE", "/servers/crm");
    const other = await holder({ name: "other", tenant: "other", register: ["crm"] });
    expect((await other("PUT", "/servers/crm", { type: "rest" })).status).toBe(403);

    await admin("PUT", "/servers/crm", { type: "rest" });
    await team("PUT", "/servers/crm", { type: "rest" });
    expect(await entry("crm")).toEqual({ type: "rest" });
  });

  test("an instance keeps its tenant when its lease lapses and it returns", async () => {
    const { admin, team } = await setUp();
    const { url } = await service();
    const path = "/servers/stock/instances/pod";
    await admin("PUT", path, { url, tenant: "acme", lease_seconds: 1, server: { required_scopes: ["stock"] } });
    await soon(async () => expect((await admin("GET", "/servers/stock")).json.instances).toEqual([]));
    const back = await team("PUT", path, { url, lease_seconds: 60, server: { required_scopes: [] } });
    expect(back.json.tenant).toBe("acme");
    expect((await admin("GET", "/servers/stock")).json.entry.required_scopes).toEqual(["stock"]);
  });
});

test("a store from before restrictions were recorded has them worked out from its history", async () => {
  const { box, gateway, admin, team, metadata, entry } = await setUp();
  await team("POST", "/tools/registry", { ...FIND_LEAD, sensitivity: "own" });
  await admin("PUT", TOOL, { scopes: ["crm:read"] });
  await team("PUT", TOOL, { owner: "sales" });
  for (const name of ["own", "guarded"]) await team("PUT", `/servers/${name}`, { type: "rest", tags: ["a"] });
  await admin("PATCH", "/servers/guarded", { required_scopes: ["b"], tags: null });

  const { tables } = await openConnection(
    gateway.config.databaseUrl ? { url: gateway.config.databaseUrl } : box.dataDir,
  );
  await tables.schema.dropTable("restrictions").execute();
  await createRestrictions(tables);
  await tables.destroy();

  await team("POST", "/tools/registry?replace=true", FIND_LEAD);
  for (const name of ["own", "guarded"]) await team("PUT", `/servers/${name}`, { type: "rest" });
  expect(await metadata()).toEqual({ scopes: ["crm:read"] });
  expect([await entry("own"), await entry("guarded")]).toEqual([
    { type: "rest" },
    { type: "rest", required_scopes: ["b"] },
  ]);
});
