import { expect, test } from "vitest";
import { scratchHome } from "./files.js";

const withServer = (keys, top = {}) => ({ ...top, mcpServers: { s: { command: "x", ...keys } } });

test.each([
  ["exclude", withServer({ exclude: ["delete_x"] })],
  ["include", withServer({ include: ["get_x"] })],
  ["read_only", withServer({ read_only: true })],
  ["readOnly", withServer({ readOnly: true })],
  ["max_concurrent", withServer({ max_concurrent: 1 })],
  ["scopes", withServer({ scopes: ["admin"] })],
  ["screen", withServer({}, { screen: { hold: "every_change" } })],
  ["query_retention", withServer({}, { query_retention: 0 })],
])("%s would restrict and is not read, so it stops the load", async (key, config) => {
  await expect(scratchHome().load("c.json", config)).rejects.toMatchObject({
    code: "config_invalid",
    message: expect.stringContaining(key),
  });
});

test("keys that restrict nothing load", async () => {
  const config = withServer({ scope: "user", read_only: false, required: true }, { screen: "wide" });
  expect((await scratchHome().load("c.json", config)).servers[0].endpoint.kind).toBe("stdio");
});

const CODEX = `profile = "fast"
[profiles.fast]
model = "small"
[profiles.mine]
deny = { classes = ["write"] }
[analytics]
enabled = false
[agents]
max_threads = 4
[agents.reviewer]
description = "Reviews."
config_file = "reviewer.toml"
[mcp_servers.docs]
command = "x"
`;

test("a client's own settings are not read as ours, and ours beside them are", async () => {
  const config = await scratchHome().load(".codex/config.toml", CODEX);
  expect(config.profiles).toEqual({ mine: { deny: { classes: ["write"] } } });
  expect(config).toMatchObject({ agents: [], analytics: { retention_days: 400 }, servers: [{ name: "docs" }] });
  const gemini = withServer({}, { agents: { overrides: { helper: { enabled: false } } } });
  expect((await scratchHome().load(".gemini/settings.json", gemini)).agents).toEqual([]);
});

test.each([
  [".mcp.json", { policy: { github: "deny" } }],
  [".mcp.json", { profiles: { mine: { denny: { classes: ["write"] } } } }],
  [".mcp.json", { profiles: { mine: { deny: {}, model: "small" } } }],
  [".mcp.json", { analytics: { retention_day: 5 } }],
  ["c.json", { analytics: { enabled: false } }],
])("in %s, a slip in a setting of ours stops the load: %j", async (file, top) => {
  await expect(scratchHome().load(file, withServer({}, top))).rejects.toMatchObject({ code: "config_invalid" });
});
