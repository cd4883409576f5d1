import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { gatewayWith } from "../calls/rig.js";
import { tool } from "../support/sandbox.js";
import { findWith, idsIn, withOverrides } from "./rig.js";

const byId = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };

test.each([
  [{ version: "1.2" }, /version.*semantic version/],
  [{ deprecated_on: "2027-02-30" }, /deprecated_on.*a date such as/],
  [{ deprecated_on: "2027-03-01", sunset_on: "2027-02-01" }, /sunset_on.*before deprecated_on/],
  [{ changelog_url: "javascript:alert(1)" }, /changelog_url.*http or https/],
  [{ tags: ["dev//git"] }, /tags.0.*dev\/git/],
  [{ tags: ["dev/*"] }, /tags.0/],
  [{ owner: "x".repeat(201) }, /owner.*200/],
  [{ preconditions: Array(101).fill("x") }, /preconditions.*100/],
  [{ inputSchema: { type: "string" } }, /inputSchema.*an object/],
  [{ inputSchema: byId, examples: [{ description: "One", arguments: { id: "1" } }] }, /examples.0.arguments.*id must/],
])("bad metadata is refused by name: %#", async (metadata, reason) => {
  const { servers } = await loadConfig({ mcpServers: { up: { command: "x", tool_overrides: { t: metadata } } } });
  expect(servers[0].endpoint).toMatchObject({ kind: "broken", reason: expect.stringMatching(reason) });
});

const refund = {
  summary: "Gives money back.",
  toolDescription: "Choose it for a chargeback.",
  preconditions: ["The invoice is settled."],
  side_effects: ["Emails the payer.", "Writes to the ledger."],
  examples: [
    { description: "Stale", arguments: { charge: 1 } },
    { description: "Reimburse seven", arguments: { id: 7 } },
  ],
  errors: [{ code: "too_late", description: "Over ninety days old", retryable: false }],
};
const WHOLE = `Refund a charge.

Choose it for a chargeback.

Preconditions: The invoice is settled.
Side effects:
- Emails the payer.
- Writes to the ledger.
Examples: Reimburse seven {"id":7}
Errors: too_late (don't retry): Over ninety days old`;

test("describing fields are searched, and shown as far as the budget goes", async () => {
  const tools = [
    tool("refund", { description: "Refund a charge.", inputSchema: byId }),
    tool("get_plan", { description: "Get a plan." }),
  ];
  const { gateway, post, connect } = await withOverrides(tools, { refund }, { core_tools: ["up__refund"] });
  for (const query of ["money", "chargeback", "settled", "payer", "reimburse", "ninety"]) {
    expect(idsIn(await post("discover", { query })), query).toEqual(["up__refund"]);
  }

  const client = await connect();
  const shown = async (args) => (await findWith(client, args)).tools[0].description;
  expect(await shown({ query: "refund a charge" })).toBe(WHOLE);
  expect(await shown({ query: "up__refund" })).toBe(WHOLE);
  expect(await shown({ domain: "up" })).toBe("Gives money back.");
  expect((await client.listTools()).tools.at(-1).description).toBe(WHOLE);
  const tight = await findWith(client, { query: "refund a charge", max_tokens: 90 });
  expect(tight.tools[0].description).toMatch(/Preconditions.*ledger\.$/s);
  expect((await gateway.search.tokens.count([JSON.stringify(tight)]))[0]).toBeLessThanOrEqual(90);

  const { json } = await post("provision", { tool_ids: ["up__refund", "up__get_plan"] });
  expect(json.tools.map(({ description }) => description)).toEqual([WHOLE, "Get a plan."]);
  const [{ name, description, inputSchema, token_count }] = json.tools;
  expect(await gateway.search.tokens.count([JSON.stringify({ name, description, inputSchema })])).toEqual([
    token_count,
  ]);
  expect(gateway.servers.list()[0].warnings).toEqual([
    expect.stringMatching(/Example 1 of up__refund.*id is required/),
  ]);
});

test("schema overrides are shown, enforced, and outlast a new listing", async () => {
  const outputSchema = { type: "object", properties: { total: { type: "number" } } };
  const broken = tool("get_sum", { inputSchema: { type: "string" } });
  const overrides = { get_sum: { inputSchema: byId, outputSchema } };
  const { gateway, up, post, connect } = await withOverrides([broken], overrides, {
    tool_exposure_mode: "direct_flat",
  });
  expect((await post("execute/up__get_sum", { parameters: { id: 1 } })).status).toBe(200);
  up.rewrite({ tools: [tool("get_sum", { description: "New." })] });
  await gateway.sync();
  const { tools } = await (await connect()).listTools();
  expect(tools).toMatchObject([{ description: "New.", inputSchema: byId, outputSchema }]);
  expect((await post("execute/up__get_sum", { parameters: {} })).json.code).toBe("arguments_invalid");
});

test("owner, environment, sensitivity, tags and the active flag steer discovery", async () => {
  const tools = ["a", "b", "c", "d"].map((name) => tool(`get_${name}${name}`, { description: "Get a report." }));
  const { post } = await withOverrides(tools, {
    get_aa: { owner: "Finance", environment: "prod", tags: ["dev"] },
    get_bb: { owner: "finance", environment: "staging", sensitivity: "personal", tags: ["dev/git", "ops"] },
    get_cc: { tags: ["data/sql"] },
    get_dd: { owner: "finance", active: false },
  });
  const discover = (criteria) => post("discover", { query: "report", ...criteria });
  expect(idsIn(await discover({ owner: "finance" }))).toEqual(["up__get_aa", "up__get_bb"]);
  expect(idsIn(await discover({ environment: ["prod", "test"] }))).toEqual(["up__get_aa"]);
  expect(idsIn(await discover({ sensitivity: "personal" }))).toEqual(["up__get_bb"]);
  expect((await post("provision", { environment: "staging" })).json.tools).toMatchObject([{ name: "up__get_bb" }]);

  expect((await discover({ prefer_tags: ["data"] })).json.tools).toMatchObject([
    { tool_id: "up__get_cc", matched_tags: ["data/sql"] },
    { matched_tags: [] },
    { matched_tags: [] },
  ]);
  expect((await discover({ tags: ["dev", "ops"] })).json.tools).toMatchObject([
    { tool_id: "up__get_bb", matched_tags: ["dev/git", "ops"] },
    { tool_id: "up__get_aa", matched_tags: ["dev"] },
  ]);
});

test("a declared error is explained, and retried only if it is retryable and the tool is safe to repeat", async () => {
  const errors = [
    { code: "locked", description: "Another job holds the row.", retryable: true },
    { code: 4004, description: "No such row", retryable: false },
  ];
  const tool_overrides = { get_row: { errors, retry: { attempts: 1 } }, add_row: { errors } };
  const { call, sent } = await gatewayWith([tool("get_row"), tool("add_row")], {}, { tool_overrides });
  const failure = (text) => ({ isError: true, content: [{ type: "text", text }] });
  async function attempt(name, args) {
    const before = sent().length;
    return { ...(await call(name, args)), tries: sent().length - before };
  }

  const locked = failure("LOCKED: row 4");
  const _meta = { "toolcaddy/known_error": errors[0] };
  expect(await attempt("up__get_row", { result: locked })).toEqual({ ...locked, _meta, tries: 2 });
  expect(await attempt("up__add_row", { result: locked })).toEqual({ ...locked, _meta, tries: 1 });
  for (const result of [failure("Row 4004 is unlocked"), { content: locked.content }]) {
    expect(await attempt("up__get_row", { result })).toEqual({ ...result, tries: 1 });
  }

  const refused = await attempt("up__get_row", { error: { code: 4004, message: "Nope" } });
  expect(refused.tries).toBe(1);
  expect(refused.content[0].text).toContain("Known error 4004: No such row. The same call would fail again.");
  expect((await attempt("up__get_row", { error: { code: 1, message: "x", data: { code: "locked" } } })).tries).toBe(2);
  const list = await call("call_tool", { calls: [{ name: "up__add_row", arguments: { result: locked } }] });
  expect(list.content[1].text).toContain("Another job holds the row. A later try may succeed.");
});
