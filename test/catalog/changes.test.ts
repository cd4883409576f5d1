import fc from "fast-check";
import { expect, test } from "vitest";
import { firstSorted } from "../../src/lib/collections.js";
import { incrementalFlatMap, listChanges } from "../../src/lib/incremental.js";
import { oneOf, policies, rights, SERVERS, someOf, sparse } from "../policy/worlds.js";
import { governed } from "../support/governed.js";
import { idsOn, owner, sandbox, tool } from "../support/sandbox.js";

const SEED = Number(process.env.CHANGES_SEED ?? 20);

test("what is derived from a changing list is what a plain pass gives", () => {
  const items = Array.from({ length: 12 }, (_, number) => ({ number }));
  const derive = ({ number }) => Array(number % 3).fill(number);
  const lists = fc.array(fc.oneof(fc.subarray(items), fc.array(oneOf(items))));
  const property = fc.property(lists, (states) => {
    const derived = incrementalFlatMap(derive);
    states.forEach((list, at) => {
      expect(derived(list)).toEqual(list.flatMap(derive));
      const before = states[at - 1] ?? [];
      const { removed, added } = listChanges(before, list);
      const numbers = (...all) => all.flat().map(({ number }) => number);
      expect(numbers(before, added).sort()).toEqual(numbers(list, removed).sort());
    });
  });
  fc.assert(property, { seed: SEED });
});

test("only the items that a change brought are read", () => {
  const read = [];
  const derived = incrementalFlatMap(({ number }) => [read.push(number)]);
  const list = Array.from({ length: 50 }, (_, number) => ({ number }));
  derived(list);
  derived(list.toSpliced(40, 3).toSpliced(20, 1, { number: -2 }).toSpliced(0, 0, { number: -1 }));
  expect(read.slice(list.length)).toEqual([-1, -2]);
});

test("the first few of a list are the head of a whole sort", () => {
  const byValue = (a, b) => a - b;
  const property = fc.property(
    fc.array(fc.nat(30), { size: "medium" }),
    fc.integer({ min: 1, max: 9 }),
    (values, count) => {
      expect(firstSorted(values, count, byValue)).toEqual(values.toSorted(byValue).slice(0, count));
    },
  );
  fc.assert(property, { seed: SEED });
});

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

/** Each gives a function that makes the change. One that doesn't fit the catalog as it then stands is refused. */
const change = (arbitraries, make) => fc.tuple(...arbitraries).map((values) => (world) => make(world, ...values));
const register = ({ gateway }, ...documents) => gateway.registry.create(owner, documents, { replace: true });
const CHANGES = fc.oneof(
  change([server, name], (world, server, name) => register(world, { server, ...tool(name) })),
  change([server, id], (world, server, id) =>
    register(world, { server, ...tool("report"), script: `return tools.${id}({})` }),
  ),
  change([server, oneOf(["zoo__*", "*__add_*", "delete_*"])], (world, server, pattern) =>
    register(world, { server, ...tool("sweep"), script: "return 1", calls: [pattern] }),
  ),
  change([id], ({ gateway }, id) => gateway.registry.remove(owner, id)),
  change([id, tags], ({ gateway }, id, tags) => gateway.registry.update(owner, id, { tags })),
  change([id], ({ gateway }, id) => gateway.quarantine.hold(owner, id)),
  change([server, entry], ({ gateway }, server, keys) =>
    gateway.registration.put(owner, server, { type: "rest", ...keys }),
  ),
  change([oneOf(["zoo"])], ({ gateway }, server) => gateway.registration.remove(owner, server)),
  change([someOf(NAMES, 3)], ({ gateway, fixture }, names) => {
    fixture.rewrite({ tools: names.map((name) => tool(name)) });
    return gateway.sync();
  }),
  change([entry], (world, keys) => world.configure({ mcpServers: { desk: { ...world.fixture.entry, ...keys } } })),
  change([policies], (world, policy) => world.configure({ policy })),
  change([rights], (world, team) => world.configure({ profiles: { team } })),
);

const member = { principal: "ann", surface: "http", admin: false };
const CALLERS = [
  owner,
  ...["acme", "default", "other"].map((tenant) => ({ ...member, tenant, profile: "team" })),
  { ...member, tenant: "acme", rights: { deny: { tags: ["money"] } } },
  { ...member, tenant: "default", rights: { allow: { classes: ["read"] } } },
];

/** The order of registered servers depends on when each came, so lists are sorted. */
async function seenBy(gateway, caller) {
  const view = gateway.catalog.view(caller);
  const { hits } = await gateway.find(caller, { query: "get a note or a report", limit: 20 });
  const lines = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  return {
    tools: lines(view.tools.map(({ id, alias, safety, tags }) => [id, alias, safety, tags])),
    decisions: lines(gateway.catalog.inventory().map((one) => [one.id, gateway.catalog.decide(caller, one)])),
    named: NAMES.map((name) => view.get(name)?.id),
    domains: lines(view.domains.map(({ name, toolCount, hints }) => [name, toolCount, hints])),
    servers: lines(gateway.servers.list(caller).map(({ name, state, toolCount }) => [name, state, toolCount])),
    hits: lines(hits.map(({ tool }) => tool.id)),
  };
}

test("after any run of changes, each caller sees and finds what a gateway that was opened afresh gives", async () => {
  const box = sandbox();
  const fixture = box.fixture("desk", { tools: NAMES.map((name) => tool(name)) });
  const config = { mcpServers: { desk: fixture.entry }, profiles: { team: {} } };
  const { gateway, reload } = await governed(box, config);
  const world = { gateway, fixture, configure: (keys) => reload(Object.assign(config, keys)) };
  await register(world, ...ALL_SERVERS.flatMap((server) => NAMES.map((name) => ({ server, ...tool(name) }))));
  const seenByAll = (one) => Promise.all(CALLERS.map((caller) => seenBy(one, caller)));

  const states = new Set();
  for (const round of fc.sample(fc.tuple(CHANGES, CHANGES, CHANGES), { seed: SEED, numRuns: 20 })) {
    for (const make of round) {
      for (const caller of CALLERS) gateway.catalog.view(caller);
      await make(world).catch(({ code }) => expect(code).toMatch(/^(tool_unknown|not_found|request_invalid)$/));
    }
    const fresh = await box.open(undefined, { oneShot: true });
    const expected = await seenByAll(fresh);
    expect(await seenByAll(gateway)).toEqual(expected);
    states.add(JSON.stringify(expected));
    await fresh.close();
  }
  expect(states.size).toBeGreaterThan(15);
});
