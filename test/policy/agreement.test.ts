import fc from "fast-check";
import { expect, test } from "vitest";
import { errorCodeOf, textOf } from "../support/clients.js";
import { governed } from "../support/governed.js";
import { sandbox, tool } from "../support/sandbox.js";
import { outcomeOf } from "./model.js";

const RUNS = Number(process.env.POLICY_RUNS ?? 24);
const SERVERS = ["forge", "ledger"];
const CLASS_OF = { get_note: "read", add_note: "write", run_note: "privileged", delete_note: "destructive" };
const NAMES = Object.keys(CLASS_OF);
const IDS = SERVERS.flatMap((server) => NAMES.map((name) => `${server}__${name}`));
const ID_PATTERNS = [...IDS.slice(2, 6), "forge__*", "ledger__*", "*__delete_*", "*__get_note", "forge__a*", "*"];
const SERVER_PATTERNS = [...SERVERS, "f*", "*r"];
const TAGS = ["dev", "dev/git", "devices", "money"];
const LABELS = ["internal", "personal"];

const oneOf = (items) => fc.constantFrom(...items);
const someOf = (items, maxLength = 2) => fc.subarray(items, { minLength: 1, maxLength });
/** Each key is there about one time in `rarity`, so that most callers are left with some tools. */
const sparse = (shape, rarity) =>
  fc
    .record(
      Object.fromEntries(
        Object.entries(shape).map(([key, value]) => [
          key,
          fc.oneof({ arbitrary: fc.constant(undefined), weight: rarity - 1 }, { arbitrary: value, weight: 1 }),
        ]),
      ),
    )
    .map((record) => JSON.parse(JSON.stringify(record)));
const each = (keys, value) => Object.fromEntries(keys.map((key) => [key, value]));

const action = oneOf(["allow", "confirm", "deny"]);
const byClass = each(Object.values(CLASS_OF), action);
const policies = sparse(
  {
    ...byClass,
    servers: sparse(each(SERVER_PATTERNS, fc.oneof(action, sparse(byClass, 2))), 3),
    tools: sparse(each(ID_PATTERNS, action), 3),
  },
  2,
);
const selector = sparse(
  {
    servers: someOf(SERVER_PATTERNS, 1),
    tools: someOf(ID_PATTERNS),
    tags: someOf(TAGS),
    classes: someOf(Object.values(CLASS_OF), 3),
    sensitivity: someOf(LABELS),
  },
  5,
);
const rights = sparse({ scopes: someOf(["notes:read", "notes:*", "audit"]), allow: selector, deny: selector }, 2);
const scopes = someOf(["notes:read", "notes:write", "audit"], 1);
const labels = { tags: someOf(TAGS), sensitivity: oneOf(LABELS) };
const entry = fc.tuple(
  sparse(labels, 2),
  sparse({ tenants: someOf(["acme", "default"]), required_scopes: scopes }, 6),
  fc.record(each(NAMES, sparse({ ...labels, scopes }, 5))),
);
const worlds = fc.record({
  policy: policies,
  entries: fc.record(each(SERVERS, entry)),
  profile: fc.option(rights, { nil: undefined, freq: 2 }),
  own: rights,
  tenant: oneOf(["acme", "default"]),
  era: oneOf(["modern", "legacy"]),
});

function thingsOf(server, [{ tags = [], sensitivity }, { tenants, required_scopes = [] }, overrides]) {
  const thing = (name, safety, own = {}) => ({
    id: `${server}__${name}`,
    server,
    safety,
    tenants,
    tags: [...tags, ...(own.tags ?? [])],
    scopes: [...required_scopes, ...(own.scopes ?? [])],
    sensitivity: own.sensitivity ?? sensitivity,
  });
  return { tools: NAMES.map((name) => thing(name, CLASS_OF[name], overrides[name])), offerings: thing("*", "read") };
}

test.each(["direct_discovery", "direct_flat"])(
  "in %s, what is listed, found, provisioned and callable agrees with the model, on MCP and REST",
  async (mode) => {
    const box = sandbox();
    const script = { tools: NAMES.map((name) => tool(name)), prompts: [{ name: "brief" }], quiet: true };
    const fixtures = Object.fromEntries(SERVERS.map((server) => [server, box.fixture(server, script)]));
    const base = { tool_exposure_mode: mode, core_tools: IDS };
    const configOf = (entries) => ({
      ...base,
      mcpServers: Object.fromEntries(
        SERVERS.map((server) => {
          const [labels, limits, overrides] = entries?.[server] ?? [];
          const tool_overrides = Object.fromEntries(
            NAMES.map((name) => [name, { ...overrides?.[name], safety: CLASS_OF[name] }]),
          );
          return [server, { ...fixtures[server].entry, ...labels, ...limits, tool_overrides }];
        }),
      ),
    });
    const { reload, callerWith } = await governed(box, configOf());
    const sent = () => SERVERS.flatMap((server) => fixtures[server].received("tools/call")).length;
    const met = new Set();

    async function agrees({ policy, entries, profile, own, tenant, era }) {
      await reload({ ...configOf(entries), policy, profiles: { team: profile ?? {} } });
      const caller = await callerWith({ ...own, tenant, ...(profile && { profile: "team" }) });
      const client = await caller.connect(era);
      const world = { policy, tenant, ruleSets: profile ? [profile, own] : [own] };
      const things = SERVERS.map((server) => thingsOf(server, entries[server]));
      const outcomes = things.flatMap(({ tools }) => tools.map((thing) => outcomeOf(world, thing)));
      const usable = IDS.filter((_, at) => ["ok", "approval_required"].includes(outcomes[at])).sort();
      for (const outcome of outcomes) met.add(outcome);

      /** A reply gives the usable tools, and has no trace of any other. */
      const givesUsable = (reply, key) => {
        const given = reply.tools.map((one) => one[key]).filter((id) => id.includes("__"));
        expect(given.sort()).toEqual(usable);
        expect(IDS.filter((id) => JSON.stringify(reply).includes(id)).sort()).toEqual(usable);
      };
      const registry = (await caller.get("registry")).json;
      givesUsable(registry, "tool_id");
      expect(registry.total).toBe(usable.length);
      givesUsable((await caller.post("discover", { query: "note", limit: 50 })).json, "tool_id");
      givesUsable((await caller.post("provision", {})).json, "name");
      givesUsable({ tools: (await caller.post("provision", { tool_ids: IDS })).json.tools }, "name");
      givesUsable(await client.listTools(), "name");
      if (mode === "direct_discovery") {
        const find = async (args) => JSON.parse(textOf(await client.callTool({ name: "find_tools", arguments: args })));
        givesUsable(await find({ query: "note", limit: 50 }), "name");
        const counts = SERVERS.map((name) => ({ name, tools: usable.filter((id) => id.startsWith(name)).length }));
        expect((await find({})).domains ?? []).toEqual(counts.filter(({ tools }) => tools > 0));
      }
      const prompts = things.filter(({ offerings }) => outcomeOf(world, offerings) === "ok");
      expect((await client.listPrompts()).prompts).toEqual(
        prompts.map(({ offerings }) => ({ name: `${offerings.server}__brief` })),
      );

      const before = sent();
      const overRest = async (id) => (await caller.post(`execute/${id}`, {})).json.code ?? "ok";
      const overMcp = async (name) => {
        const call = mode === "direct_flat" ? { name } : { name: "call_destructive_tool", arguments: { name } };
        return errorCodeOf(await client.callTool(call)) ?? "ok";
      };
      expect(await Promise.all(IDS.map(overRest))).toEqual(outcomes);
      expect(await Promise.all(IDS.map(overMcp))).toEqual(outcomes);
      expect(sent() - before).toBe(2 * outcomes.filter((outcome) => outcome === "ok").length);
      await client.close();
    }

    await fc.assert(fc.asyncProperty(fc.noBias(worlds), agrees), {
      seed: mode.length,
      numRuns: RUNS,
      endOnFailure: true,
    });
    expect([...met].sort()).toEqual(["approval_required", "ok", "tool_denied", "tool_unknown"]);
  },
);
