import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { compileOperatorRules } from "../../src/policy/rules.js";
import { governed } from "../support/governed.js";
import { sandbox, tool } from "../support/sandbox.js";

const rules = { destructive: "deny" };
const limit = { calls: 1, per_seconds: 1 };
const inEntry = (keys) => ({ mcpServers: { crm: { command: "crm", ...keys } } });

function loadFile(name, content) {
  const file = join(sandbox().home, name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return loadConfig(file);
}

test.each([
  ["policies", { policies: rules }],
  ["polices", { polices: rules }],
  ["Policy", { Policy: "strict" }],
  ["permissions", { permissions: rules }],
  ["policy.destructive", { "policy.destructive": "deny" }],
  ["destructive", rules],
  ["tools", { tools: { crm__wipe: "deny" } }],
  ["profile", { profile: { analyst: {} } }],
  ["rateLimit", { rateLimit: limit }],
  ["inferRead", { inferRead: false }],
  ["denyTools", { denyTools: ["wipe"] }],
  ["http.allowedHosts", { http: { allowedHosts: ["a"] } }],
  ["mcp.exclude", { mcp: { exclude: ["crm"] } }],
  ["mcp.policy", { mcp: { policy: rules } }],
  ["mcpServers.policy", { mcpServers: { policy: rules } }],
  ["profiles.a", { profiles: { a: { denied: { tools: ["wipe"] } } } }],
  ["crm.tenant", inEntry({ tenant: "acme" })],
  ["crm.requiredScopes", inEntry({ requiredScopes: ["hr"] })],
  ["crm.sensitivities", inEntry({ sensitivities: "personal" })],
  ["crm.disable", inEntry({ disable: true })],
  ["crm.deny_tool", inEntry({ deny_tool: ["wipe"] })],
  ["crm.deny", inEntry({ deny: ["wipe"] })],
  ["crm.sanbox", inEntry({ sanbox: true })],
  ["sandbox.writeable", inEntry({ sandbox: { writeable: ["."] } })],
  ["crm.policy", inEntry({ policy: "deny" })],
  ["crm.rate_limit", inEntry({ rate_limit: limit })],
  ["crm.toolOverrides", inEntry({ toolOverrides: { wipe: { active: false } } })],
  ["wipe.safty", inEntry({ tool_overrides: { wipe: { safty: "destructive" } } })],
  ["instances.0.tenants", inEntry({ instances: [{ tenants: ["acme"] }] })],
  ["policy.write", '{ "policy": { "write": "deny" }, "policy": { "write": "allow" } }'],
  ["profiles.a.deny", '{ "profiles": { "a": { "deny": { "tags": ["x"] }, "deny": { "tags": ["y"] } } } }'],
  ["crm.tenants", '{ "mcpServers": { "crm": { "command": "crm", "tenants": ["a"], "tenants": ["b"] } } }'],
])("a slip at %s stops the load", async (path, config) => {
  await expect(loadFile("config.json", config)).rejects.toMatchObject({
    code: "config_invalid",
    message: expect.stringContaining(`${path}"`),
  });
});

test.each([
  ["config.json", { core_tool: [], _policy: rules, ...inEntry({ descripton: "x", oauth: {}, denyTools: ["a"] }) }],
  ["config.toml", 'profile = "fast"\napproval_policy = "never"\n[mcp_servers.crm]\ncommand = "crm"\nscopes = ["a"]'],
  ["settings.json", { sandbox: true, policyPaths: ["a"], tools: { allowed: ["a"], sandbox: true }, ...inEntry({}) }],
  ["copy.json", { numStartups: 3, allowedTools: ["Bash"], permissions: { deny: ["Bash"] }, ...inEntry({}) }],
])("harmless slips and a client's own keys still load: %s", async (name, content) => {
  expect((await loadFile(name, content)).servers[0].endpoint.kind).toBe("stdio");
});

test("in a client's file, a misnamed policy stops the load, and a slip in an entry breaks that server", async () => {
  await expect(loadFile(".mcp.json", { policies: rules })).rejects.toMatchObject({ code: "config_invalid" });
  const { servers } = await loadFile(".mcp.json", inEntry({ tenant: "acme" }));
  expect(servers[0].endpoint).toMatchObject({ kind: "broken", reason: expect.stringContaining('mean "tenants"') });
});

test.each([
  [{ write: "deny" }, "deny"],
  [{ write: "confirm" }, "confirm"],
  [{ write: "allow" }, undefined],
  [{ write: "deny", destructive: "allow" }, "allow"],
  [{ write: "deny", servers: { crm: { write: "allow" } } }, "deny"],
  [{ write: "deny", servers: { crm: "allow" } }, "allow"],
  [{ destructive: "allow", servers: { crm: { write: "deny" } } }, "deny"],
  [{ destructive: "deny", servers: { crm: { write: "confirm" } } }, "deny"],
  [{ servers: { crm: { write: "confirm" }, "*": "deny" } }, "deny"],
  [{ servers: { crm: { write: "deny", destructive: "confirm" } } }, "confirm"],
])("under %j, a deletion's rule is %s", (policy, action) => {
  const wipe = { id: "crm__wipe", server: "crm", name: "wipe", safety: "destructive" };
  expect(compileOperatorRules(policy)(wipe)?.action).toBe(action);
});

test("a token's rule that matches nothing gets a warning", async () => {
  const box = sandbox();
  const mcpServers = { wiki: box.fixture("wiki", { tools: [tool("get_page"), tool("delete_page")] }).entry };
  const { warnings, callerWith } = await governed(box, { mcpServers });
  await callerWith({ deny: { tools: ["wiki__delete_page", "wiki__delte_page"] } });
  expect(warnings.filter((line) => line.startsWith("Token"))).toEqual([
    expect.stringContaining('"wiki__delte_page" in deny.tools matches nothing'),
  ]);
});

test("rights that deny writes deny deletions too", async () => {
  const box = sandbox();
  const mcpServers = { wiki: box.fixture("wiki", { tools: [tool("get_page"), tool("delete_page")] }).entry };
  const caller = await (await governed(box, { mcpServers })).callerWith({ deny: { classes: ["write"] } });
  expect((await caller.post("execute/wiki__get_page", {})).status).toBe(200);
  expect((await caller.post("execute/wiki__delete_page", {})).json.code).toBe("tool_unknown");
});
