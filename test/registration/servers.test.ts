import { expect, test } from "vitest";
import { ConfigWatch } from "../../src/config/watch.js";
import { runJson } from "../support/commands.js";
import { callOn, idsOn, owner, sandbox } from "../support/sandbox.js";
import { changes, FIND_LEAD, LOOPBACK, rig, service, soon } from "./rig.js";

const whoAnswers = async (gateway) => (await callOn(gateway, "stock__get_stock")).content[0].text;

test("a server can be found and called when its registration answers, and ETags stop a lost update", async () => {
  const { admin, gateway, box } = await rig();
  const other = await box.open();
  const { url } = await service();
  const made = await admin("PUT", "/stock", { url, description: "The warehouse" });
  expect(made).toMatchObject({ status: 201, json: { origin: "api", state: "ready", tool_count: 1, entry: { url } } });
  expect((await gateway.find(owner, { query: "count stock", limit: 1 })).hits[0].tool.id).toBe("stock__get_stock");
  await soon(() => expect(idsOn(other)).toEqual(["stock__get_stock"]));
  expect(await whoAnswers(other)).toBe("one");

  const unchanged = { "if-none-match": (await admin("GET", "")).headers.etag };
  expect((await admin("GET", "", undefined, unchanged)).status).toBe(304);

  const { etag } = made.headers;
  expect(await admin("PUT", "/stock", made.json.entry)).toMatchObject({ status: 200, headers: { etag } });
  const patched = await admin("PATCH", "/stock", { description: null, domain: "depot" }, { "if-match": etag });
  expect(patched.json.entry).toEqual({ url, domain: "depot" });
  for (const method of ["PUT", "PATCH", "DELETE"]) {
    const stale = await admin(method, "/stock", method === "DELETE" ? undefined : { url }, { "if-match": etag });
    expect(stale).toMatchObject({ status: 412, json: { code: "precondition_failed" } });
  }
  expect((await admin("POST", "", { name: "stock", url })).status).toBe(409);
  expect((await admin("POST", "/stock/instances", { url })).status).toBe(409);

  expect((await admin("DELETE", "/stock", undefined, { "if-match": patched.headers.etag })).status).toBe(204);
  expect(idsOn(gateway)).toEqual([]);
  expect((await admin("GET", "/stock")).status).toBe(404);
  await soon(() => expect(idsOn(other)).toEqual([]));
  expect((await changes(gateway)).map(({ outcome, principal }) => `${principal} ${outcome}`)).toEqual([
    "admin server_registered",
    "admin server_updated",
    "admin server_deregistered",
  ]);
});

test("replicas that register at once all get in, keep an admin's keys, and survive an edit of the list", async () => {
  const { admin, holder } = await rig();
  const { url, host } = await service();
  const replica = await holder({ name: "replica", register: ["stock"] });
  await admin("PUT", "/stock", { sensitivity: "internal", instances: [{ url }] });
  const body = { url, lease_seconds: 60, server: { description: "The warehouse" } };
  const replies = await Promise.all(["a", "b", "a"].map((id) => replica("PUT", `/stock/instances/${id}`, body)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 201, 201]);
  expect((await admin("GET", "/stock")).json.entry).toEqual({
    sensitivity: "internal",
    description: "The warehouse",
    instances: [{ id: host, url }],
  });
  const { json } = await admin("PATCH", "/stock", { instances: [] });
  expect(json.instances.map(({ id }) => id)).toEqual(["a", "b"]);
});

test.each([
  ["a server", "", (url) => ({ url })],
  ["an instance", "/instances/a", (url) => ({ instances: [{ id: "a", url }] })],
  ["a server with instances", "", (url) => ({ instances: [{ id: "a", url }] })],
])("deregistering %s lets a call finish, and shutting down doesn't wait for one", async (_, path, entry) => {
  const { admin, gateway } = await rig();
  const held = [];
  const { url } = await service("one", { hold: () => new Promise((resolve) => held.push(resolve)) });
  await admin("PUT", "/stock", entry(url));
  const first = whoAnswers(gateway);
  await soon(() => expect(held).toHaveLength(1));
  const second = whoAnswers(gateway).catch((error) => error);
  await soon(() => expect(held).toHaveLength(2));

  expect((await admin("DELETE", `/stock${path}`)).status).toBe(204);
  await expect(whoAnswers(gateway)).rejects.toThrow();
  // Longer than a server that leaves the config is given.
  await new Promise((resolve) => setTimeout(resolve, 700));
  held[0]();
  expect(await first).toBe("one");
  await gateway.close();
  expect(await second).toMatchObject({ details: { may_have_run: true } });
});

test("a configured name can't be registered, and a registration returns when the config gives the name up", async () => {
  const box = sandbox();
  const [registered, configured] = await Promise.all([service("registered"), service("configured")]);
  box.writeConfig(LOOPBACK);
  const configWatch = new ConfigWatch(box.configFile);
  const gateway = await box.open(undefined, { config: await configWatch.load(), configWatch });
  const { registration } = gateway;
  await registration.put(owner, "stock", { url: registered.url });
  await gateway.registry.create(owner, [FIND_LEAD]);

  box.writeConfig({ ...LOOPBACK, mcpServers: { stock: { url: configured.url }, crm: { url: configured.url } } });
  await soon(() => expect(idsOn(gateway)).toEqual(["stock__get_stock", "crm__get_stock"]));
  await gateway.sync();
  await soon(async () => expect(await whoAnswers(gateway)).toBe("configured"));
  expect(await registration.get(owner, "stock")).toMatchObject({ origin: "config", shadowed: true });
  await expect(registration.put(owner, "stock", { url: registered.url })).rejects.toMatchObject({ code: "conflict" });

  box.writeConfig(LOOPBACK);
  await soon(async () => expect(await whoAnswers(gateway)).toBe("registered"));
  await soon(() => expect(idsOn(gateway)).toContain("crm__find_lead"));
});

test("a deregistered name starts empty for whoever takes it next", async () => {
  const { admin, gateway } = await rig();
  const { url } = await service();
  await gateway.registry.create(owner, [FIND_LEAD]);
  await admin("PUT", "/stock", { instances: [{ url }] });
  expect(idsOn(gateway)).toHaveLength(2);
  for (const name of ["crm", "stock"]) await admin("DELETE", `/${name}`);
  await admin("PUT", "/crm", { type: "rest" });
  await admin("PUT", "/stock", { instances: [] });
  expect(idsOn(gateway)).toEqual([]);
});

test("an OpenAPI, a gRPC and a plain HTTP service register too, and calls go to the instance", async () => {
  const { admin, gateway } = await rig();
  const { host, requests } = await service();
  const url = `http://${host}`;
  const paths = { "/token": { get: { operationId: "get_token", responses: { 200: { description: "A token" } } } } };
  const servers = {
    api: { type: "openapi", spec: { openapi: "3.0.3", info: { title: "T", version: "1" }, paths } },
    rpc: { type: "grpc", proto: 'syntax = "proto3"; message N {} service Stock { rpc Count(N) returns (N); }' },
    crm: { type: "rest", headers: { "X-Key": "a-key-for-crm" } },
  };
  for (const [name, server] of Object.entries(servers)) await admin("POST", `/${name}/instances`, { url, server });
  await gateway.registry.create(owner, [{ ...FIND_LEAD, serverDescription: "Leads", endpoint: "/token" }]);
  expect((await admin("GET", "")).json.servers).toMatchObject(
    ["openapi", "grpc", "rest"].map((transport) => ({ transport, tool_count: 1 })),
  );
  for (const id of ["api__get_token", "crm__find_lead"]) {
    expect((await callOn(gateway, id)).content[0].text).toContain("issued-token");
  }
  expect(requests.at(-1).headers["x-key"]).toBe("a-key-for-crm");
  expect((await admin("PATCH", "/crm", { domain: "sales" })).json.entry.description).toBe("Leads");
});

test("the commands register, renew, list and deregister", async () => {
  const box = sandbox();
  box.writeConfig(LOOPBACK);
  const { url } = await service();
  const server = async (...args) => (await runJson(box, ["server", ...args])).json;
  const added = await server("add-instance", "stock", "--url", url, "--id", "a", "--runs", "1.2.0", "--lease", "600");
  expect(added).toMatchObject({ id: "a", version: "1.2.0", state: "up", lease_seconds: 600 });
  const [renewed, { servers }] = await Promise.all([server("heartbeat", "stock", "a"), server("list")]);
  expect(renewed.lease_expires_at > added.lease_expires_at).toBe(true);
  expect(servers).toMatchObject([{ name: "stock", tool_count: 1, instances: [{ url }] }]);
  expect(await server("deregister", "stock")).toEqual({ server: "stock", change: "deregistered" });
});
