// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' variables
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { editServer } from "../../src/config/edit/servers.js";
import { endpoints, scratchHome, serverFrom } from "./files.js";

const byName = (config) => Object.fromEntries(config.servers.map((server) => [server.name, server]));
const admitted = (server, ...tools) => tools.filter((tool) => server.admitsTool(tool));

describe("opencode", () => {
  test("servers keep their variables, files and timeouts", async () => {
    const { load, save } = scratchHome();
    save("app/key.txt", "from-${a}-file\n");
    const mcp = {
      docs: {
        type: "local",
        command: ["sh", "-c", "run ${X}"],
        environment: { A: "{env:A}", B: "{env:UNSET}" },
        timeout: 900,
      },
      web: { type: "remote", url: "https://example.com/mcp", headers: { Key: "{file:key.txt}" }, oauth: false },
      lost: { type: "remote", url: "https://example.com/mcp", headers: { Key: "{file:none.txt}" } },
      off: { enabled: false },
      self: { type: "local", command: ["toolcaddy", "serve"] },
    };
    const config = await load("app/any.json", { mcp, agents: { plan: { tools: {} } } }, { A: "1" });
    expect(endpoints(config)).toMatchObject({
      docs: { command: "sh", args: ["-c", "run ${X}"], env: { A: "1", B: "" } },
      web: { kind: "url", headers: { Key: "from-${a}-file" } },
      lost: { kind: "broken" },
      off: { kind: "disabled" },
      self: { kind: "disabled" },
    });
    expect(byName(config).docs.callTimeoutMs).toBe(900);
    expect(byName(config).web.secrets).toContain("from-${a}-file");
    expect([config.agents, config.warnings]).toEqual([[], []]);
  });

  test("the last rule that matches decides, and the default agent's come last", async () => {
    const config = await scratchHome().load("opencode.json", {
      mcp: { "my.git": { type: "local", command: ["git-server"] }, other: { type: "local", command: ["other"] } },
      tools: { "my_git*": false },
      permission: { "my_git_get_*": "allow", "*_secret?": "deny", my_git_push: "ask" },
      agent: { build: { tools: { my_git_log: true } }, review: { tools: { my_git_reset: true } } },
    });
    const { "my.git": git, other } = byName(config);
    expect(admitted(git, "get_file", "get_secrets", "push", "log", "reset")).toEqual(["get_file", "push", "log"]);
    expect(admitted(other, "reset", "secrets")).toEqual(["reset"]);
    expect(config.policy.tools).toEqual({ "my.git__push": "confirm" });
  });

  test("version 2 nests its servers, and lists its rules", async () => {
    const config = await scratchHome().load("any.json", {
      mcp: {
        timeout: { execution: 7_000 },
        servers: { docs: { type: "local", command: ["docs"], timeout: { startup: 5 } } },
      },
      permissions: [{ action: "docs_drop", resource: "*", effect: "deny" }],
    });
    expect(config.servers).toMatchObject([{ name: "docs", startupTimeoutMs: 5, callTimeoutMs: 7_000 }]);
    expect(admitted(config.servers[0], "get", "drop")).toEqual(["get"]);
  });

  test("a rule that can't be read stops the load", async () => {
    const loading = scratchHome().load("opencode.json", { mcp: {}, permission: { docs_drop: "never" } });
    await expect(loading).rejects.toMatchObject({ code: "config_invalid" });
  });
});

test("Zed's servers follow its default profile and its permissions", async () => {
  const config = await scratchHome().load("settings.json", {
    profiles: { Presenting: { buffer_font_size: 20 } },
    context_server_timeout: 200,
    context_servers: {
      docs: { source: "custom", command: "docs", args: ["-v"], timeout: 5 },
      old: { command: { path: "old", args: ["-x"], env: { A: "1" } }, settings: {} },
      packaged: { settings: { token: "x" } },
      off: { enabled: false, url: "https://example.com/mcp" },
    },
    agent: {
      default_profile: "mine",
      profiles: { mine: { context_servers: { docs: { tools: { get: true, put: true, drop: true, move: false } } } } },
      tool_permissions: { tools: { "mcp:docs:drop": { default: "deny" }, "mcp:docs:put": { default: "confirm" } } },
    },
  });
  expect(config.servers).toMatchObject([
    { callTimeoutMs: 5_000, endpoint: { command: "docs", args: ["-v"] } },
    { callTimeoutMs: 200_000, endpoint: { command: "old", args: ["-x"], env: { A: "1" } } },
    { endpoint: { kind: "disabled" } },
    { endpoint: { kind: "disabled" } },
  ]);
  expect(admitted(config.servers[0], "get", "put", "drop", "move", "new")).toEqual(["get", "put"]);
  expect([config.profiles, config.policy.tools]).toEqual([{}, { docs__put: "confirm" }]);
});

test("Cline's timeout is in seconds, and its transport may be nested", async () => {
  const config = await scratchHome().load("cline_mcp_settings.json", {
    mcpServers: { docs: { transport: { type: "stdio", command: "docs", args: ["-v"] }, timeout: 600 } },
  });
  expect(config.servers).toMatchObject([{ callTimeoutMs: 600_000, endpoint: { command: "docs", args: ["-v"] } }]);
});

test("Goose's extensions keep their variables, tool lists and permissions", async () => {
  const { load, save } = scratchHome();
  save("goose/permission.yaml", "user:\n  never_allow: [mydocs__drop]\n  ask_before: [mydocs__put]\n");
  save("goose/secrets.yaml", "TOKEN: stored\n");
  const config = await load(
    "goose/config.yaml",
    `GOOSE_MODEL: small
extensions:
  developer: { type: builtin, name: developer, enabled: true }
  docs:
    name: My Docs
    type: stdio
    cmd: docs
    args: [--python, 3.10, 007]
    envs: { LEVEL: 1 }
    env_keys: [TOKEN]
    available_tools: []
    timeout: null
  web:
    type: streamable_http
    uri: https://example.com/mcp
    envs: { TEAM: blue }
    headers: { X-Team: team $TEAM }
    available_tools: [get]
    timeout: 20
  off: { type: stdio, cmd: docs, enabled: false }
`,
  );
  expect(config.servers).toMatchObject([
    { endpoint: { kind: "disabled" } },
    { callTimeoutMs: 300_000, endpoint: { args: ["--python", "3.10", "007"], env: { LEVEL: "1", TOKEN: "stored" } } },
    { callTimeoutMs: 20_000, endpoint: { kind: "http", headers: { "X-Team": "team blue" } } },
    { name: "off", endpoint: { kind: "disabled" } },
  ]);
  expect(admitted(config.servers[1], "get", "drop")).toEqual(["get"]);
  expect(admitted(config.servers[2], "get", "put")).toEqual(["get"]);
  expect(Object.keys(config.policy.tools)).toEqual(["docs__put"]);
});

test("Continue's servers get its secrets, and lose its excluded tools", async () => {
  const { load, save } = scratchHome();
  save(".continue/.env", "A=user\nB=user\n");
  save("shop/.env", "B=project\n");
  save(".continue/permissions.yaml", "exclude:\n  - drop_*\n");
  const config = await load(
    "shop/.continue/mcpServers/docs.yaml",
    `name: Docs
version: 0.0.1
mcpServers:
  - name: My docs
    command: docs
    connectionTimeout: 9000
    env:
      A: \${{ secrets.A }}
      B: \${{secrets.B}}
  - name: web
    type: streamable-http
    url: https://example.com/mcp
    apiKey: \${{ secrets.C }}
    requestOptions: { headers: { X-Team: blue } }
  - uses: someone/block
`,
    { C: "shell" },
  );
  expect(config.servers).toMatchObject([
    { name: "My docs", startupTimeoutMs: 9_000, endpoint: { env: { A: "user", B: "project" } } },
    { endpoint: { kind: "http", headers: { Authorization: "Bearer shell", "X-Team": "blue" } } },
    { endpoint: { kind: "broken" } },
  ]);
  expect(admitted(config.servers[0], "get", "drop_all")).toEqual(["get"]);
});

test.each(["a: [1,\nb", "a: &a [*a]", "- a"])("the YAML %j is refused", async (text) => {
  await expect(scratchHome().load("config.yaml", text)).rejects.toMatchObject({ code: "config_invalid" });
});

describe("a Claude Code plugin", () => {
  test("a bare map may name a server as one of our settings", async () => {
    const { load, home } = scratchHome();
    const config = await load("plugin/.mcp.json", {
      chat: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/chat.js"] },
      http: { type: "http", url: "https://example.com/mcp" },
    });
    const root = join(home, "plugin");
    expect(endpoints(config)).toMatchObject({
      chat: { args: [`${root}/chat.js`], env: { CLAUDE_PLUGIN_ROOT: root } },
      http: { kind: "http" },
    });
    expect(config.chat).toBeUndefined();
  });

  test("a manifest names files of servers, and gives options their defaults", async () => {
    const { load, save, home } = scratchHome();
    const root = ".claude/plugins/cache/market/docs/1.0.0";
    const args = ["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}", "${user_config.level}"];
    save(`${root}/servers.json`, { mcpServers: { docs: { command: "docs", args } } });
    const manifest = {
      name: "docs",
      agents: ["./a.md"],
      mcpServers: "./servers.json",
      userConfig: { level: { default: 2 } },
    };
    const config = await load(`${root}/.claude-plugin/plugin.json`, manifest, { CLAUDE_PLUGIN_ROOT: "/another" });
    expect(endpoints(config).docs.args).toEqual([
      join(home, root),
      join(home, ".claude/plugins/data/docs-market"),
      "2",
    ]);
  });
});

test.each([
  ["opencode.json", '{ "mcp": {} }'],
  ["config.yaml", "mcpServers: {}\n"],
])("%s is not edited", async (name, text) => {
  const file = scratchHome().save(name, text);
  const editing = editServer(file, { action: "add", name: "docs", entry: { command: "docs" } });
  await expect(editing).rejects.toMatchObject({ code: "request_invalid" });
  expect(readFileSync(file, "utf8")).toBe(text);
});

test("a command line may start with a path, a quoted path or variables", async () => {
  const { save } = scratchHome();
  const [plain, spaced] = [save("bin/server", ""), save("my bin/server", "")];
  const read = async (command, args) => (await serverFrom({ command, args })).endpoint;
  expect(await read(`${plain} --root 'a b'`)).toMatchObject({ command: plain, args: ["--root", "a b"] });
  expect(await read(`"${spaced}" -v`)).toMatchObject({ command: spaced, args: ["-v"] });
  expect(await read(spaced, ["-v"])).toMatchObject({ command: spaced, args: ["-v"] });
  expect(await read("uv run", ["a b"])).toMatchObject({ command: "uv", args: ["run", "a b"] });
  expect(await read('LEVEL="a b" npx server')).toMatchObject({
    command: "npx",
    args: ["server"],
    env: { LEVEL: "a b" },
  });
  expect(await read("cd app && node server.js")).toMatchObject({ kind: "broken" });
});
