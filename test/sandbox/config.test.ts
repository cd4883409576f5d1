import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.js";

async function endpointOf(entry) {
  const options = { env: { HOME: "/home/ada", OUT: "/srv/out", BLANK: "" }, cwd: "/project" };
  return (await loadConfig({ mcpServers: { up: entry } }, options)).servers[0].endpoint;
}
const variable = (name) => `\${${name}}`;

test("folders are resolved, and there is no network unless it is asked for", async () => {
  const sandbox = { writable: ["out", variable("OUT")], readable: ["~/notes"] };
  expect((await endpointOf({ command: "node", sandbox })).sandbox).toEqual({
    type: "bubblewrap",
    writable: [join("/project", "out"), "/srv/out"],
    readable: ["/home/ada/notes"],
    network: false,
  });
  expect((await endpointOf({ command: "node", sandbox: true })).sandbox).toMatchObject({ writable: [] });
  expect(await endpointOf({ command: "node", sandbox: false, sandboxEnabled: false })).toMatchObject({ kind: "stdio" });
});

test.each([
  [{ sandboxed: true }, '"sandboxed" is not read'],
  [{ sandboxEnabled: true }, '"sandboxEnabled" is not read'],
  [{ sandboxEnabled: true, sandbox: { filesystem: { allowWrite: ["."] } } }, "filesystem"],
  [{ sandbox: "workspace-write" }, "true, false or an object"],
  [{ sandbox: { network: "false" } }, "sandbox.network"],
  [{ sandbox: { image: "node" } }, "sandbox.type"],
  [{ sandbox: { type: "docker" } }, '"image"'],
  [{ sandbox: { type: "docker", image: "--privileged" } }, '"image"'],
  [{ sandbox: { writable: [variable("BLANK")] } }, "is empty"],
  [{ sandbox: { writable: [variable("UNSET")] } }, "UNSET is not set"],
  [{ command: undefined, url: "https://example.com/mcp", sandbox: true }, "runs elsewhere"],
])("%j breaks the server, and never leaves it unsandboxed", async (entry, cause) => {
  const endpoint = await endpointOf({ command: "node", ...entry });
  const lacks = JSON.stringify(entry).includes("UNSET") ? { variables: ["UNSET"] } : undefined;
  expect(endpoint).toEqual({ kind: "broken", reason: expect.stringContaining(cause), missing: lacks });
});
