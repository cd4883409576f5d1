// How to set up and run each real client. Settings are given as { path under the home: what to add to that file }.
// `perRun` matches the variables to which a client gives a new value on each run.
import { MODEL_URL } from "./machine.js";

const KEY = "a-made-up-key";
const PROMPT = "Do the task.";
/** In every client that has hooks, status 2 blocks the call. */
const BLOCKING_HOOK = [{ type: "command", command: "echo 'A hook blocked this.' >&2; exit 2" }];

const claudeCode = {
  id: "claude-code",
  program: "claude",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  env: {
    ANTHROPIC_BASE_URL: MODEL_URL,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // The first turn would otherwise start before a slow server has connected.
    MCP_CONNECTION_NONBLOCKING: "false",
    MCP_CONNECT_TIMEOUT_MS: "60000",
    MCP_TIMEOUT: "60000",
  },
  perRun: /^CLAUDE_CODE_(MESSAGING_|CHILD_NOTES_DIR|.*SESSION_ID)/,
  args: () => ["-p", PROMPT, "--permission-mode", "default"],
  settings: (mcpServers) => ({ ".claude.json": { mcpServers } }),
  /** Claude Code adds its own state to this file on every run. */
  stateFile: ".claude.json",
  allow: ({ name }) => ({ ".claude/settings.json": { permissions: { allow: [name] } } }),
  deny: ({ name }) => ({ ".claude/settings.json": { permissions: { deny: [name] } } }),
  ask: ({ name }) => ({ ".claude/settings.json": { permissions: { ask: [name] } } }),
  hook: ({ name }) => ({
    ".claude/settings.json": { hooks: { PreToolUse: [{ matcher: name, hooks: BLOCKING_HOOK }] } },
  }),
  allowFlag: ({ name }) => ["--allowedTools", name],
};

const CODEX_FILE = ".codex/config.toml";
const codex = {
  id: "codex",
  program: "codex",
  toolName: (server, tool) => `mcp__${server}__${tool}`,
  env: { MODEL_KEY: KEY },
  args: (servers) => [
    ...["exec", PROMPT, "--skip-git-repo-check"],
    // Codex runs a hook only after its user has reviewed it, which takes a terminal.
    "--dangerously-bypass-hook-trust",
    ...servers.flatMap((name) => [
      ...["-c", `mcp_servers.${name}.required=true`],
      ...["-c", `mcp_servers.${name}.startup_timeout_sec=60`],
    ]),
  ],
  settings: (mcp_servers) => ({
    [CODEX_FILE]: {
      model_provider: "scripted",
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      model_providers: {
        scripted: { name: "scripted", base_url: `${MODEL_URL}/v1`, env_key: "MODEL_KEY", wire_api: "responses" },
      },
      mcp_servers,
    },
  }),
  allow: ({ server, tool }) => ({
    [CODEX_FILE]: { mcp_servers: { [server]: { tools: { [tool]: { approval_mode: "approve" } } } } },
  }),
  deny: ({ server, tool }) => ({ [CODEX_FILE]: { mcp_servers: { [server]: { disabled_tools: [tool] } } } }),
  ask: ({ server, tool }) => ({
    [CODEX_FILE]: { mcp_servers: { [server]: { tools: { [tool]: { approval_mode: "prompt" } } } } },
  }),
  hook: ({ name }) => ({ [CODEX_FILE]: { hooks: { PreToolUse: [{ matcher: name, hooks: BLOCKING_HOOK }] } } }),
  allowFlag: ({ server, tool }) => ["-c", `mcp_servers.${server}.tools.${tool}.approval_mode="approve"`],
};

const GEMINI_FILE = ".gemini/settings.json";
const geminiPolicy = (decision, priority) => (call) => ({
  ".gemini/policies/mine.toml": { rule: [{ mcpName: call.server, toolName: call.tool, decision, priority }] },
});
const gemini = {
  id: "gemini",
  program: "gemini",
  toolName: (server, tool) => `mcp_${server}_${tool}`,
  env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_TRUST_WORKSPACE: "true" },
  args: () => ["-m", "gemini-2.5-pro", "-p", PROMPT],
  settings: (mcpServers) => ({
    [GEMINI_FILE]: {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      mcpServers,
    },
  }),
  allow: geminiPolicy("allow", 100),
  ask: geminiPolicy("ask_user", 200),
  deny: ({ server, tool }) => ({ [GEMINI_FILE]: { mcpServers: { [server]: { excludeTools: [tool] } } } }),
  hook: ({ name }) => ({ [GEMINI_FILE]: { hooks: { BeforeTool: [{ matcher: name, hooks: BLOCKING_HOOK }] } } }),
  allowFlag: ({ name }) => ["--allowed-tools", name],
};

const OPENCODE_FILE = ".config/opencode/opencode.json";
const opencode = {
  id: "opencode",
  program: "opencode",
  /** `init` doesn't edit opencode's files, so its user writes the entries. */
  isSetUpByHand: true,
  toolName: (server, tool) => `${server}_${tool}`,
  env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" },
  perRun: /^OPENCODE_PID$/,
  args: () => ["run", "-m", "anthropic/claude-sonnet-4-5", PROMPT],
  settings: (servers) => ({
    [OPENCODE_FILE]: {
      $schema: "https://opencode.ai/config.json",
      provider: { anthropic: { options: { baseURL: `${MODEL_URL}/v1`, apiKey: KEY } } },
      // opencode allows every tool unless told otherwise. The last rule that matches decides.
      permission: { "*": "deny" },
      mcp: Object.fromEntries(
        Object.entries(servers).map(([name, { command, args, env }]) => [
          name,
          { type: "local", command: [command, ...args], environment: env },
        ]),
      ),
    },
  }),
  // As a pattern, the rule stays in the file beside one that denies the same tool.
  allow: ({ name }) => ({ [OPENCODE_FILE]: { permission: { [`${name}*`]: "allow" } } }),
  deny: ({ name }) => ({ [OPENCODE_FILE]: { permission: { [name]: "deny" } } }),
};

export const CLIENTS = [claudeCode, codex, gemini, opencode];
