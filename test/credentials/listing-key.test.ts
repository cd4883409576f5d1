import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";
import { endpointKey } from "../../src/sources/mcp/mcp-source.js";

test("a stored listing is not reused under another account or sandbox", async () => {
  const entries = [
    {},
    { auth: { type: "env", env: { KEY: "one" } } },
    { auth: { type: "env", env: { KEY: "two" } } },
    { sandbox: true },
    { sandbox: { network: true } },
    { sandbox: { type: "docker", image: "crm:1" } },
    { sandbox: { type: "docker", image: "crm:2" } },
  ];
  const mcpServers = Object.fromEntries(entries.map((entry, at) => [`crm${at}`, { command: "crm", ...entry }]));
  const { servers } = await loadConfig({ mcpServers });
  expect(new Set(servers.map(({ endpoint }) => endpointKey(endpoint))).size).toBe(entries.length);
});
