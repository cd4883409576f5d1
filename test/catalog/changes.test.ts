import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { recentConfigs } from "../../src/config/recent-configs.js";
import { sharedGateways } from "../../src/gateway.js";
import { silentLog } from "../../src/lib/log.js";
import { oneOf, policies, rights, SERVERS, someOf, sparse } from "../policy/worlds.js";
import { governed } from "../support/governed.js";
import { openTestGateway } from "../support/in-process.js";
import { idsOn, owner, sandbox, tool } from "../support/sandbox.js";

const SEED = Number(process.env.CHANGES_SEED ?? 20);

test("a view that is still held shows nothing that came after it", async () => {
  const gateway = await sandbox().open({});
  await gateway.registry.create(owner, [{ server: "zoo", ...tool("get_note") }]);
  const held = gateway.catalog.view(owner);
  await gateway.registry.create(
    owner,
    ["zoo", "bank"].map((server) => ({ server, ...tool("add_note") })),
  );
  const ids = ["zoo__get_note", "zoo__add_note", "bank__add_note"];
  expect(ids.filter(gateway.catalog.view(owner).get)).toEqual(ids);
  expect([ids.filter(held.get), held.knows("bank")]).toEqual([["zoo__get_note"], false]);
});

test("a saved script leaves a view when a change to another server takes away a tool that it needs", async () => {
  const gateway = await sandbox().open({});
  const script = { server: "desk", ...tool("report"), script: "return tools.zoo__get_note({})" };
  await gateway.registry.create(owner, [{ server: "zoo", ...tool("get_note") }, script]);
  expect(idsOn(gateway)).toContain("desk__report");
  await gateway.quarantine.hold(owner, "zoo__get_note");
  expect(idsOn(gateway)).toEqual([]);
});

const NAMES = ["get_note", "add_note", "delete_note"];
const ALL_SERVERS = [...SERVERS, "zoo"];
const server = oneOf(ALL_SERVERS);
const name = oneOf(NAMES);
const id = fc.tuple(server, name).map((parts) => parts.join("__"));
const tags = someOf(["dev", "dev/git", "money"]);
const entry = sparse(
  {
    tenants: someOf(["acme", "default"], 1),
    required_scopes: someOf(["audit"], 1),
    prefix: fc.boolean(),
    domain: oneOf(["work", "play"]),
    description: oneOf(["Keeps notes. Never use `delete_note`.", "Counts money"]),
    hint: oneOf(["Start with forge__get_note. Be brief."]),
    tags,
  },
  3,
);

const listing = (names, description) => ({ quiet: true, tools: names.map((name) => tool(name, { description })) });
const listings = fc.tuple(someOf(NAMES, 3), oneOf([undefined, "Keeps a note"])).map((values) => listing(...values));
const listedId = fc.tuple(oneOf(["desk", "pool", "mail"]), name).map((parts) => parts.join("__"));

const member = { principal: "ann", surface: "http", admin: false };
const CALLERS = [
  owner,
  ...["acme", "default", "other"].map((tenant) => ({ ...member, tenant, profile: "team" })),
  { ...member, tenant: "acme", rights: { deny: { tags: ["money"] } } },
  { ...member, tenant: "default", rights: { allow: { classes: ["read"] } } },
];

/** Each gives a function that makes the change. One that doesn't fit the catalog as it then stands is refused. */
const change = (arbitraries, make) => fc.tuple(...arbitraries).map((values) => (world) => make(world, ...values));
const REFUSALS = /^(tool_unknown|tool_unavailable|not_found|request_invalid)$/;
const register = ({ gateway }, ...documents) => gateway.registry.create(owner, documents, { replace: true });
const OF_REGISTRY = [
  change([server, name], (world, server, name) => register(world, { server, ...tool(name) })),
  change([server, id], (world, server, id) =>
    register(world, { server, ...tool("report"), script: `return tools.${id}({})` }),
  ),
  change([server, oneOf(["zoo__*", "*__add_*", "delete_*"])], (world, server, pattern) =>
    register(world, { server, ...tool("sweep"), script: "return 1", calls: [pattern] }),
  ),
  change([id], ({ gateway }, id) => gateway.registry.remove(owner, id)),
  change([fc.oneof(id, listedId), tags], ({ gateway }, id, tags) => gateway.registry.update(owner, id, { tags })),
  change([fc.oneof(id, listedId)], ({ gateway }, id) => gateway.quarantine.hold(owner, id)),
  change([fc.oneof(id, listedId)], ({ gateway }, id) =>
    gateway.registry.update(owner, id, { sunset_on: "2001-01-01" }),
  ),
  change([], async ({ gateway }) => {
    const { servers } = await gateway.quarantine.list(owner);
    for (const { server, fingerprint } of servers) await gateway.quarantine.releaseServer(owner, server, fingerprint);
  }),
  change([server, entry], ({ gateway }, server, keys) =>
    gateway.registration.put(owner, server, { type: "rest", ...keys }),
  ),
  change([oneOf(["zoo"])], ({ gateway }, server) => gateway.registration.remove(owner, server)),
];
const OF_CONFIG = [
  change([oneOf(["desk", "pool", "mail"]), entry], (world, name, keys) =>
    world.configureServer(name, { ...world.entries[name], ...keys }),
  ),
  change([oneOf(["desk", "mail"])], (world, name) => world.configureServer(name, undefined)),
  change([oneOf([undefined, "acme", "other"]), oneOf([undefined, "default"])], (world, ...tenants) => {
    const instances = world.entries.pool.instances.map((instance, at) => ({ ...instance, tenant: tenants[at] }));
    return world.configureServer("pool", { instances });
  }),
  change([policies], (world, policy) => world.configure({ policy })),
  change([rights], (world, team) => world.configure({ profiles: { team } })),
  change([fc.boolean()], (world, infer_read) => world.configure({ infer_read })),
  change([oneOf(["flagged", "every_change", "none"])], (world, hold) => world.configure({ screening: { hold } })),
];
const OF_SERVERS = [
  change([oneOf(["desk", "east", "west"]), listings], ({ gateway, fixtures }, name, script) => {
    fixtures[name].rewrite(script);
    return gateway.sync();
  }),
  change([fc.boolean()], ({ gateway, fixtures }, isDown) => {
    fixtures.desk.rewrite(isDown ? { exitWith: 1 } : listing(NAMES));
    return gateway.servers.restart("desk");
  }),
  // An account is listed when it first calls on a connection.
  change([oneOf(["acme", "other"]), listings], async ({ gateway, fixtures }, tenant, script) => {
    await gateway.servers.restart("mail");
    fixtures.mail.rewrite(script);
    await gateway.call({ ...owner, tenant }, { name: "mail__get_note", arguments: {} });
  }),
];

/** The order of registered servers depends on when each came, so lists are sorted. */
async function seenBy(gateway, caller) {
  const view = gateway.catalog.view(caller);
  const { hits } = await gateway.find(caller, { query: "get a note or a report", limit: 20 });
  const lines = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  return {
    tools: lines(view.tools.map(({ id, alias, safety, tags, description }) => [id, alias, safety, tags, description])),
    decisions: lines(
      gateway.catalog.inventory().map((one) => [one.id, one.status, gateway.catalog.decide(caller, one)]),
    ),
    named: NAMES.map((name) => view.get(name)?.id),
    domains: lines(view.domains.map(({ name, toolCount, hints }) => [name, toolCount, hints])),
    servers: lines(gateway.servers.list(caller).map(({ name, state, toolCount }) => [name, state, toolCount])),
    hits: lines(hits.map(({ tool }) => tool.id)),
  };
}

/** A gateway with registered tools, a plain server, a pool, and a server that lists for each tenant apart. */
async function openWorld(box) {
  const scripts = {
    desk: listing(NAMES),
    mail: listing(NAMES),
    east: listing(NAMES),
    west: listing(["get_note"], "West"),
  };
  const fixtures = Object.fromEntries(Object.keys(scripts).map((name) => [name, box.fixture(name, scripts[name])]));
  const env = { KEY: "a-key-of-its-own" };
  const entries = {
    desk: fixtures.desk.entry,
    pool: { instances: [fixtures.east.entry, { ...fixtures.west.entry, tenant: "acme" }] },
    mail: { ...fixtures.mail.entry, credentials: "per_tenant", accounts: { acme: { env }, other: { env } } },
  };
  const config = { mcpServers: entries, profiles: { team: {} } };
  const { gateway, reload } = await governed(box, config);
  async function configure(keys) {
    await reload(Object.assign(config, keys));
    await gateway.sync();
  }
  const configureServer = (name, entry) => configure({ mcpServers: { ...config.mcpServers, [name]: entry } });
  const world = { gateway, fixtures, entries, configure, configureServer };
  await register(world, ...ALL_SERVERS.flatMap((server) => NAMES.map((name) => ({ server, ...tool(name) }))));
  return world;
}

test("after any run of changes, each caller sees and finds what a gateway that was opened afresh gives", async () => {
  const box = sandbox();
  const world = await openWorld(box);
  const seenByAll = (one) => Promise.all(CALLERS.map((caller) => seenBy(one, caller)));
  const [openShared, loadRecent] = [sharedGateways(), recentConfigs()];
  async function open(load, opener) {
    const config = await load(box.configFile, {});
    return openTestGateway({ config, dataDir: box.dataDir, log: silentLog, oneShot: true }, opener);
  }
  const window = await open(loadRecent, openShared);
  onTestFinished(() => window.close());

  const states = new Set();
  // The kinds of change take turns, so that none is left out by chance.
  const rounds = Array.from({ length: 20 }, (_, at) => {
    const inTurn = [OF_SERVERS, OF_CONFIG, OF_REGISTRY].map((kinds) => kinds[at % kinds.length]);
    return fc.tuple(fc.oneof(...OF_REGISTRY, ...OF_CONFIG), ...inTurn);
  });
  for (const round of fc.sample(fc.tuple(...rounds), { seed: SEED, numRuns: 1 })[0]) {
    for (const make of round) {
      for (const caller of CALLERS) world.gateway.catalog.view(caller);
      await make(world).catch((error) => expect(error.code ?? error.stack).toMatch(REFUSALS));
    }
    const [fresh, besideWindow] = [await open(loadConfig), await open(loadRecent, openShared)];
    const expected = await seenByAll(fresh);
    expect(await seenByAll(world.gateway)).toEqual(expected);
    expect(await seenByAll(besideWindow)).toEqual(expected);
    states.add(JSON.stringify(expected));
    await Promise.all([fresh.close(), besideWindow.close()]);
  }
  expect(states.size).toBeGreaterThan(15);
  const reached = ["down", "quarantined", "Its sunset", "account is not offered", "No instance that serves", "West"];
  expect(reached.filter((words) => ![...states].join().includes(words))).toEqual([]);
});
